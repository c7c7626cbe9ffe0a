"""/remember: a fact in the person's own words, stored at once for the place where it is said."""

from datetime import UTC, datetime
from typing import Any

from adapters.outgoing import Reply
from bot.caller import Caller, RefusalError
from memory.facts import MAX_FACT_CHARACTERS, TOLD_IMPORTANCE
from memory.language.zones import zone_named
from memory.records import Kind, Memory, item_id


async def remember(caller: Caller, text: str) -> Reply:
    services, person = caller.services, caller.person
    wrong = await _being_corrected(caller)
    fields = _inherited_from(wrong[0], text) if wrong else {}
    fact = told_fact(caller, text, message=caller.event.id, **fields)
    await services.facts.close(wrong, caller.event.sent_at)
    await services.facts.add([fact])
    if wrong:
        await services.people.change(person.id, correcting=None)
        return caller.reply("remember.corrected")
    return caller.reply("remember.stored" if caller.place.private else "remember.stored_here")


async def _being_corrected(caller: Caller) -> list[Memory]:
    """The fact that they chose to correct in /memories, if it may be seen here."""
    id_, until = caller.person.correcting, caller.person.correcting_until
    if not (id_ and until and until > datetime.now(UTC)):
        return []
    return list(filter(caller.scope.admits, await caller.services.memories.load([id_])))


def _inherited_from(wrong: Memory, text: str) -> dict[str, Any]:
    """Never the audience: a correction is stored where it was typed."""
    zone = zone_named(text) if wrong.trait == "time_zone" else None
    trait = None if wrong.trait == "time_zone" and not zone else wrong.trait
    return {"pinned": wrong.pinned, "trait": trait, "value": zone}


def told_fact(caller: Caller, text: str, occasion: str = "", **fields: Any) -> Memory:
    """Its key is the same on a retry, so that it is stored once for each `occasion`."""
    if caller.task.incognito:
        raise RefusalError("refusals.incognito")
    if not 0 < len(text.strip()) <= MAX_FACT_CHARACTERS:
        raise RefusalError("remember.too_long", limit=MAX_FACT_CHARACTERS)
    source = fields.get("source", "told")
    key = f"{source}:{caller.event.id}:{item_id((), text + occasion)[:6]}"
    usual = {"source": source, "category": "profile", "importance": TOLD_IMPORTANCE}
    return caller.memory(Kind.FACT, key, text.strip(), cause=caller.event.id, **usual | fields)
