"""`MongoDBSaver`, with pruning, and with a say in whether a run's checkpoint is written at all."""

from collections.abc import Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig, run_in_executor
from langgraph.checkpoint.base import ChannelVersions, Checkpoint, CheckpointMetadata
from langgraph.checkpoint.mongodb import MongoDBSaver

COMMIT = "__commit"
"""A run's `configurable` may hold a function here. While it returns False, nothing is written.

LangGraph also saves a run that failed. From a worker that lost its claim, that would put an old
window over a newer one, and an error's message may quote the chat.
"""


def _commits(config: RunnableConfig) -> bool:
    gate = config["configurable"].get(COMMIT)
    return gate is None or bool(gate())


class Checkpoints(MongoDBSaver):
    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        if not _commits(config):
            return config
        return await super().aput(config, checkpoint, metadata, new_versions)

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        if _commits(config):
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
