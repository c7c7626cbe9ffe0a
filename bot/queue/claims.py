"""One worker's hold on a job. The claim on a lane's oldest job is the lease on the whole lane."""

import secrets
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from pymongo import DeleteOne, UpdateOne

from bot.queue.contact import LEASE, SAFE_SECONDS
from bot.queue.jobs import PENDING, Jobs, finished, learning_due
from bot.queue.tasks import Job, Learn, Unreadable
from memory.database import Document, through_outages


class ClaimLostError(Exception):
    """Another worker has the job now, or it was withdrawn."""


def new_token() -> str:
    return secrets.token_hex(8)


def lease_for(token: str) -> Document:
    return {"claim": token, "held_until": datetime.now(UTC) + LEASE}


class Claim:
    """Every write through it fails once the hold is lost."""

    def __init__(
        self,
        jobs: Jobs,
        job: Job,
        followers: Sequence[Job],
        token: str | None = None,
        safe_until: float = 0,
    ) -> None:
        """Without a `token` that holds the job already, it is still to `take`."""
        self.job = job
        self.followers = followers
        """The jobs behind it in its lane, which nobody else can take meanwhile."""
        self.covers: Sequence[str] = job.answer.covers if job.answer else ()
        """The jobs that its reply answers, and that finish with it."""
        self._jobs = jobs
        self.token = token or new_token()
        self._held = {"_id": job.id, "claim": self.token}
        self._safe_until = safe_until
        self.ended = False

    @property
    def is_fresh(self) -> bool:
        """Known without asking the database, by the wall clock, which counts a suspension too."""
        return time.time() < self._safe_until

    async def take(self) -> bool:
        job = self.job
        # Unchanged since it was read, or this worker would act on an old picture of it.
        unchanged: Document = {"held_until": job.held_until} | PENDING
        if not isinstance(job.task, Unreadable):
            unchanged["task.type"] = job.task.type
        # Or ours already, by a write whose answer an outage cut off.
        free = {"_id": job.id, "$or": [unchanged, self._held]}
        return await self._lease(free, {"attempts": job.attempts + 1})

    @through_outages
    async def _lease(self, where: Document, fields: Document) -> bool:
        asked_at = time.time()
        held = await self._jobs.write(UpdateOne(where, {"$set": fields | lease_for(self.token)}))
        if not held:
            held = (await self._jobs.by_id.one(self.job.id) or {}).get("claim") == self.token
        self._safe_until = asked_at + SAFE_SECONDS if held else 0
        return held

    async def save(self, **progress: object) -> None:
        """Record progress, and renew the lease."""
        if not await self._lease(self._held, progress):
            raise ClaimLostError

    async def confirm(self) -> None:
        """Before a step that a late worker must not take. Free while the lease is fresh."""
        if not self.is_fresh:
            await self.save()

    @through_outages
    async def note_draft(self, draft: str) -> None:
        """Even if the claim is lost: whoever has the job now must replace or remove the draft."""
        await self._jobs.write(
            UpdateOne({"_id": self.job.id} | PENDING, {"$set": {"draft": draft}})
        )

    @through_outages
    async def release(self, wait: float = 0, *, own_fault: bool = False) -> None:
        self.ended, self._safe_until = True, 0
        change = {
            "$set": {"held_until": datetime.now(UTC) + timedelta(seconds=wait)},
            "$unset": {"claim": ""},
            "$inc": {"attempts": -1, "failures" if own_fault else "setbacks": 1},
        }
        await self._jobs.write(UpdateOne(self._held, change))

    @through_outages
    async def finish(self, *, failed: bool = False) -> None:
        self.ended = True
        if isinstance(self.job.task, Learn):
            await self._finish_learning()
            return
        others: list[Document] = [
            {"_id": id_} | PENDING for id_ in self.covers if id_ != self.job.id
        ]
        await self._jobs.write(*(UpdateOne(job, finished(failed)) for job in (*others, self._held)))

    async def _finish_learning(self) -> None:
        """The job stays if more was said while it ran."""
        rest = {"$subtract": ["$waiting", self.job.waiting]}
        after = learning_due(rest) | {
            "attempts": 0,
            "failures": 0,
            "setbacks": 0,
            "held_until": datetime.now(UTC),
            "claim": "$$REMOVE",
        }
        await self._jobs.write(
            DeleteOne(self._held | {"waiting": self.job.waiting}),
            UpdateOne(self._held, [{"$set": after}]),
        )
