import asyncio

import pytest
from pymongo import UpdateOne
from pymongo.errors import BulkWriteError

from memory.batching import UNSTORABLE, Batcher, Insert, Reader, Writer


def count(id_, by=1):
    return UpdateOne({"_id": id_}, {"$inc": {"count": by}}, upsert=True)


async def counts(collection):
    return {document["_id"]: document["count"] async for document in collection.find()}


async def test_what_is_asked_together_is_served_together_without_the_cancelled():
    batches = []

    async def double(numbers):
        batches.append(numbers)
        return [2 * number for number in numbers]

    batcher = Batcher(double)
    first, cancelled, last = map(batcher, (1, 2, 3))
    cancelled.cancel()
    assert [await first, await last, await batcher(4)] == [2, 6, 8]
    assert batches == [[1, 3], [4]]


async def test_a_failed_batch_fails_its_callers_and_not_the_next():
    async def invert(numbers):
        return [1 / number for number in numbers]

    batcher = Batcher(invert)
    failures = await asyncio.gather(batcher(0), batcher(1), return_exceptions=True)
    assert [type(failure) for failure in failures] == [ZeroDivisionError] * 2
    assert await batcher(2) == 0.5


async def test_each_reader_gets_its_own_documents_in_the_order_asked(database):
    await database.things.insert_many({"_id": id_} for id_ in "abc")
    read = Reader(database.things)
    found = await asyncio.gather(read.many("ca"), read.many("xb"), read.one("x"))
    assert found == [[{"_id": "c"}, {"_id": "a"}], [{"_id": "b"}], None]


async def test_a_write_is_certain_only_if_all_beside_it_found_their_documents(database):
    write, missing = Writer(database.things), UpdateOne({"_id": "x"}, {"$set": {"count": 1}})
    assert await asyncio.gather(write(count("a")), write(count("b"))) == [True, True]
    assert await asyncio.gather(write(count("a")), write(missing)) == [False, False]


async def test_a_duplicate_is_skipped_and_the_rest_is_written(database):
    write = Writer(database.things)
    duplicate = UpdateOne({"_id": "a", "count": 9}, {"$set": {"count": 9}}, upsert=True)
    assert not await write(count("a"), duplicate, count("b"))
    assert await counts(database.things) == {"a": 1, "b": 1}


@pytest.mark.parametrize("bad", ["not a number", "\ud83d", 2**70, object()], ids=lambda _: "")
async def test_a_bad_write_fails_only_its_own_caller(database, bad):
    write = Writer(database.things)
    before, failure, after = await asyncio.gather(
        write(count("a")),
        write(count("b", bad), count("c")),
        write(count("d")),
        return_exceptions=True,
    )
    assert isinstance(failure, (BulkWriteError, *UNSTORABLE))
    assert {type(before), type(after)} == {bool}
    assert await counts(database.things) == {"a": 1, "d": 1}


@pytest.mark.parametrize("present", [0, 1, 300])
async def test_what_is_present_is_kept_in_two_round_trips(database, present, monkeypatch):
    things, trips = database.things, []
    write, bulk_write = Writer(things), things.bulk_write
    await write(*(Insert({"_id": n, "count": 1}) for n in range(present)))
    monkeypatch.setattr(things, "bulk_write", lambda writes: trips.append(1) or bulk_write(writes))
    await write(*(Insert({"_id": n, "count": 2}) for n in range(301)))
    assert await counts(things) == {n: 1 if n < present else 2 for n in range(301)}
    assert len(trips) == (2 if present else 1)
