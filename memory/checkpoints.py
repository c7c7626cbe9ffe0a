"""`MongoDBSaver`, with a short way for threads that need nothing but their latest checkpoint."""

import time
from collections.abc import Awaitable, Callable, Collection, Sequence
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)
from langgraph.checkpoint.mongodb import MongoDBSaver
from langgraph.checkpoint.mongodb.utils import dumps_metadata, loads_metadata
from pymongo import MongoClient, UpdateOne

from memory.batching import Reader, Writer
from memory.database import Database, Document, through_outages

Step = Callable[[], Awaitable[None]]

_KEPT_CHANNELS = "__kept_channels"
_BEGAN = "__began"
_HELD_BACK = "__held_back"


def latest_only(
    thread: str, channels: Collection[str], held_back: list[Step] | None = None
) -> RunnableConfig:
    """For a run that is never resumed halfway, and so needs no pending writes and no history.

    It is saved only if it wrote one of `channels`: LangGraph would also save a run that failed,
    with an error whose message may quote the chat. Given `held_back`, the step that saves it is
    put there, for the caller to take.
    """
    options = {_KEPT_CHANNELS: channels, _BEGAN: time.time_ns(), _HELD_BACK: held_back}
    return {"configurable": {"thread_id": thread, **options}}


class Checkpoints(MongoDBSaver):
    """A `latest_only` run has one document in the saver's own format, and replaces it.

    It shares round trips with other runs, where the saver would make three of its own in a
    thread. Any other run is left to the saver.
    """

    def __init__(self, client: MongoClient[Document], database: Database) -> None:
        super().__init__(client, database.name)
        collection = database[self.checkpoint_collection.name]
        self._read = Reader(collection, "thread_id")
        self._write = through_outages(Writer(collection))

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        options = config["configurable"]
        if _KEPT_CHANNELS not in options:
            return await super().aget_tuple(config)
        stored = await self._read.many([options["thread_id"]])
        latest = max(stored, key=lambda document: document["checkpoint_id"], default=None)
        if latest is None:
            return None
        return CheckpointTuple(
            {"configurable": _address(latest["thread_id"], latest["checkpoint_id"])},
            self.serde.loads_typed((latest["type"], latest["checkpoint"])),
            loads_metadata(self.serde, latest["metadata"]),
            pending_writes=[],
        )

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        options = config["configurable"]
        if _KEPT_CHANNELS not in options:
            return await super().aput(config, checkpoint, metadata, new_versions)
        if not new_versions.keys().isdisjoint(options[_KEPT_CHANNELS]):
            save = partial(self._replace, options, checkpoint, metadata)
            if options[_HELD_BACK] is None:
                await save()
            else:
                options[_HELD_BACK].append(save)
        return {"configurable": _address(options["thread_id"], checkpoint["id"])}

    async def _replace(
        self, options: Document, checkpoint: Checkpoint, metadata: CheckpointMetadata
    ) -> None:
        thread, parent, began = options["thread_id"], options.get("checkpoint_id"), options[_BEGAN]
        kind, packed = self.serde.dumps_typed(checkpoint)
        fields = {
            "checkpoint_id": checkpoint["id"],
            "parent_checkpoint_id": None,
            "type": kind,
            "checkpoint": packed,
            "metadata": dumps_metadata(self.serde, metadata),
            "began": began,
        }
        # Of runs that overlap, as when a worker is late, the one that began last stands.
        # Where none did, no clock has a say.
        outdated = [{"checkpoint_id": parent}, {"began": {"$lte": began}}]
        where = {"thread_id": thread, "checkpoint_ns": "", "$or": outdated}
        change = {"$set": fields, "$setOnInsert": {"_id": thread}}
        await self._write(UpdateOne(where, change, upsert=parent is None))

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        if _KEPT_CHANNELS not in config["configurable"]:
            await super().aput_writes(config, writes, task_id, task_path)


def _address(thread: str, checkpoint: str) -> Document:
    return {"thread_id": thread, "checkpoint_ns": "", "checkpoint_id": checkpoint}
