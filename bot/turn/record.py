"""The last step of a turn: store what was said and answered, before anything is sent."""

import asyncio
from collections.abc import Sequence

from langgraph.runtime import Runtime

from adapters.outgoing import Reply
from bot.metrics import STAGE_SECONDS
from bot.queue.jobs import ClaimLostError
from bot.queue.tasks import Answer
from bot.texts import pattern
from bot.turn.state import State, Turn
from memory.episodes import in_parts, wholes
from memory.records import Kind, Memory

_REPLY_OFFSET = 500  # After the message and its attachments, and before the next message.
_ASKS_TO_FORGET = pattern("language.asks_to_forget")
_CLAIMS_FORGOTTEN = pattern("language.claims_forgotten")


def reply_id(job: str) -> str:
    return f"reply:{job}"


async def record(state: State, runtime: Runtime[Turn]) -> State:
    turn = runtime.context
    turn.courier.stop_signs()
    window = [id_ for message in state["material"].window for id_ in message.ids]
    if earlier := turn.claim.job.answer:
        added = [*earlier.said, *earlier.reply]
        turn.stored_messages = len(earlier.covers) + 1
    else:
        with STAGE_SECONDS.labels("record").time():
            await turn.claim.confirm()
            # Cut off halfway, it would leave a reply that no claim stands behind.
            added = await asyncio.shield(_store(state, turn))
    turn.recorded = not turn.caller.task.incognito
    return {"window": list(dict.fromkeys([*window, *added]))}


async def _store(state: State, turn: Turn) -> list[str]:
    caller, claim, services = turn.caller, turn.claim, turn.caller.services
    said = sorted([*turn.said.shown, *turn.described], key=lambda part: part.order)
    reply = _reply_parts(state, turn, said) if state["exchange"] else []
    lines = [*said, *reply]
    if not lines:
        return []
    if caller.task.incognito:
        await services.incognito.append(caller.person.id, lines)
        if not (await services.people.get(caller.person.id)).incognito:  # They left meanwhile.
            await services.incognito.take_back(lines)
        intact = not await services.memories.forgotten(
            id_ for line in lines for id_ in line.grounds
        )
    else:
        intact = len(await services.memories.add(lines, state["vectors"])) == len(lines)
    answer = Answer(covers=list(claim.covers), said=_ids(said), reply=_ids(reply))
    try:
        if not intact:  # Something in the prompt was forgotten meanwhile, so start again.
            await claim.release()
            raise ClaimLostError
        progress = {"answer": answer.model_dump(), "parts_sent": 0} if reply else {}
        await claim.save(**progress)
    except ClaimLostError:
        await services.memories.remove(reply)
        if caller.task.incognito:
            await services.incognito.take_back(lines)
        raise
    turn.stored_messages = len(wholes(lines))
    return _ids(lines)


def _reply_parts(state: State, turn: Turn, said: Sequence[Memory]) -> list[Memory]:
    caller, prompt, job = turn.caller, state["prompt"], turn.claim.job
    text, turn.recalled = state["exchange"][-1].text, prompt.recalled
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
        cites=_ids(said),
        saw=_ids(prompt.saw),
        recalled=list(dict.fromkeys(_ids([*prompt.standing, *prompt.recalled, *turn.looked_up]))),
        concerns=[] if caller.place.private else [caller.person.id, *turn.said.quoted_ids],
        unlearnt=True,
    )
    return in_parts(reply)


def _ids(memories: Sequence[Memory]) -> list[str]:
    return [memory.id for memory in memories]
