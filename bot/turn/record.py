"""The last step of a turn: store what was said and answered, before anything is sent."""

import asyncio
from collections.abc import Sequence
from functools import partial

from langgraph.runtime import Runtime

from adapters.outgoing import Reply
from bot.caller import Caller
from bot.monitoring.metrics import STAGE_SECONDS
from bot.queue.claims import ClaimLostError
from bot.queue.tasks import Answer
from bot.texts import pattern
from bot.turn.state import State, Turn
from memory.checkpoints import Step
from memory.database import through_outages
from memory.episodes import in_parts, wholes
from memory.records import Kind, Memory, grounds_of, ids_of

_REPLY_OFFSET = 500  # After the message and its attachments, and before the next message.
_ASKS_TO_FORGET = pattern("language.asks_to_forget")
_CLAIMS_FORGOTTEN = pattern("language.claims_forgotten")


def reply_id(job: str) -> str:
    return f"reply:{job}"


async def record(state: State, runtime: Runtime[Turn]) -> State:
    """It returns while the lines are still being stored, so the graph ends meanwhile."""
    turn = runtime.context
    turn.courier.stop_signs()
    if earlier := turn.claim.job.answer:
        added, messages = [*earlier.said, *earlier.reply], len(earlier.covers) + 1
    else:
        said = sorted([*turn.said.shown, *turn.described], key=lambda part: part.order)
        reply = _reply_parts(state, turn, said) if state["exchange"] else []
        messages = len(wholes([*said, *reply]))
        if added := ids_of([*said, *reply]):
            await turn.claim.confirm()
            # Cut off halfway, it would leave a reply that no claim stands behind.
            turn.storing = asyncio.shield(_store_under_claim(state, turn, said, reply))
    if turn.caller.task.incognito:
        return {}
    if added:
        jobs, thread = turn.caller.services.jobs, turn.caller.place.thread
        turn.chores.append(partial(jobs.schedule_learning, thread, messages))
    window = [id_ for message in state["material"].window for id_ in message.ids]
    return {"window": list(dict.fromkeys([*window, *added]))}


async def _store_under_claim(
    state: State, turn: Turn, said: list[Memory], reply: list[Memory]
) -> None:
    caller, claim, lines = turn.caller, turn.claim, [*said, *reply]
    answer = Answer(covers=list(claim.covers), said=ids_of(said), reply=ids_of(reply))
    save_answer = (
        partial(claim.save, answer=answer.model_dump(), parts_sent=0) if reply else claim.save
    )
    try:
        with STAGE_SECONDS.labels("record").time():
            if caller.task.incognito:
                is_intact = await _to_incognito(caller, lines, save_answer)
            else:
                is_intact = await _to_store(state, turn, lines, save_answer)
    except ClaimLostError:
        await _take_back(caller, said, reply)
        raise
    if not is_intact:  # Something in the prompt was forgotten meanwhile, so start again.
        await _take_back(caller, said, reply)
        await claim.release()
        raise ClaimLostError


async def _to_store(state: State, turn: Turn, lines: Sequence[Memory], save_answer: Step) -> bool:
    services = turn.caller.services

    async def put_and_check() -> set[str]:
        await services.memories.put(lines, state["vectors"])
        return await through_outages(services.memories.forgotten)(grounds_of(lines))

    # Side by side: should the process die here, the next attempt checks them before it sends.
    storing = asyncio.create_task(put_and_check())
    try:
        await save_answer()
    finally:
        forgotten = await storing
    await turn.claim.confirm()  # If that took long, another worker has written its own reply.
    if forgotten:
        return False
    turn.chores.append(partial(services.memories.announce, lines))
    if exchange := state["exchange"]:
        turn.chores.append(
            partial(services.facts.note_use, state["prompt"].recalled, exchange[-1].text)
        )
    return True


async def _take_back(caller: Caller, said: Sequence[Memory], reply: Sequence[Memory]) -> None:
    if caller.task.incognito:
        await caller.services.incognito.take_back([*said, *reply])
    else:
        await caller.services.memories.remove(reply)
        await caller.services.memories.settle(said)


async def _to_incognito(caller: Caller, lines: Sequence[Memory], save_answer: Step) -> bool:
    """In the temporary window of someone who is incognito."""
    services = caller.services
    await services.incognito.append(caller.person.id, lines)
    if not (await services.people.get(caller.person.id)).incognito:  # They left meanwhile.
        await services.incognito.take_back(lines)
    if await services.memories.forgotten(grounds_of(lines)):
        return False
    await save_answer()
    return True


def _reply_parts(state: State, turn: Turn, said: Sequence[Memory]) -> list[Memory]:
    caller, prompt, job = turn.caller, state["prompt"], turn.claim.job
    text = state["exchange"][-1].text
    asked = " ".join(part.text for part in turn.said.own_words)
    if _ASKS_TO_FORGET.search(asked) and _CLAIMS_FORGOTTEN.search(text):
        turn.footnotes.append(caller.texts("forget.nothing_deleted"))
    turn.reply = Reply("\n\n".join([text, *turn.footnotes]), markdown=True)
    reply = caller.memory(
        Kind.REPLY,
        f"{reply_id(job.id)}:{turn.claim.token}",
        turn.reply.text,
        owner=caller.place.audience,
        speaker="",
        order=caller.order + _REPLY_OFFSET,
        message=reply_id(job.id),
        cites=ids_of(said),
        saw=ids_of(prompt.saw),
        recalled=list(dict.fromkeys(ids_of([*prompt.standing, *prompt.recalled, *turn.looked_up]))),
        concerns=[] if caller.place.private else [caller.person.id, *turn.said.quoted_ids],
        unlearnt=True,
    )
    return in_parts(reply)
