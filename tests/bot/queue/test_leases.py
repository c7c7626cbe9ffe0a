import asyncio

from pymongo.asynchronous.collection import AsyncCollection

from bot.queue.leases import Leases


async def test_a_lease_that_is_being_taken_as_the_process_stops_is_given_up(database, monkeypatch):
    """Or the next process would wait for it to run out."""
    under_way, requests = asyncio.Event(), []

    def slowed(method):
        async def late(*arguments, **options):
            await asyncio.sleep(0.1)
            return await method(*arguments, **options)

        async def sent(*arguments, **options):  # What the server has got cannot be cancelled.
            monkeypatch.undo()
            requests.append(asyncio.create_task(late(*arguments, **options)))
            under_way.set()
            return await asyncio.shield(requests[0])

        return sent

    for name in ("update_one", "bulk_write"):
        monkeypatch.setattr(AsyncCollection, name, slowed(getattr(AsyncCollection, name)))
    holding = asyncio.create_task(Leases(database).while_held("duty", asyncio.Event().wait))
    await under_way.wait()
    holding.cancel()
    await asyncio.wait([holding, *requests])
    assert await database.leases.find_one() is None
