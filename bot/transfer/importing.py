"""Storing what /import has read, apart from what the person has already."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime

from bot.caller import Caller
from bot.transfer.entries import Entry, Packed, unpack_entry
from bot.upkeep.reminding import MAX_REMINDERS, keep_reminder
from memory.facts import fingerprint
from memory.memories import PAGE
from memory.records import Kind, Memory, item_id


async def store_entries(caller: Caller, entries: Sequence[Packed]) -> int:
    """Everything goes to the person's private audience: a file cannot put words in a room."""
    services = caller.services
    known: dict[int, tuple[str, ...]] = {}
    async for stored in services.memories.pages({"shelves": {"$in": caller.person.accounts}}):
        for each in stored:
            identity = _identity(each)
            known[identity] = (*known.get(identity, ()), each.id)
    fresh, ids = await asyncio.to_thread(_renumber, caller, entries, known)
    room = MAX_REMINDERS - len(await services.reminders.of(caller.person.accounts))
    for start in range(0, len(fresh), PAGE):
        page = {n: unpack_entry(entries[n]) for n in fresh[start : start + PAGE]}
        memories = [_memory(caller, number, entry, ids) for number, entry in page.items()]
        await services.memories.add(memories)
        for entry, memory in zip(page.values(), memories, strict=True):
            schedule = entry.schedule
            due = schedule and schedule.next_after(datetime.now(UTC))
            if schedule and due and (room := room - 1) >= 0:
                await keep_reminder(caller, memory, schedule, due)
    return len(fresh)


def _is_standing(memory: Memory | Entry) -> bool:
    return memory.kind is Kind.FACT and not memory.until and memory.source != "reminder"


def _identity(memory: Memory | Entry) -> int:
    """A standing fact is the same whenever it was said; a message is not."""
    when = None if _is_standing(memory) else (int(memory.at.timestamp()), memory.part)
    return hash((memory.kind, fingerprint(memory.text), when))


def _key(caller: Caller, name: object) -> str:
    """New ones, since the old may be under tombstones."""
    return f"import:{item_id((caller.event.id,), str(name))}"


def _renumber(
    caller: Caller, entries: Sequence[Packed], known: dict[int, tuple[str, ...]]
) -> tuple[list[int], dict[str, str]]:
    """The positions of the entries that are new, and the id that each exported id has now."""
    user = caller.person.id
    fresh, ids = [], {}
    for number, entry in enumerate(map(unpack_entry, entries)):
        identity = _identity(entry)
        if not (twins := known.pop(identity, ())):
            twins = (item_id((user, "memories", user), _key(caller, number)),)
            fresh.append(number)
        ids[entry.id] = twins[-1]
        # The same message can be sent twice in one second, so each stored one stands for one.
        if left := twins if _is_standing(entry) else twins[:-1]:
            known[identity] = left
    return fresh, ids


def _memory(caller: Caller, number: int, entry: Entry, ids: dict[str, str]) -> Memory:
    user = caller.person.id
    placed = {
        "owner": user,
        "audience": user,
        "key": _key(caller, number),
        "thread": f"{user}:imported",
        # Before the import itself, so that a later /forget all covers it whatever its date.
        "order": min(int(entry.at.timestamp()) * 10**9, caller.order - 10**9) + number,
        "message": entry.message and _key(caller, entry.message),
        "cause": caller.event.id,
        "cites": [ids[id_] for id_ in entry.cites if id_ in ids],
        "fingerprint": fingerprint(entry.text) if _is_standing(entry) else None,
    }
    return Memory(**{"speaker": caller.event.sender.name} | entry.content | placed)
