from datetime import UTC, datetime, timedelta

import pytest

from memory.memories import TOMBSTONE_LIFE, Memories
from memory.store import MongoStore
from tests.fakes.embedder import FakeEmbedder


@pytest.fixture
async def memories(database):
    return Memories(MongoStore(database, FakeEmbedder()))


async def test_a_tombstone_that_is_laid_again_lasts_its_whole_life_again(memories, database):
    now = datetime.now(UTC)
    await database.tombstones.insert_one({"_id": "old", "expires": now + timedelta(seconds=5)})
    await memories.lay_tombstones(["new", "old", "newer"])

    lasting = {"expires": {"$gt": now + TOMBSTONE_LIFE - timedelta(minutes=1)}}
    assert await database.tombstones.distinct("_id", lasting) == ["new", "newer", "old"]
