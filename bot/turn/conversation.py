"""Answering a message job: take in what was said, run the graph, and send the reply."""

import asyncio
import logging

from adapters.outgoing import Reply
from bot.caller import Caller
from bot.models.failures import ModelError
from bot.monitoring.metrics import ERRORS
from bot.queue.claims import Claim
from bot.queue.courier import Courier
from bot.threads import config_for
from bot.turn.earlier import earlier_reply
from bot.turn.graph import BEGIN
from bot.turn.piling import piled_up
from bot.turn.said import Said, gather_said
from bot.turn.state import Turn

log = logging.getLogger(__name__)


async def converse(caller: Caller, claim: Claim, courier: Courier) -> None:
    services, awaited = caller.services, caller.event.awaits_reply
    turn = Turn(caller, claim, Said(), courier, chores=[services.usage.flush])
    config = config_for(caller.place.thread, held_back=turn.chores)
    async with courier.busy(typing=awaited):
        earlier = turn.reply = await earlier_reply(caller, claim)
        try:
            if earlier or await _take_in(turn):
                await services.graph.ainvoke(BEGIN, config, context=turn, durability="exit")
        except ModelError as failure:
            turn.reply = caller.reply(failure.notice)
    if turn.storing:
        await turn.storing
    chores = asyncio.shield(_do_chores(turn))
    try:
        if awaited:
            await courier.send(turn.reply, resume=earlier is not None)
            if not chores.done():  # Or a crash while the job waits for them would repeat the reply.
                await courier.note_all_sent()
    finally:
        await chores


async def _do_chores(turn: Turn) -> None:
    """Each waits out an outage. Any other fault is only logged, as a retry would send again."""
    chores = [chore() for chore in turn.chores]
    turn.chores.clear()  # They refer to the turn: see garbage.py.
    for fault in filter(None, await asyncio.gather(*chores, return_exceptions=True)):
        ERRORS.labels("job").inc()
        log.error("A turn's chore failed", exc_info=fault, extra={"job": turn.claim.job.id})


async def _take_in(turn: Turn) -> bool:
    """Read the turn's messages into it. False if that leaves nothing for the graph to do."""
    caller, claim, services = turn.caller, turn.claim, turn.caller.services
    messages = await piled_up(caller, claim)
    claim.covers = [each.event.id for each, _ in messages]
    forgotten, _ = await asyncio.gather(
        services.memories.forgotten(claim.covers), _check_budget(caller)
    )
    messages = [(each, message) for each, message in messages if each.event.id not in forgotten]
    if not messages or not await _is_still_wanted(caller):
        return False
    turn.caller, turn.said = messages[-1][0], await gather_said(messages)
    said = turn.said
    turn.footnotes = [caller.texts(problem.key, **problem.values) for problem in said.problems]
    if said.unshown and not caller.task.incognito:
        await services.memories.add(said.unshown)  # First, so that this very turn can search it.
    if said.problems and not (said.pictures or any(part.origin for part in said.shown)):
        turn.reply = Reply("\n".join(turn.footnotes))  # The words were about a file it cannot read.
    elif not (said.shown or said.pictures or said.quotes):
        turn.reply = caller.reply("chat.empty")
        return False
    return True


async def _check_budget(caller: Caller) -> None:
    if caller.event.awaits_reply:
        await caller.services.usage.check(caller.payer)


async def _is_still_wanted(caller: Caller) -> bool:
    """`/listen off` may have been ahead of an overheard message in the lane."""
    rooms = caller.services.rooms
    return caller.event.awaits_reply or await rooms.was_listening(caller.event)
