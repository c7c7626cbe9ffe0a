"""The job queue: lanes of jobs in MongoDB, each in the order that they arrived."""

import asyncio
import time
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from typing import Protocol

from pymongo import IndexModel, UpdateMany, UpdateOne
from pymongo.read_concern import ReadConcern

from bot.queue.encoding import read_job, storable
from bot.queue.tasks import Job, Learn, Notify
from memory.batching import Insert, Reader, Writer
from memory.database import Database, Document, through_outages
from memory.learning.learner import STRETCH_MESSAGES

HEAD_START = timedelta(seconds=0.25)  # For the process that stored a job, over the others.
QUIET_BEFORE_LEARNING = timedelta(minutes=3)
FINISHED_LIFE = timedelta(days=7)  # Longer than any platform redelivers.
MAX_JOBS_AT_ONCE = 50
NO_PLATFORM = ""
"""Where background jobs, which send nothing, are filed."""
PENDING = {"lane": {"$exists": True}}


def _now() -> datetime:
    return datetime.now(UTC)


def finished(failed: bool) -> list[Document]:
    """Only the id stays, so that a redelivery is recognised."""
    remains = {"_id": "$_id", "expires": _now() + FINISHED_LIFE}
    return [{"$replaceWith": remains | ({"failed": True} if failed else {})}]


def learning_lane(thread: str) -> str:
    """Beside the thread's own lane, so that learning never delays a reply. It has one job."""
    return f"learn/{thread}"


def learning_due(waiting: Document) -> Document:
    full = {"$gte": [waiting, STRETCH_MESSAGES]}
    at_once = {"$min": ["$due", _now()]}  # Or each new message would put it off again.
    return {"waiting": waiting, "due": {"$cond": [full, at_once, _now() + QUIET_BEFORE_LEARNING]}}


class Listener(Protocol):
    """One of this process's workers."""

    def reserve(self, job: Job, platform: str) -> Document:
        """The fields that claim a job about to be stored, or none."""

    def hear(self, lane: str, platform: str) -> None:
        """A job was stored."""


class Jobs:
    def __init__(self, database: Database) -> None:
        self.collection = database["jobs"]
        self.write = Writer(self.collection)
        self.by_id = Reader(self.collection, projection={"claim": True})
        self._by_lane = Reader(self.collection, "lane")
        self._last_order = 0
        self.listeners: list[Listener] = []

    async def create_indexes(self) -> None:
        await self.collection.create_indexes(
            [
                IndexModel("lane", sparse=True),
                IndexModel("due", sparse=True),
                IndexModel("expires", expireAfterSeconds=0),
            ]
        )
        if await self.collection.database.client.is_mongos:
            # Shards are asked one by one, so a plain read can see a job and miss an earlier one.
            at_one_instant = self.collection.with_options(read_concern=ReadConcern("snapshot"))
            self._by_lane = Reader(at_one_instant, "lane")

    @through_outages
    async def add(self, jobs: Sequence[Job]) -> None:
        """In order. One whose id is already known is dropped."""
        documents, lanes = [], dict[str, str]()
        for job in jobs:
            # Spaced out, so that a reply and attachments fit between two messages.
            self._last_order = max(time.time_ns() // 1000 * 1000, self._last_order + 1000)
            platform = job.task.address.platform if job.task.address else NO_PLATFORM
            task = storable(job.task.model_dump())
            fields = {"lane": job.lane, "order": self._last_order, "task": task}
            fields |= {"platform": platform, "due": _now()}
            if job.lane not in lanes:
                lanes[job.lane] = platform
                for listener in self.listeners:
                    fields |= listener.reserve(job, platform)
            documents.append({"_id": job.id} | fields)
        await self.write(*map(Insert, documents))
        for lane, platform in lanes.items():
            self._announce(lane, platform)

    def _announce(self, lane: str, platform: str) -> None:
        for listener in self.listeners:
            listener.hear(lane, platform)

    @through_outages
    async def schedule_learning(self, thread: str, messages: int) -> None:
        """Count new messages. They are learnt once a stretch is full, or the thread goes quiet."""
        lane = learning_lane(thread)
        task = Learn(thread=thread).model_dump(exclude_none=True)
        fields = {"lane": {"$literal": lane}, "task": {"$literal": task}, "platform": NO_PLATFORM}
        fields |= learning_due({"$add": [{"$ifNull": ["$waiting", 0]}, messages]})
        await self.write(UpdateOne({"_id": lane}, [{"$set": fields}], upsert=True))

    async def learn_now(self, thread: str) -> None:
        await self.schedule_learning(thread, STRETCH_MESSAGES)
        self._announce(learning_lane(thread), NO_PLATFORM)

    async def note_failure(self, id_: str) -> None:
        """For `remembot stats`, where there is no job left to say so."""
        await self.write(UpdateOne({"_id": id_}, finished(failed=True), upsert=True))

    @through_outages
    async def in_lane(self, lane: str) -> list[Job]:
        documents = sorted(await self._by_lane.many([lane]), key=lambda job: job.get("order", 0))
        return [read_job(document) for document in documents[:MAX_JOBS_AT_ONCE]]

    async def pending(self, query: Document) -> list[Job]:
        documents = self.collection.find(query | PENDING, sort=[("order", 1)])
        return [read_job(document) async for document in documents]

    async def wait_for(self, query: Document, seconds: float) -> list[Job]:
        """Until no pending job matches, or the time is up. Returns those that still do."""
        deadline, pause = time.monotonic() + seconds, 0.005
        while (jobs := await self.pending(query)) and time.monotonic() < deadline:
            await asyncio.sleep(pause := min(2 * pause, 0.2))
        return jobs

    async def ready_lanes(self, platforms: Collection[str]) -> list[str]:
        """Those whose oldest job is due and not held, longest waiting first."""
        ours = {"platform": {"$in": list(platforms)}}
        first = {"free": {"$first": "$held_until"}, "order": {"$first": "$order"}}
        lanes = await self.collection.aggregate(
            [
                {"$match": ours | {"due": {"$lte": _now() - HEAD_START}}},
                {"$project": {"lane": True, "order": True, "held_until": True}},
                {"$sort": {"order": 1}},
                {"$group": {"_id": "$lane"} | first},
                {"$match": {"free": {"$not": {"$gt": _now()}}}},
                {"$sort": {"order": 1}},
            ]
        )
        return [lane["_id"] async for lane in lanes]

    async def depth(self) -> int:
        return await self.collection.count_documents({"due": {"$lte": _now()}})

    async def withdraw(self, jobs: Sequence[Job]) -> None:
        """Take the text out of jobs, and off whoever is working on them."""
        writes = [
            UpdateOne(
                {"_id": job.id} | PENDING,
                {
                    "$set": {
                        "task": Notify(address=job.task.address).model_dump(),
                        "held_until": _now(),
                    },
                    "$unset": {"claim": "", "answer": ""},
                },
            )
            for job in jobs
            if job.task.address
        ]
        await self.write(*writes)

    async def discard_answers(self, ids: Sequence[str]) -> None:
        """An erased reply that is not yet sent is taken off its sender, and written again."""
        reset = {"$unset": {"claim": "", "answer": ""}, "$set": {"held_until": _now()}}
        await self.write(UpdateMany({"answer.reply": {"$in": ids}} | PENDING, reset))

    async def drop_quotes(self, messages: Sequence[str]) -> None:
        """From waiting replies to messages that were erased."""
        quoting = {"task.event.content.quote.message": {"$in": messages}} | PENDING
        await self.write(UpdateMany(quoting, {"$unset": {"task.event.content.quote": ""}}))
