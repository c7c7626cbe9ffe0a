"""/export and /import."""

import asyncio
from collections.abc import AsyncIterator

from adapters.incoming import Command
from adapters.outgoing import Reply
from bot.attachments.reading import MAX_FILE_MEGABYTES, download
from bot.caller import Caller, RefusalError
from bot.texts import supported
from bot.transfer import archive
from bot.transfer.entries import write_entry
from bot.transfer.importing import store_entries
from bot.transfer.parsing import Parsed, parse, parse_file
from bot.upkeep import learning


async def export(caller: Caller, _: str) -> Reply:
    services, person = caller.services, caller.person
    await learning.catch_up(services, person.accounts)
    schedules = {r.id: r.schedule for r in await services.reminders.of(person.accounts)}
    count = 0

    async def pages() -> AsyncIterator[list[bytes]]:
        nonlocal count
        async for page in services.memories.pages({"shelves": {"$in": person.accounts}}):
            own = list(filter(caller.own_scope.admits, page))
            count += len(own)
            yield [write_entry(memory, schedules.get(memory.id)) for memory in own]

    settings = {"language": person.language, "incognito": person.incognito}
    file = await archive.pack(person.accounts, settings, pages())
    return Reply(caller.texts("transfer.exported", count=count), file=file)


async def import_(caller: Caller, pasted: str) -> Reply:
    if caller.task.incognito:
        raise RefusalError("refusals.incognito")
    parsed = await _given(caller, pasted)
    if not parsed.entries:
        raise RefusalError("transfer.how")
    added = await store_entries(caller, parsed.entries)
    if (language := supported(parsed.language)) and not caller.person.language:
        await caller.services.people.change(caller.person.id, language=language)
    return caller.reply("transfer.imported", added=added, known=len(parsed.entries) - added)


async def _given(caller: Caller, pasted: str) -> Parsed:
    content, now = caller.event.content, caller.event.sent_at
    if not isinstance(content, Command) or not content.attachments:
        return await asyncio.to_thread(parse, pasted, now)
    file = content.attachments[0]
    saved = await download(caller, file, MAX_FILE_MEGABYTES)
    return await asyncio.to_thread(parse_file, saved, file.name, now)
