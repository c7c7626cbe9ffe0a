"""MongoDB goes away, and comes back."""

import asyncio
import time
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from pymongo.errors import AutoReconnect

from benchmarks.faults.databases import Standalone
from bot.database import open_database
from bot.queue import contact, jobs
from bot.queue.claims import Claim
from bot.queue.jobs import Jobs
from bot.queue.leases import Leases
from bot.queue.tasks import Job, Learn
from bot.queue.worker import Worker
from memory.database import CLIENT_OPTIONS, connect, through_outages
from tests.fakes.model import Respond
from tests.harness import Bot, until


async def test_it_carries_on_after_a_crash_of_the_database(
    tmp_path, telegram, model, ana, bao, monkeypatch
):
    monkeypatch.setitem(CLIENT_OPTIONS, "serverSelectionTimeoutMS", 600)
    async with Standalone(tmp_path).running() as deployment:
        (server,), database = deployment.servers, connect(deployment.uri, "outage")
        bot = await Bot(deployment.uri, database, telegram, model).start()
        try:
            answering, written, late = asyncio.Event(), telegram.person(), bao
            model.next("answer", Respond([answering, "Noted."]))
            written.say("being answered")
            await until(model.asked)
            telegram.fail("sendMessage", 429, chat=ana.chat, retry_after=1)
            ana.say("being sent")
            await telegram.until(lambda: telegram.calls_to("sendMessage"))
            await server.kill()
            answering.set()
            late.say("not yet stored")
            await ana.chat.next_message()
            await asyncio.sleep(1)  # So that every step has failed at least once.
            assert [update["message"]["text"] for update in telegram.updates] == ["not yet stored"]

            await server.start()
            await bot.idle()
            assert [person.chat.bot_texts for person in (ana, written, late)] == [["Noted."]] * 3
            assert len(await bot.stored()) == 6
        finally:
            await bot.stop()
            await database.client.close()


async def test_what_was_acknowledged_outlives_a_crash_of_a_standalone_server(tmp_path):
    async with (
        Standalone(tmp_path).running() as deployment,
        open_database(f"{deployment.uri}/?w=majority", "outage") as database,
    ):
        for number in range(20):
            await database.memories.insert_one({"_id": number})
        await deployment.crash(0)
        assert await through_outages(database.memories.count_documents)({}) == 20


@pytest.fixture
async def queue(database):
    """With one job, in the lane of that name."""
    queue = Jobs(database)
    await queue.add([Job(id="job", lane="lane", task=Learn(thread="thread"))])
    return queue


@pytest.mark.parametrize("was_written", [False, True])
async def test_a_claim_taken_across_an_outage_has_a_whole_lease(queue, was_written):
    write, back_at = queue.write, []

    async def interrupted(*writes):
        queue.write = write
        if was_written:
            await write(*writes)
        await asyncio.sleep(0.01)
        back_at.append(datetime.now(UTC))
        raise AutoReconnect

    (job,) = await queue.in_lane("lane")
    queue.write = interrupted
    claim = Claim(queue, job, [])
    assert await claim.take()
    (held,) = await queue.in_lane("lane")
    assert (held.claim, held.attempts) == (claim.token, 1)
    assert held.held_until > back_at[0] + contact.LEASE


async def test_leases_that_ran_out_in_a_silence_are_left_to_their_holders_for_a_moment(
    database, queue, expire_leases, monkeypatch
):
    clock, taken = SimpleNamespace(now=time.monotonic()), []
    monkeypatch.setattr(contact, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(contact, "SETTLE_SECONDS", 3)
    monkeypatch.setattr("bot.queue.leases._RETRY_SECONDS", 0.05)

    async def perform(claim):
        taken.append("job")
        await claim.finish()

    async def duty():
        taken.append("duty")

    await Claim(queue, *await queue.in_lane("lane"), []).take()
    await database.leases.insert_one({"_id": "duty", "holder": "another"})
    worker, leases = Worker(queue, perform, [jobs.NO_PLATFORM], 1, 1), Leases(database)
    clock.now += 60
    await expire_leases()
    async with asyncio.TaskGroup() as group:
        working = group.create_task(worker.run())
        group.create_task(leases.while_held("duty", duty))
        await asyncio.sleep(0.6)
        assert not taken
        clock.now += 3
        await until(lambda: len(taken) == 2)
        working.cancel()


async def test_the_driver_never_swallows_a_cancellation(database):
    """Else a loop that polls the database would outlive SIGTERM."""
    await database.things.find_one()
    for steps in range(12):
        query = asyncio.create_task(database.things.find_one())
        for _ in range(steps):
            await asyncio.sleep(0)
        was_running = query.cancel()
        await asyncio.wait([query])
        assert query.cancelled() == was_running
