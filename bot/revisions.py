"""Following the platform: an edited message replaces its episode, and a deleted one is erased."""

from adapters.incoming import Deletion, Edit
from bot.caller import Caller
from bot.turn import threads
from bot.turn.said import own_kind
from memory.episodes import in_parts
from memory.erasure import Order
from memory.records import item_id


async def erase_messages(caller: Caller, deletion: Deletion) -> None:
    services = caller.services
    await services.incognito.close_those_with(messages=deletion.messages)
    await services.eraser.erase(
        Order(caller.event.id, {"value.message": {"$in": deletion.messages}})
    )


async def replace_message(caller: Caller, edit: Edit) -> None:
    services = caller.services
    await services.incognito.close_those_with(messages=[edit.message])
    stored = await services.memories.find(
        {"value.message": edit.message, "owner": caller.person.id}
    )
    key = f"{edit.message}@{item_id((), caller.event.id)}"
    # An attachment's key goes on after a slash, and an edit changes only the text beside it.
    old = [m for m in stored if not m.key.startswith((key, f"{edit.message}/"))]
    old.sort(key=lambda part: part.part)
    if not stored or "".join(part.text for part in old) == edit.text:
        return
    if old:
        model = old[0].changed(key=key, text=edit.text, unlearnt=True)
    else:
        times = stored[0].model_dump(include={"at", "order"})
        model = caller.memory(
            own_kind(caller), key, edit.text, message=edit.message, unlearnt=True, **times
        )
    new = await services.memories.add(in_parts(model)) if edit.text.strip() else []
    old_ids, new_ids = [part.id for part in old], [part.id for part in new]
    await services.memories.relink_replies(old_ids, new_ids)
    await threads.swap(services.graph, model.thread, old_ids, new_ids)
    await services.eraser.erase(
        Order(caller.event.id, {"_id": {"$in": old_ids}}, replacement=edit.text)
    )
    await services.jobs.schedule_learning(model.thread, len(new))
