"""Following the platform: an edited message replaces its episode, and a deleted one is erased."""

import re
from collections.abc import Sequence

from adapters.incoming import Edit
from bot import threads
from bot.caller import Caller
from bot.services import Services
from memory.episodes import in_parts
from memory.erasure import Erasure
from memory.facts import MAX_FACT_CHARACTERS
from memory.records import Kind, Memory, ids_of, item_id


async def erase_messages(services: Services, request: str, messages: Sequence[str]) -> None:
    await services.incognito.close_those_with(messages=messages)
    await services.eraser.erase(Erasure(request, {"value.message": {"$in": messages}}))


async def replace_message(caller: Caller, edit: Edit) -> None:
    services = caller.services
    if caller.task.incognito:  # Nothing that is written while incognito reaches the Store.
        await services.incognito.edit(caller.person.id, edit.message, edit.text)
        return
    own = {"value.message": edit.message, "owner": caller.person.id}
    if not (stored := await services.memories.find(own)):
        return
    key = f"{edit.message}@{item_id((), caller.event.id)}"
    # An attachment's key goes on after a slash, and an edit changes only the text beside it.
    old = [m for m in stored if not m.key.startswith((key, f"{edit.message}/"))]
    old.sort(key=lambda part: part.part)
    if "".join(part.text for part in old) == edit.text:
        return
    new = await _store_anew(caller, edit, key, (old or stored)[0], is_caption=not old)
    old_ids, new_ids = ids_of(old), ids_of(new)
    await services.memories.relink(old_ids, new_ids)
    await threads.swap(services.graph, stored[0].thread, old_ids, new_ids)
    outdated = {"_id": {"$in": [id_ for id_ in old_ids if id_ not in new_ids]}}
    await services.eraser.erase(Erasure(caller.event.id, outdated, replacement=edit.text))
    await services.jobs.schedule_learning(stored[0].thread, len(new))


async def _store_anew(
    caller: Caller, edit: Edit, key: str, earlier: Memory, *, is_caption: bool
) -> list[Memory]:
    services, text = caller.services, edit.text.strip()
    earlier = earlier.changed(key=key, cause=caller.event.id)
    if earlier.kind is Kind.FACT:  # It came from /remember.
        text = re.sub(r"^/\S+\s*", "", text)[:MAX_FACT_CHARACTERS]
        return await services.facts.add([earlier.changed(text=text)] if text else [])
    fresh = {"kind": caller.own_kind, "origin": ""} if is_caption else {}
    episode = earlier.changed(text=edit.text, part=0, unlearnt=True, **fresh)
    return await services.memories.add(in_parts(episode) if text else [])
