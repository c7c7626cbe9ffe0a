"""RETENTION_DAYS: old conversation goes, and what matters about a person stays."""

from datetime import datetime

from memory.checkpoints import Checkpoints
from memory.facts import IMPORTANT
from memory.records import Kind
from memory.store import MongoStore

_PAGE = 2000


async def expire(store: MongoStore, checkpoints: Checkpoints, cutoff: datetime) -> int:
    """Delete what is older than `cutoff`, and return how much."""
    trivial = {
        "value.importance": {"$not": {"$gte": IMPORTANT}},
        "value.used_at": {"$not": {"$gte": cutoff}},
        "value.pinned": {"$ne": True},
        "value.trait": None,
        "value.source": {"$ne": "reminder"},
    }
    stale = {
        "value.at": {"$lt": cutoff},
        "$or": [{"value.kind": {"$ne": Kind.FACT}}, {"value.until": {"$lt": cutoff}}, trivial],
    }
    removed, threads = 0, set[str]()
    async with store.collection.find(
        stale, ["shelves", "value.thread"], batch_size=_PAGE
    ) as cursor:
        while page := await cursor.to_list(_PAGE):
            await store.remove(page)
            removed += len(page)
            threads.update(document["value"]["thread"] for document in page)
    for thread in threads:
        said = {"value.thread": thread, "value.kind": {"$ne": Kind.FACT}}
        if not await store.collection.find_one(said, ["_id"]):
            await checkpoints.adelete_thread(thread)
    return removed
