"""How a worker comes by its jobs."""

import asyncio
import time

import pytest
from pymongo.errors import AutoReconnect

from bot.queue.claims import Claim
from bot.queue.jobs import NO_PLATFORM, Jobs
from bot.queue.tasks import Job, Notify
from bot.queue.worker import Worker
from tests.harness import until

ADDRESS = {"user": "telegram:1", "thread": "telegram:1", "private": True}


def job(id_, lane="lane"):
    return Job(id=id_, lane=lane, task=Notify(address=ADDRESS))


@pytest.fixture
def queue(database):
    return Jobs(database)


@pytest.fixture
def performed():
    return []


@pytest.fixture
def hire(queue, performed):
    """A worker that hears of new jobs, and never sweeps."""

    async def perform(claim):
        await claim.save()
        performed.append(claim.job)
        await claim.finish()

    def hire(platforms=("telegram",), lanes=8, **options):
        return Worker(queue, perform, platforms, lanes, lanes, **options)

    return hire


async def is_empty(queue):
    return not await queue.depth()


async def test_a_job_for_a_free_lane_needs_no_write_to_claim_it(
    queue, hire, performed, monkeypatch
):
    monkeypatch.delattr(Claim, "take")
    hire()
    await queue.add([job("a")])
    await until(lambda: is_empty(queue))
    assert [(job.id, job.attempts, job.held_until) for job in performed] == [("a", 0, None)]


async def test_one_behind_the_job_of_another_process_is_left_free_for_it(
    database, queue, hire, performed
):
    elsewhere = Jobs(database)
    await elsewhere.add([job("a")])
    assert await Claim(elsewhere, *await elsewhere.in_lane("lane"), []).take()
    hire()
    await queue.add([job("b")])
    await until(lambda: database.jobs.find_one({"_id": "b", "claim": None}))
    _, behind = await elsewhere.in_lane("lane")
    assert (behind.attempts, behind.held_until, performed) == (0, None, [])


async def test_a_job_for_another_platform_is_not_reserved(queue, hire):
    hire([NO_PLATFORM])
    await queue.add([job("a")])
    assert [job.claim for job in await queue.in_lane("lane")] == [None]


async def test_no_more_are_reserved_than_can_start(database, queue, hire):
    worker = hire(lanes=2)
    worker.hear = lambda *_: None
    await queue.add([job(f"{lane}{n}", lane) for lane in "abc" for n in (1, 2)])
    assert await database.jobs.distinct("_id", {"claim": {"$exists": True}}) == ["a1", "b1"]


async def test_jobs_stored_at_once_or_twice_are_done_once_and_in_order(queue, hire, performed):
    hire()
    await asyncio.gather(*(queue.add([job(id_)]) for id_ in "abac"))
    await until(lambda: is_empty(queue))
    await queue.add([job("a"), job("d")])
    await until(lambda: is_empty(queue))
    assert [job.id for job in performed] == list("abcd")


async def test_a_failed_read_does_not_leave_a_job_reserved(queue, hire, performed, monkeypatch):
    async def fail_once(_):
        monkeypatch.undo()
        raise AutoReconnect

    monkeypatch.setattr(queue._by_lane, "many", fail_once)
    hire()
    await queue.add([job("a")])
    await until(lambda: is_empty(queue), seconds=5)
    assert len(performed) == 1


async def test_a_reservation_that_has_aged_is_renewed(queue, hire, performed, monkeypatch):
    monkeypatch.setattr("bot.queue.reservations.SAFE_SECONDS", 0)
    take, taken = Claim.take, []
    monkeypatch.setattr(Claim, "take", lambda claim: taken.append(claim.job.id) or take(claim))
    hire()
    await queue.add([job("a")])
    await until(lambda: is_empty(queue), seconds=5)
    assert taken == [job.id for job in performed] == ["a"]


async def test_a_job_stored_as_the_worker_stops_is_free_for_another(queue, hire):
    running = asyncio.create_task(hire().run())
    await asyncio.sleep(0.05)
    adding = asyncio.create_task(queue.add([job("a")]))
    await asyncio.sleep(0)
    running.cancel()
    await asyncio.wait([running, adding])
    assert [job.claim for job in await queue.in_lane("lane")] == [None]


async def test_staggered_lanes_do_not_begin_together(queue, hire):
    hire(stagger_seconds=0.1)
    began = time.monotonic()
    await queue.add([job(lane, lane) for lane in "abc"])
    await until(lambda: is_empty(queue))
    assert time.monotonic() - began > 0.19
