"""A job that this process is free to start is stored already claimed, which saves a write."""

import time
from collections.abc import Sequence

from cachetools import TTLCache
from pymongo import UpdateOne

from bot.queue.claims import Claim, lease_for, new_token
from bot.queue.contact import SAFE_SECONDS
from bot.queue.jobs import Jobs
from bot.queue.tasks import Job
from memory.database import Document, through_outages

_MAX_KEPT = 10_000


class Reservations:
    """One that is never taken up runs out like the lease of a worker that died."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._safe_until = TTLCache[str, float](_MAX_KEPT, SAFE_SECONDS, time.time)

    def __len__(self) -> int:
        return len(self._safe_until)

    def make(self) -> Document:
        """The fields to store the job with."""
        token = new_token()
        self._safe_until[token] = time.time() + SAFE_SECONDS
        return lease_for(token) | {"attempts": 1}

    async def take_up(self, first: Job, followers: Sequence[Job]) -> Claim | None:
        """The claim on a lane's first job, if that is reserved. No later one may stay so."""
        await self._cancel([job for job in followers if self._safe_until.pop(job.claim or "", 0)])
        if not (safe_until := self._safe_until.pop(first.claim or "", 0)):
            return None
        untried = first.model_copy(update={"claim": None, "held_until": None, "attempts": 0})
        return Claim(self._jobs, untried, followers, first.claim, safe_until)

    @through_outages
    async def _cancel(self, jobs: Sequence[Job]) -> None:
        undo = {"$unset": {"claim": "", "held_until": "", "attempts": ""}}
        await self._jobs.write(*(UpdateOne({"_id": j.id, "claim": j.claim}, undo) for j in jobs))
