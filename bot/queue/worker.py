"""Taking jobs: lanes run side by side, and the jobs of one lane in order."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from pymongo.errors import PyMongoError

from bot.monitoring.logs import describe
from bot.monitoring.metrics import ERRORS
from bot.queue.claims import Claim, ClaimLostError
from bot.queue.contact import RENEW_SECONDS, Contact
from bot.queue.jobs import Jobs
from bot.queue.reservations import Reservations
from bot.queue.tasks import Job
from memory.database import Document, is_outage

SWEEP_SECONDS = 1.0
HAND_BACK_SECONDS = 1.0
CANCEL_SECONDS = 0.25

log = logging.getLogger(__name__)


class Worker:
    def __init__(
        self,
        jobs: Jobs,
        perform: Callable[[Claim], Awaitable[None]],
        platforms: Collection[str],
        max_lanes: int,
        max_lanes_per_room: int,
        grace_seconds: float = 0,
        stagger_seconds: float = 0,
    ) -> None:
        """`perform` finishes or releases the claim. `platforms` may change while it runs."""
        self._grace_seconds = grace_seconds
        self._stagger_seconds = stagger_seconds
        self._next_start = 0.0
        self._jobs = jobs
        self._perform = perform
        self._platforms = platforms
        self._max_lanes = max_lanes
        self._max_lanes_per_room = max_lanes_per_room
        self._rooms = Counter[str]()
        self._lanes: dict[str, asyncio.Task[None]] = {}
        self._woken: set[str] = set()
        self._backlog: dict[str, None] = {}
        self._stopping = False
        self._contact = Contact()
        self._reservations = Reservations(jobs)
        jobs.listeners.append(self)

    def reserve(self, job: Job, platform: str) -> Document:
        """Only with space to spare. When it is busy, claims share their round trips anyway."""
        in_hand = len(self._lanes) + len(self._reservations)
        has_space = in_hand < min(self._max_lanes, self._max_lanes_per_room)
        is_free = has_space and job.lane not in self._lanes and not self._stopping
        return self._reservations.make(job) if is_free and platform in self._platforms else {}

    def hear(self, lane: str, platform: str) -> None:
        if platform in self._platforms:
            self._wake(lane)

    def _wake(self, lane: str) -> None:
        if self._stopping:
            return
        if lane in self._lanes:
            self._woken.add(lane)
        elif self._has_space_for(lane):
            self._backlog.pop(lane, None)
            self._rooms[_room_of(lane)] += 1
            self._lanes[lane] = asyncio.create_task(self._drain(lane))
        else:
            self._backlog[lane] = None  # Unless another process gets to it first.

    def _has_space_for(self, lane: str) -> bool:
        in_its_room = self._rooms[_room_of(lane)]
        return len(self._lanes) < self._max_lanes and in_its_room < self._max_lanes_per_room

    async def run(self) -> None:
        """Pick up what other processes stored or left behind, and what has come due."""
        try:
            while True:
                for lane in await self._ready_lanes():
                    if lane not in self._lanes:
                        self._wake(lane)
                await asyncio.sleep(SWEEP_SECONDS)
        finally:
            await self._stop()

    async def _ready_lanes(self) -> list[str]:
        try:
            lanes = await self._jobs.ready_lanes(self._platforms)
        except PyMongoError as error:
            ERRORS.labels("database").inc()
            log.warning("MongoDB does not answer", extra={"error": describe(error)})
            return []
        self._contact.note_answer()
        return lanes

    async def _stop(self) -> None:
        """Let jobs finish for a moment, and hand the rest back."""
        self._stopping = True
        cancelling = asyncio.create_task(self._reservations.cancel_all())
        if lanes := list(self._lanes.values()):
            _, unfinished = await asyncio.wait(lanes, timeout=self._grace_seconds)
            for lane in unfinished:
                lane.cancel()
            await asyncio.wait(lanes)
        with suppress(TimeoutError):
            await asyncio.wait_for(cancelling, CANCEL_SECONDS)

    async def _drain(self, lane: str) -> None:
        try:
            await self._stagger()
            while not self._stopping:
                self._woken.discard(lane)
                more = await self._take_next(lane)
                if not more and lane not in self._woken:
                    break
                if self._backlog:
                    self._backlog[lane] = None  # To the back, so that a busy lane starves no one.
                    break
        except Exception as error:
            ERRORS.labels("database" if is_outage(error) else "job").inc()
            log.warning("A lane stopped, and will be taken up again", exc_info=True)
        finally:
            del self._lanes[lane]
            self._rooms -= Counter([_room_of(lane)])
            if waiting := next(filter(self._has_space_for, self._backlog), None):
                self._wake(waiting)

    async def _stagger(self) -> None:
        wait = self._next_start - (now := time.monotonic())
        self._next_start = max(now, self._next_start) + self._stagger_seconds
        if wait > 0:
            await asyncio.sleep(wait)

    async def _take_next(self, lane: str) -> bool:
        """Whether to look at the lane again at once."""
        jobs = await self._jobs.in_lane(lane)
        if not jobs or not (claim := await self._claim(jobs[0], jobs[1:])):
            return False
        kept = await self._hold(claim)
        return len(jobs) > 1 or not kept

    async def _claim(self, first: Job, followers: Sequence[Job]) -> Claim | None:
        if reserved := await self._reservations.take_up(first, followers):
            return reserved if reserved.is_fresh or await reserved.take() else None
        claim = Claim(self._jobs, first, followers)
        return claim if self._may_take(first) and await claim.take() else None

    def _may_take(self, job: Job) -> bool:
        now, address = datetime.now(UTC), job.task.address
        return (
            max(job.held_until or now, job.due or now) <= now
            and (job.claim is None or self._contact.is_settled)
            and (address is None or address.platform in self._platforms)
        )

    async def _hold(self, claim: Claim) -> bool:
        """Perform the job while renewing its lease. False if the claim was lost."""
        work = asyncio.ensure_future(self._perform(claim))
        try:
            while not (await asyncio.wait([work], timeout=RENEW_SECONDS))[0]:
                try:
                    await claim.save()
                except ClaimLostError:
                    if not claim.ended:
                        raise
            await work
        except ClaimLostError:
            return False
        except asyncio.CancelledError:
            await _hand_back(claim, work)
            raise
        finally:
            work.cancel()
        return True


def _room_of(lane: str) -> str:
    """`telegram:-100:7`, a topic, is in `telegram:-100`."""
    return ":".join(lane.split(":")[:2])


async def _hand_back(claim: Claim, work: asyncio.Future[None]) -> None:
    if not claim.ended:  # Else it is recording a reply that is out, and must not be sent again.
        work.cancel()
    with suppress(TimeoutError):
        async with asyncio.timeout(HAND_BACK_SECONDS):
            await asyncio.wait([work])
            await claim.release()
