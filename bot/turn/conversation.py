"""Answering a message job: gather what piled up behind it, run the graph, and send the reply."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from langchain_core.runnables import RunnableConfig

from adapters.incoming import Message
from adapters.outgoing import Reply
from bot.caller import Caller
from bot.models.failures import ModelError
from bot.queue.courier import Courier
from bot.queue.jobs import Claim
from bot.queue.tasks import Handle, Job
from bot.turn.record import reply_id
from bot.turn.said import MAX_ATTACHMENTS, Said, gather_said
from bot.turn.state import Turn
from memory.checkpoints import COMMIT
from memory.database import through_outages

MAX_TURN_CHARACTERS = 32_000
FRAGMENT_WAIT_SECONDS = 0.7
"""For the rest of an album or a split paste. An ordinary message never waits."""

Messages = list[tuple[Caller, Message]]


async def converse(caller: Caller, claim: Claim, courier: Courier) -> None:
    awaited = caller.event.awaits_reply
    turn = Turn(caller, claim, Said(), courier)
    async with courier.busy(typing=awaited):
        earlier = turn.reply = await _earlier_reply(caller, claim)
        try:
            if earlier or await _take_in(turn):
                await _run_graph(turn)
        except ModelError as failure:
            turn.reply = caller.reply(failure.notice)
    # Before the send, as a crash between sending and finishing the job repeats the reply.
    await _commit(turn)
    if awaited:
        await courier.send(turn.reply, resume=earlier is not None)


@through_outages
async def _commit(turn: Turn) -> None:
    """The checkpoint and the bookkeeping, side by side."""
    services, answer = turn.caller.services, turn.reply.text if turn.reply else ""
    if turn.recorded and turn.write_checkpoint:
        await turn.claim.confirm()
        await asyncio.gather(
            turn.write_checkpoint(),
            services.jobs.schedule_learning(turn.caller.place.thread, turn.stored_messages),
            services.facts.note_use(turn.recalled, answer, datetime.now(UTC)),
        )


async def _earlier_reply(caller: Caller, claim: Claim) -> Reply | None:
    """The reply that an earlier attempt stored, if it is still whole."""
    services, job = caller.services, claim.job
    if job.held_until is None:
        return None
    if caller.task.incognito:
        lines = await services.incognito.read(caller.person.id, caller.place.thread)
        written = [line for line in lines if line.message == reply_id(job.id)]
    else:
        written = await services.memories.find({"value.message": reply_id(job.id)})
    by_id = {part.id: part for part in written}
    if job.answer and by_id.keys() >= set(job.answer.reply):
        return Reply("".join(by_id[id_].text for id_ in job.answer.reply), markdown=True)
    job.answer = None
    if written:  # Stored, but the attempt died before it said so.
        await claim.confirm()  # Unless this worker is the late one, and the reply its successor's.
        await services.memories.remove(written)
    return None


async def _take_in(turn: Turn) -> bool:
    """Read the turn's messages into it. False if that leaves nothing for the graph to do."""
    caller, claim, services = turn.caller, turn.claim, turn.caller.services
    messages = await _together(caller, claim)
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


async def _run_graph(turn: Turn) -> None:
    def keep(write: Callable[[], Awaitable[object]]) -> None:
        turn.write_checkpoint = write

    config: RunnableConfig = {"configurable": {"thread_id": turn.caller.place.thread, COMMIT: keep}}
    await turn.caller.services.graph.ainvoke({}, config, context=turn, durability="exit")


async def _check_budget(caller: Caller) -> None:
    if caller.event.awaits_reply:
        await caller.services.usage.check(caller.payer)


async def _is_still_wanted(caller: Caller) -> bool:
    """`/listen off` may have been ahead of an overheard message in the lane."""
    rooms = caller.services.rooms
    return caller.event.awaits_reply or await rooms.was_listening(caller.event)


async def _together(caller: Caller, claim: Claim) -> Messages:
    """This message and those that the same person sent right behind it."""
    jobs = [claim.job, *claim.followers]
    while True:
        messages = _one_turn(caller, jobs)
        last, message = messages[-1]
        wait = FRAGMENT_WAIT_SECONDS - (time.time() - last.order / 1e9)
        if not message.fragment or wait <= 0:
            return messages
        await asyncio.sleep(min(wait, FRAGMENT_WAIT_SECONDS))
        lane = await caller.services.jobs.in_lane(claim.job.lane)
        jobs = [claim.job, *(job for job in lane if job.order > claim.job.order)]
        if len(_one_turn(caller, jobs)) == len(messages):
            return messages


def _one_turn(first: Caller, jobs: Sequence[Job]) -> Messages:
    messages: Messages = []
    characters = attachments = 0
    for job in jobs:
        task = job.task
        if not isinstance(task, Handle) or not isinstance(message := task.event.content, Message):
            break
        characters += len(message.text)
        attachments += len(message.attachments)
        fits = characters <= MAX_TURN_CHARACTERS and attachments <= MAX_ATTACHMENTS
        if messages and not (fits and _can_share_a_reply(first.task, task)):
            break
        messages.append((replace(first, task=task, order=job.order), message))
    return messages


def _can_share_a_reply(*tasks: Handle) -> bool:
    """One person's alone, since the tools of a turn act for one person."""
    manners = {(t.event.sender.id, t.event.awaits_reply, t.incognito) for t in tasks}
    return len(manners) == 1 and not any(getattr(t.event.content, "awaited", 0) for t in tasks)
