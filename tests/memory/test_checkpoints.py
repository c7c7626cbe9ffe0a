import uuid

from langgraph.checkpoint.conformance import checkpointer_test, validate
from pymongo import MongoClient

from memory.checkpoints import Checkpoints


async def test_it_passes_the_conformance_suite(mongodb_uri, database):
    with MongoClient(mongodb_uri) as client:

        @checkpointer_test(name="Checkpoints")
        async def saver():
            suffix = uuid.uuid4().hex
            yield Checkpoints(client, database.name, f"checkpoints_{suffix}", f"writes_{suffix}")

        report = await validate(saver)

    results = {name: result for name, result in report.results.items() if result.detected}
    assert {"put", "put_writes", "get_tuple", "list", "delete_thread", "prune"} <= results.keys()
    assert [failure for result in results.values() for failure in result.failures] == []
    assert sum(result.tests_passed for result in results.values()) >= 58


async def test_old_checkpoints_do_not_pile_up(bot, ana):
    for number in range(9):
        await ana.ask(f"note {number}")
    await bot.learn()
    assert await bot.database.checkpoints.count_documents({}) == 1
    assert await bot.database.checkpoint_writes.count_documents({}) == 0
