import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from memory.memories import TOMBSTONE_LIFE, Memories
from memory.records import Kind, Memory
from memory.store import MongoStore
from tests.fakes.embedder import FakeEmbedder
from tests.harness import until


@pytest.fixture
async def memories(database):
    return Memories(MongoStore(database, FakeEmbedder()))


async def test_a_tombstone_that_is_laid_again_lasts_its_whole_life_again(memories, database):
    now = datetime.now(UTC)
    await database.tombstones.insert_one({"_id": "old", "expires": now + timedelta(seconds=5)})
    await memories.lay_tombstones(["new", "old", "newer"])

    lasting = {"expires": {"$gt": now + TOMBSTONE_LIFE - timedelta(minutes=1)}}
    assert await database.tombstones.distinct("_id", lasting) == ["new", "newer", "old"]


async def test_an_add_that_is_cancelled_still_takes_back_what_was_forgotten(
    memories, database, monkeypatch
):
    place = {"owner": "ana", "audience": "ana", "thread": "ana", "at": datetime.now(UTC)}
    fern = Memory(kind=Kind.MESSAGE, key="1", text="Oxtavia", order=1, **place)
    await memories.lay_tombstones([fern.id])
    put, stored = memories.put, asyncio.Event()

    async def cancelled_meanwhile(*arguments):
        await put(*arguments)
        adding.cancel()
        stored.set()

    monkeypatch.setattr(memories, "put", cancelled_meanwhile)
    adding = asyncio.create_task(memories.add([fern]))
    await stored.wait()

    async def is_gone():
        return await database.memories.find_one() is None

    await until(is_gone, seconds=5)
