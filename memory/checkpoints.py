"""`MongoDBSaver`, with pruning, and with a short way for the one checkpoint that a turn needs."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig, run_in_executor
from langgraph.checkpoint.base import (
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)
from langgraph.checkpoint.mongodb import MongoDBSaver
from langgraph.checkpoint.mongodb.utils import dumps_metadata, loads_metadata
from pymongo import DeleteMany, MongoClient, UpdateOne

from memory.batching import Document, Reader, Writer
from memory.database import Database

COMMIT = "__commit"
"""A turn's `configurable` holds a function here, which is handed the write to make, or not.

LangGraph also saves a run that failed. From a worker that lost its claim, that would put an old
window over a newer one, and an error's message may quote the chat.
"""


class Checkpoints(MongoDBSaver):
    """A turn is never resumed halfway, so it needs no pending writes and no history.

    Its checkpoint goes in the saver's own format, but shares round trips with other turns, where
    the saver would make three of its own in a thread. Any other run is left to the saver.
    """

    def __init__(self, client: MongoClient[Document], database: Database) -> None:
        super().__init__(client, database.name)
        collection = database[self.checkpoint_collection.name]
        self._read = Reader(collection, "thread_id")
        self._write = Writer(collection)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        if COMMIT not in config["configurable"]:
            return await super().aget_tuple(config)
        stored = await self._read.many([config["configurable"]["thread_id"]])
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
        if COMMIT not in options:
            return await super().aput(config, checkpoint, metadata, new_versions)
        address = _address(options["thread_id"], checkpoint["id"])
        kind, packed = self.serde.dumps_typed(checkpoint)
        fields: Document = {"type": kind, "checkpoint": packed, "parent_checkpoint_id": None}
        fields["metadata"] = dumps_metadata(self.serde, metadata)
        latest = UpdateOne(address, {"$set": fields}, upsert=True)
        older = DeleteMany(address | {"checkpoint_id": {"$lt": checkpoint["id"]}})
        options[COMMIT](partial(self._write, latest, older))
        return {"configurable": address}

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        if COMMIT not in config["configurable"]:
            await super().aput_writes(config, writes, task_id, task_path)

    def prune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        for thread_id in thread_ids:
            if strategy == "delete":
                self.delete_thread(thread_id)
                continue
            thread = {"thread_id": thread_id}
            for namespace in self.checkpoint_collection.distinct("checkpoint_ns", thread):
                own = thread | {"checkpoint_ns": namespace}
                latest = self.checkpoint_collection.find_one(own, sort=[("checkpoint_id", -1)])
                if latest:
                    older = own | {"checkpoint_id": {"$lt": latest["checkpoint_id"]}}
                    self.checkpoint_collection.delete_many(older)
                    self.writes_collection.delete_many(older)

    async def aprune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        await run_in_executor(None, self.prune, thread_ids, strategy=strategy)


def _address(thread: str, checkpoint: str) -> Document:
    return {"thread_id": thread, "checkpoint_ns": "", "checkpoint_id": checkpoint}
