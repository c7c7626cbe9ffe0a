"""Carrying out one claimed job, so that it ends in a reply or, after some retries, an apology."""

import logging
from contextlib import suppress
from dataclasses import replace

from adapters.errors import (
    FileTooLargeError,
    MisconfiguredError,
    PlatformError,
    PlatformUnavailableError,
    PrivateChatClosedError,
    UndeliverableError,
)
from adapters.incoming import Address, Command, Deletion, Edit, Message, Press
from adapters.outgoing import Reply
from bot.caller import Caller, RefusalError
from bot.commands.running import run_command
from bot.models.failures import ModelError
from bot.monitoring.logs import describe
from bot.monitoring.metrics import ERRORS
from bot.queue.claims import Claim, ClaimLostError
from bot.queue.courier import Courier
from bot.queue.tasks import Handle, Learn, Notify, Remind, Unreadable
from bot.services import Services
from bot.texts import Texts
from bot.turn.conversation import converse
from bot.turn.earlier import discard_reply, erase_leftovers
from bot.upkeep import learning, revisions
from bot.upkeep.reminding import fire
from memory.database import is_outage

MAX_FAILURES = 5
MAX_CRASHES = 25  # High, since a run of crashes strikes every job in hand, whichever caused it.
SETBACKS_BEFORE_APOLOGY = 5
MAX_SETBACKS = 720  # A day of tries, two minutes apart.

log = logging.getLogger(__name__)


async def perform(services: Services, claim: Claim) -> None:
    task = claim.job.task
    if isinstance(task, Learn):
        await learning.learn(services, claim, task.thread)
        return
    try:
        is_hopeless = claim.job.failures >= MAX_FAILURES or claim.job.attempts >= MAX_CRASHES
        if isinstance(task, Unreadable) or is_hopeless:
            log.error("A job is given up", extra={"job": claim.job.id, "kind": task.type})
            await _apologise(services, claim)
        else:
            await _reply(services, claim, task)
            await claim.finish()
    except ClaimLostError:
        raise
    except UndeliverableError as error:
        ERRORS.labels("platform").inc()
        log.warning("A reply cannot be delivered", extra={"cause": describe(error)})
        await claim.finish(failed=True)
    except (PlatformUnavailableError, MisconfiguredError) as error:
        await _try_later(services, claim, error)
    except Exception as error:
        outage = is_outage(error)
        ERRORS.labels("database" if outage else "job").inc()
        log.error("A job failed", exc_info=True, extra={"job": claim.job.id})
        if outage or claim.job.failures <= MAX_FAILURES:
            await claim.release(0.5, own_fault=not outage)
        else:
            await claim.finish(failed=True)


def _courier(services: Services, claim: Claim, address: Address) -> Courier:
    address = address.model_copy(update={"occasion": claim.job.id})
    return Courier(claim, services.platforms[address.platform].outlet(address))


async def _reply(services: Services, claim: Claim, task: Handle | Notify | Remind) -> None:
    courier = _courier(services, claim, task.address)
    if claim.job.attempts:
        await erase_leftovers(services, claim, task.address.user)
    match task:
        case Notify(key=key):
            texts = await _texts(services, task.address, task.language)
            await courier.send(Reply(texts(key, **task.values)) if key else None)
        case Remind():
            await courier.send(await fire(services, task, await _texts(services, task.address)))
        case Handle():
            caller = await Caller.of(services, task, claim.job.order)
            await _note_language(caller)
            try:
                await _handle(caller, claim, courier)
            except PrivateChatClosedError:
                await courier.send(caller.reply("failures.private_chat_closed"))
            except FileTooLargeError:
                await courier.send(caller.reply("failures.cannot_send_file"))


async def _handle(caller: Caller, claim: Claim, courier: Courier) -> None:
    match content := caller.event.content:
        case Message():
            await converse(caller, claim, courier)
        case Command() | Press():
            async with courier.busy():
                try:
                    reply = await run_command(caller, content)
                except RefusalError as refusal:
                    reply = caller.reply(refusal.key, **refusal.values)
                    reply = replace(reply, private=isinstance(content, Press))
                except ModelError as failure:
                    reply = caller.reply(failure.notice)
            await courier.send(reply)
        case Edit():
            await revisions.replace_message(caller, content)
        case Deletion():
            await revisions.erase_messages(caller.services, caller.event.id, content.messages)


async def _note_language(caller: Caller) -> None:
    """Reminders, and Discord's messages, come without the client's language."""
    person, event = caller.person, caller.event
    guess = person.guess_language(event.sender, event.typed)
    if guess != person.guessed_language and not event.sender.anonymous:
        await caller.services.people.change(person.id, guessed_language=guess)


async def _texts(services: Services, address: Address, given: str | None = None) -> Texts:
    person = await services.people.get(address.user)
    language = given or person.language or person.guessed_language
    return Texts(language or services.settings.default_language)


async def _apologise(services: Services, claim: Claim) -> None:
    task = claim.job.task
    if claim.job.answer is None:  # An attempt may have stored a reply, and died before it said so.
        await discard_reply(services.memories, claim)
    if task.address and (not isinstance(task, Handle) or task.event.awaits_reply):
        texts = Texts(services.settings.default_language)
        with suppress(Exception):  # The person's record may be the very thing that is broken.
            if isinstance(task, Handle):
                texts = (await Caller.of(services, task, 0)).texts
            else:
                texts = await _texts(services, task.address)
        await _courier(services, claim, task.address).send(Reply(texts("failures.general")))
    await claim.finish(failed=True)


async def _try_later(services: Services, claim: Claim, error: Exception) -> None:
    ERRORS.labels("platform").inc()
    log.warning("A reply has to wait", extra={"cause": describe(error)})
    setbacks = claim.job.setbacks
    asked_wait = getattr(error, "retry_after", None)
    if setbacks >= MAX_SETBACKS:
        await claim.finish(failed=True)
        return
    if setbacks >= SETBACKS_BEFORE_APOLOGY and not asked_wait:
        # If an apology gets through, the platform is up and it is this reply that it will not take.
        with suppress(PlatformError):
            await _apologise(services, claim)
            return
    await claim.release(asked_wait or min(2**setbacks / 2, 120))
