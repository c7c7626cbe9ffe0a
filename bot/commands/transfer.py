"""/export and /import."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

from adapters.incoming import Command
from adapters.outgoing import Reply
from bot.attachments.documents import UnreadableError, decode_text
from bot.attachments.reading import MAX_FILE_MEGABYTES, download, refusal_of
from bot.caller import Caller, RefusalError
from bot.commands.reminders import MAX_REMINDERS, keep_reminder
from bot.texts import supported
from bot.transfer import archive
from bot.transfer.archive import Entry
from bot.transfer.parsing import parse
from bot.upkeep import learning
from memory.facts import fingerprint
from memory.memories import PAGE
from memory.records import Kind, Memory, item_id


async def export(caller: Caller, _: str) -> Reply:
    services, person = caller.services, caller.person
    await learning.catch_up(services, person.accounts)
    schedules = {r.id: r.schedule for r in await services.reminders.of(person.accounts)}
    entries = [
        Entry.of(memory, schedules.get(memory.id)).model_dump_json(exclude_defaults=True).encode()
        async for page in services.memories.pages({"shelves": {"$in": person.accounts}})
        for memory in page
        if caller.own_scope.admits(memory)
    ]
    settings = {"language": person.language, "incognito": person.incognito}
    file = await asyncio.to_thread(archive.pack, person.accounts, settings, entries)
    return Reply(caller.texts("transfer.exported", count=len(entries)), file=file)


async def import_(caller: Caller, pasted: str) -> Reply:
    if caller.task.incognito:
        raise RefusalError("refusals.incognito")
    parsed = await asyncio.to_thread(parse, await _given_text(caller, pasted), caller.event.sent_at)
    if not parsed.entries:
        raise RefusalError("transfer.how")
    added = await _store(caller, parsed.entries)
    if (language := supported(parsed.language)) and not caller.person.language:
        await caller.services.people.change(caller.person.id, language=language)
    return caller.reply("transfer.imported", added=added, known=len(parsed.entries) - added)


async def _given_text(caller: Caller, pasted: str) -> str:
    content = caller.event.content
    if not isinstance(content, Command) or not content.attachments:
        return pasted
    file = content.attachments[0]
    saved = await download(caller, file, MAX_FILE_MEGABYTES)
    if file.name.lower().endswith(".zip"):
        saved = await asyncio.to_thread(archive.unzip, saved, file.name)
    try:
        return await asyncio.to_thread(decode_text, saved, len(saved))  # Its size was checked.
    except UnreadableError as error:
        raise refusal_of(error, file.name) from None


def _is_standing(memory: Memory | Entry) -> bool:
    return memory.kind is Kind.FACT and not memory.until and memory.source != "reminder"


def _identity(memory: Memory | Entry) -> int:
    """A standing fact is the same whenever it was said; a message is not."""
    when = None if _is_standing(memory) else (int(memory.at.timestamp()), memory.part)
    return hash((memory.kind, fingerprint(memory.text), when))


async def _store(caller: Caller, entries: Sequence[Entry]) -> int:
    """Everything goes to the person's private audience: a file cannot put words in a room."""
    services = caller.services
    known: defaultdict[int, list[str]] = defaultdict(list)
    async for stored in services.memories.pages({"shelves": {"$in": caller.person.accounts}}):
        for each in stored:
            known[_identity(each)].append(each.id)
    fresh, ids = await asyncio.to_thread(_renumber, caller, entries, known)
    room = MAX_REMINDERS - len(await services.reminders.of(caller.person.accounts))
    for start in range(0, len(fresh), PAGE):
        page = [(_memory(caller, n, entry, ids), entry) for n, entry in fresh[start : start + PAGE]]
        await services.memories.add([memory for memory, _ in page])
        for memory, entry in page:
            due = entry.schedule and entry.schedule.next_after(datetime.now(UTC))
            if entry.schedule and due and (room := room - 1) >= 0:
                await keep_reminder(caller, memory, entry.schedule, due)
    return len(fresh)


def _key(caller: Caller, name: object) -> str:
    """New ones, since the old may be under tombstones."""
    return f"import:{item_id((caller.event.id,), str(name))}"


def _renumber(
    caller: Caller, entries: Sequence[Entry], known: defaultdict[int, list[str]]
) -> tuple[list[tuple[int, Entry]], dict[str, str]]:
    """The entries that are new, and the id that each exported id has now."""
    user = caller.person.id
    fresh, ids = [], {}
    for number, entry in enumerate(entries):
        twins = known[_identity(entry)]
        if not twins:
            twins.append(item_id((user, "memories", user), _key(caller, number)))
            fresh.append((number, entry))
        # The same message can be sent twice in one second, so each stored one stands for one.
        ids[entry.id] = twins[-1] if _is_standing(entry) else twins.pop()
    return fresh, ids


def _memory(caller: Caller, number: int, entry: Entry, ids: dict[str, str]) -> Memory:
    user = caller.person.id
    fields = entry.model_dump(exclude={"id", "message", "cites", "schedule"}, exclude_defaults=True)
    placed = {
        "owner": user,
        "audience": user,
        "key": _key(caller, number),
        "thread": f"{user}:imported",
        # Before the import itself, so that a later /forget all covers it whatever its date.
        "order": min(int(entry.at.timestamp()) * 10**9, caller.order - 10**9) + number,
        "message": entry.message and _key(caller, entry.message),
        "cites": [ids[id_] for id_ in entry.cites if id_ in ids],
        "fingerprint": fingerprint(entry.text) if _is_standing(entry) else None,
    }
    return Memory(**{"speaker": caller.event.sender.name} | fields | placed)
