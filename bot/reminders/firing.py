"""A reminder's job. Occasions missed while the bot was down become one late reminder."""

from datetime import UTC, datetime, timedelta

from adapters.outgoing import Reply
from bot.people.access import Role
from bot.queue.tasks import Remind
from bot.services import Services
from bot.texts import Texts

_LATE = timedelta(minutes=5)


async def fire(services: Services, task: Remind, texts: Texts) -> Reply | None:
    now = datetime.now(UTC)
    facts = await services.memories.load([task.reminder])
    reminder = await services.reminders.get(task.reminder)
    if reminder and reminder.due == task.due:
        repeats = facts and reminder.schedule.rule
        following = reminder.schedule.next_after(max(now, task.due)) if repeats else None
        if following:
            await services.reminders.move_on(reminder, following)
        else:
            await services.facts.close(facts, now)
            await services.reminders.remove([reminder.id])
    if not facts or await services.access.role(facts[0].owner, [facts[0].audience]) is Role.DENIED:
        return None
    key = "reminders.fired" if task.address.private else "reminders.fired_in_room"
    text = texts(key, text=facts[0].text, name=facts[0].speaker)
    return Reply(f"{text}\n{texts('reminders.late')}" if now - task.due > _LATE else text)
