import asyncio
import pickle

import pytest

from memory.audience import Scope
from memory.memories import Memories
from memory.recall.cache import ShelfCache
from memory.recall.search import Recall
from memory.recall.segment import MAX_ROWS, Segment
from memory.shelves import LOG_LENGTH
from memory.store import MongoStore
from tests.harness import until


@pytest.fixture
def indexed(monkeypatch):
    """The ids of the documents that are indexed, each time that they are."""
    ids, build = [], Segment.of

    def counting(documents, model):
        ids.extend(document["_id"] for document in documents)
        return build(documents, model)

    monkeypatch.setattr(Segment, "of", counting)
    return ids


async def test_it_follows_what_another_process_writes_and_removes(world, database, indexed):
    world.recall = Recall(Memories(MongoStore(database, world.embedder)))
    (fern,) = await world.add("my fern is Oxtavia")
    await world.add_chatter()
    assert await world.ask("fern", embedded=False) == [fern.text]

    indexed.clear()
    (other,) = await world.add("a second fern")
    await world.memories.remove([fern])

    assert await world.ask("fern", embedded=False) == [other.text]
    assert await world.ask("errand7", embedded=False) == ["errand7 chore0 done"]
    assert indexed == [other.id]


async def test_it_catches_up_after_more_changes_than_the_log_holds(world, indexed):
    fern, bike, kite = await world.add("my fern is Oxtavia", "a bike", "a kite")
    await world.view()
    await world.memories.update([bike], {"$set": {"value.text": "a scooter"}})
    await world.memories.remove([fern])
    await world.add("a second fern")
    await world.add_chatter(LOG_LENGTH, embedded=False)

    assert await world.ask("fern", embedded=False) == ["a second fern"]
    assert await world.ask("scooter", embedded=False) == ["a scooter"]
    assert await world.ask("bike kite", embedded=False) == ["a kite"]
    assert indexed.count(kite.id) == 1


async def test_concurrent_views_share_one_load(world, indexed):
    await world.add_chatter(30)

    answers = await asyncio.gather(*(world.ask("errand3", embedded=False) for _ in range(5)))

    assert answers == [["errand3 chore3 done"]] * 5
    assert len(indexed) == 30


async def test_a_shelf_larger_than_the_bound_is_loaded_once(world, indexed):
    world.recall = Recall(world.memories, cache_bytes=10_000)
    first, *_ = await world.add_chatter(MAX_ROWS + 10, embedded=False)
    await world.view()
    await world.memories.remove([first])
    await world.add("my fern is Oxtavia")

    assert (await world.ask("fern"))[0] == "my fern is Oxtavia"
    assert await world.ask("errand0", embedded=False) == []
    assert await world.ask("errand2050", embedded=False) == ["errand2050 chore6 done"]
    assert len(indexed) == MAX_ROWS + 11


async def test_the_least_recently_used_shelf_makes_room(world, indexed):
    world.recall = Recall(world.memories, cache_bytes=10_000)
    people = [f"person {n}" for n in range(10)]
    memories = [(await world.add("hello there", owner=person))[0] for person in people]
    for person in people:
        await world.view(Scope.private(person))

    indexed.clear()
    await world.view(Scope.private(people[-1]))
    await world.view(Scope.private(people[0]))

    assert indexed == [memories[0].id]


async def test_it_holds_no_text(world):
    await world.add("my fern is Oxtavia", speaker="Annika", origin="plants.pdf")

    shelves = await ShelfCache(world.memories.store, 10**6, with_vectors=True).current(["ann"])

    held = pickle.dumps(shelves["ann"]).lower()
    assert not [word for word in (b"oxtavia", b"annika", b"plants") if word in held]


async def test_other_items_in_the_store_are_passed_over(world):
    await world.memories.store.aput(("ann", "notes"), "a", {"text": "fern"})
    assert await world.ask("fern") == []

    await world.memories.store.aput(("ann", "notes"), "b", {"text": "fern"})
    assert await world.ask("fern") == []


async def test_a_conversation_that_just_spoke_is_indexed_before_its_next_turn(world, indexed):
    await world.add("my fern is Oxtavia")
    await world.view()
    following = asyncio.create_task(world.recall.corpora.follow_changes())
    (bike,) = await world.add("my bike is Pellam")
    (unasked,) = await world.add("my kite is Quennelly", owner="bob")

    await until(lambda: bike.id in indexed)
    following.cancel()

    assert await world.ask("bike", embedded=False) == [bike.text]
    assert indexed.count(bike.id) == 1
    assert unasked.id not in indexed


async def test_a_search_waits_for_what_this_process_is_still_noting(world, monkeypatch):
    shelves, write = world.memories.store.shelves, world.memories.store.shelves._write
    began = asyncio.Event()

    async def slowly(*writes):
        began.set()
        await asyncio.sleep(0.1)
        await write(*writes)

    await world.add_chatter()
    await world.view()
    monkeypatch.setattr(shelves, "_write", slowly)
    adding = asyncio.create_task(world.add("my fern is Oxtavia"))
    await began.wait()
    assert await world.ask("fern", embedded=False) == ["my fern is Oxtavia"]
    await adding
