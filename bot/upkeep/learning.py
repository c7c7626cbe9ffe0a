"""The learning job of one thread: who pays, in what zone, and what to do when the model fails."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import UTC, datetime

from bot.models.failures import (
    AccountError,
    OverBudgetError,
    PromptTooLongError,
    RejectedError,
    UnavailableError,
    UnusableAnswerError,
)
from bot.models.request import GREETING
from bot.models.usage import Payer
from bot.monitoring.metrics import ERRORS, STAGE_SECONDS
from bot.people.access import Role
from bot.queue.claims import Claim, ClaimLostError
from bot.queue.jobs import learning_lane
from bot.services import Services
from memory.database import is_outage
from memory.facts import zone_of
from memory.learning import Ask
from memory.learning.learner import Learner
from memory.records import SENT, Memory

MAX_FAILURES = 8
"""At a stretch that the model answers badly. An outage is waited out however long it lasts."""
MAX_WAIT_SECONDS = 900
CATCH_UP_SECONDS = 10

log = logging.getLogger(__name__)


async def catch_up(services: Services, accounts: Sequence[str]) -> None:
    """Have a person's latest messages learnt now, waiting a little unless the model is failing."""
    threads = await services.memories.unlearnt_threads(accounts)
    await asyncio.gather(*map(services.jobs.learn_now, threads))
    healthy = {
        "_id": {"$in": [learning_lane(thread) for thread in threads]},
        "due": {"$lte": datetime.now(UTC)},
        "setbacks": {"$in": [None, 0]},
        "failures": {"$in": [None, 0]},
    }
    await services.jobs.wait_for(healthy, CATCH_UP_SECONDS)


async def learn(services: Services, claim: Claim, thread: str) -> None:
    learner, job = Learner(services.memories, services.facts), claim.job
    # The trial model gives the same answer every time.
    max_failures = 1 if services.settings.is_trial else MAX_FAILURES
    try:
        more = True
        while more:
            stretch, more = await learner.next_stretch(thread)
            if stretch and job.failures >= max_failures:
                # Or it would hold up all later ones. Its messages can still be recalled.
                await learner.pass_over(stretch)
                await services.jobs.note_failure(f"unlearnt:{stretch[0].id}")
            elif stretch:
                with STAGE_SECONDS.labels("learn").time():
                    more |= not await _learn_what_fits(services, learner, stretch)
            if more and job.failures:
                job.failures = 0
                await claim.save(failures=0)
    except ClaimLostError:
        raise
    except Exception as error:
        ERRORS.labels("learning").inc()
        log.warning("Learning will be tried again", exc_info=True, extra={"job": job.id})
        outside = isinstance(error, UnavailableError | AccountError | OverBudgetError)
        own_fault = isinstance(error, UnusableAnswerError) or not (outside or is_outage(error))
        backoff = min(3 ** min(job.failures if own_fault else job.setbacks, 7), MAX_WAIT_SECONDS)
        await claim.release(getattr(error, "retry_after", None) or backoff, own_fault=own_fault)
    else:
        await claim.finish()


async def _learn_what_fits(services: Services, learner: Learner, stretch: Sequence[Memory]) -> bool:
    """False if some of the stretch is still waiting."""
    audience = stretch[0].audience
    speaker = next((e.owner for e in reversed(stretch) if e.kind in SENT), audience)
    payer = Payer(speaker, owner=await services.access.role(speaker) is Role.OWNER)
    # A room's learning knows nothing that was set in private, not even a time zone.
    accounts = (await services.people.get(speaker)).accounts if speaker == audience else [audience]
    traits = await services.facts.traits(accounts)
    zone = zone_of(fact for fact in traits if fact.owner == speaker or speaker == audience)
    size = len(stretch)
    ask = services.models.asker("learning", payer)
    while True:
        try:
            learnt = await learner.learn(stretch[:size], ask, zone or services.settings.time_zone)
        except PromptTooLongError:
            size //= 2
            if not size:
                raise
        except RejectedError:
            await _check_it_answers(ask)
            raise
        else:
            return learnt and size == len(stretch)


async def _check_it_answers(ask: Ask) -> None:
    """A model that refuses a greeting too is set up wrongly, and the stretch is not at fault."""
    try:
        await ask(*GREETING)
    except RejectedError as refusal:
        raise UnavailableError(str(refusal)) from None
