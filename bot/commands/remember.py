"""/remember: a fact in the person's own words, stored at once for the place where it is said."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from adapters.outgoing import Reply
from bot.caller import Caller, RefusalError
from memory.facts import MAX_FACT_CHARACTERS, TOLD_IMPORTANCE
from memory.records import Kind, Memory, item_id


async def remember(caller: Caller, text: str) -> Reply:
    services, person = caller.services, caller.person
    is_correcting = person.correcting_until and person.correcting_until > datetime.now(UTC)
    wrong = await services.memories.load(filter(None, [person.correcting] if is_correcting else []))
    wrong = [fact for fact in wrong if caller.scope.admits(fact)]
    if not wrong:
        await keep_fact(caller, text)
        return caller.reply("remember.stored" if caller.place.private else "remember.stored_here")
    # It takes the wrong one's place, also in the room where that was said.
    kept = wrong[0].model_dump(
        include={"owner", "audience", "speaker", "thread", "place", "pinned"}
    )
    await services.facts.close(wrong, caller.event.sent_at)
    await services.facts.add([told_fact(caller, text, **kept)])
    await services.people.change(person.id, correcting=None)
    return caller.reply("remember.corrected")


async def keep_fact(caller: Caller, text: str, sources: Sequence[Memory] = ()) -> list[Memory]:
    fact = told_fact(caller, text, cites=[source.id for source in sources])
    return await caller.services.facts.add([fact])


def told_fact(caller: Caller, text: str, occasion: str = "", **fields: Any) -> Memory:
    """Its key is the same on a retry, so that it is stored once for each `occasion`."""
    if caller.task.incognito:
        raise RefusalError("refusals.incognito")
    if not 0 < len(text.strip()) <= MAX_FACT_CHARACTERS:
        raise RefusalError("remember.too_long", limit=MAX_FACT_CHARACTERS)
    source = fields.get("source", "told")
    key = f"{source}:{caller.event.id}:{item_id((), text + occasion)[:6]}"
    usual = {"source": source, "category": "profile", "importance": TOLD_IMPORTANCE}
    return caller.memory(Kind.FACT, key, text.strip(), **usual | fields)
