"""A job that this process is free to start is stored already claimed, which saves a write."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from cachetools import TTLCache
from pymongo import UpdateOne

from bot.queue.claims import Claim, lease_for, new_token
from bot.queue.contact import LEASE, SAFE_SECONDS
from bot.queue.jobs import Jobs
from bot.queue.tasks import Job
from memory.database import Document, through_outages

_MAX_KEPT = 10_000


class _Reservation(NamedTuple):
    job: str
    safe_until: float


class Reservations:
    """One that is never taken up runs out like the lease of a worker that died."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._by_token: TTLCache[str | None, _Reservation] = TTLCache(
            _MAX_KEPT, LEASE.total_seconds()
        )

    def __len__(self) -> int:
        return len(self._by_token)

    def make(self, job: Job) -> Document:
        """The fields to store the job with."""
        token = new_token()
        self._by_token[token] = _Reservation(job.id, time.time() + SAFE_SECONDS)
        return lease_for(token) | {"attempts": 1}

    async def take_up(self, first: Job, followers: Sequence[Job]) -> Claim | None:
        """The claim on a lane's first job, if that is reserved. No later one may stay so."""
        await self._cancel([job.claim for job in followers])
        if not (reservation := self._by_token.pop(first.claim, None)):
            return None
        untried = first.model_copy(update={"claim": None, "held_until": None, "attempts": 0})
        return Claim(self._jobs, untried, followers, first.claim, reservation.safe_until)

    async def cancel_all(self) -> None:
        await self._cancel(list(self._by_token))

    async def _cancel(self, tokens: Sequence[str | None]) -> None:
        undo = {"$unset": {"claim": "", "held_until": "", "attempts": ""}}
        writes = [
            UpdateOne({"_id": reservation.job, "claim": token}, undo)
            for token in tokens
            if (reservation := self._by_token.pop(token, None))
        ]
        await through_outages(self._jobs.write)(*writes)
