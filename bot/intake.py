"""The door: what adapters pass on is stored as jobs here, or turned away before any text is."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from adapters.incoming import (
    TERMINAL,
    Command,
    Content,
    Deletion,
    Edit,
    Incoming,
    Message,
    Migration,
    Press,
)
from bot.commands.table import Rule, command_for
from bot.people.access import CODE_LENGTH, Role
from bot.people.people import Person
from bot.queue.bookmarks import Bookmarks
from bot.queue.floods import Floodgate, Pace
from bot.queue.logins import reserve_login
from bot.queue.pieces import Pieces
from bot.queue.tasks import Handle, Job, Notify
from bot.services import Services
from bot.turn.piling import MAX_TURN_CHARACTERS
from memory.database import through_outages

_STEPS_TO_A_LANES_QUERY = 2  # Of the event loop: the lane's task, then its batch's.


@dataclass(frozen=True)
class _Arrival:
    event: Incoming
    role: Role
    person: Person


class Intake:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._bookmarks = Bookmarks(services.database)
        self._floodgate = Floodgate(services.settings.messages_per_minute)
        self._pieces = Pieces()

    @through_outages
    async def accept(self, events: Sequence[Incoming]) -> None:
        run: list[Incoming] = []
        for event in events:
            run.append(event)
            if _bears_on_later_events(event):
                await self._accept_run(run)
                run = []
        await self._accept_run(run)
        # So the lanes send their first query before the adapter acknowledges, which can wait.
        for _ in range(_STEPS_TO_A_LANES_QUERY):
            await asyncio.sleep(0)

    async def _accept_run(self, events: Sequence[Incoming]) -> None:
        """Events that can all be judged at once."""
        arrivals = await asyncio.gather(*map(self._identify, events))
        for event in events:
            self._pieces.note_album(event)
        jobs = [job for arrival in arrivals if (job := await self._job_for(arrival))]
        await self._services.jobs.add(jobs)
        # After the jobs, so that a redelivery cannot judge earlier messages by the later switch.
        for job in jobs:
            await self._switch_incognito(job)
        await self._bookmarks.move_past(jobs)

    async def _identify(self, event: Incoming) -> _Arrival:
        services = self._services
        event = await services.rooms.settled(event)
        role, person = await asyncio.gather(
            self._role(event.sender.id, event), services.people.get(event.sender.id)
        )
        return _Arrival(event, role, person)

    async def _role(self, user: str, event: Incoming) -> Role:
        place = event.place
        return await self._services.access.role(user, (place.audience, place.parent, place.server))

    async def _job_for(self, arrival: _Arrival) -> Job | None:
        event, content = arrival.event, arrival.event.content
        match content:
            case Migration():
                await self._services.rooms.note_migration(event.place.audience, content.former)
                return None
            case Edit() | Deletion():
                return await self._revision(arrival, content)
            case Message() if not self._pieces.is_addressed(event, content):
                return await self._overheard(arrival, content)
        if await self._claims_the_bot(event):
            return _notice(arrival, "access.claimed")
        if not arrival.role.is_served and not await self._is_about_their_own_data(arrival):
            first = await self._services.access.is_first_refusal(event.sender.id, event.id)
            return _notice(arrival, "access.refused" if first else None, id=event.sender.id)
        return await self._addressed(arrival)

    async def _addressed(self, arrival: _Arrival) -> Job | None:
        event, content = arrival.event, arrival.event.content
        rules = _rules_of(content)
        # Each has a minute's worth of its own, so that a flood never blocks /forget.
        stream = "privacy" if Rule.ALWAYS_OPEN in rules else "chat"
        counted = (content.album if isinstance(content, Message) else None) or event.id
        pace = self._floodgate.pace(f"{stream} {event.sender.id}", counted, event.sent_at)
        if pace is not Pace.FINE and event.address.platform != TERMINAL:
            return _notice(arrival, "limits.too_fast" if pace is Pace.JUST_TOO_FAST else None)
        if isinstance(content, Message):
            if len(content.text) > MAX_TURN_CHARACTERS:
                return _notice(arrival, "limits.too_long", limit=MAX_TURN_CHARACTERS)
            author = content.quote and content.quote.author
            stranger = author and not (await self._role(author, event)).is_served
            if stranger or not content.addressed:
                quote = None if stranger else content.quote
                content = content.model_copy(update={"addressed": True, "quote": quote})
                event = event.model_copy(update={"content": content})
        # Forgetting must not wait behind the very answer that it is to stop.
        ahead = isinstance(content, Press) or Rule.JUMPS_THE_QUEUE in rules
        return _handling(
            arrival, event, f"ahead/{event.sender.id}" if ahead else event.place.thread
        )

    async def _overheard(self, arrival: _Arrival, message: Message) -> Job | None:
        event = arrival.event
        wanted = message.text.strip() and arrival.role.is_served and not arrival.person.incognito
        if not (wanted and await self._services.rooms.was_listening(event)):
            return None
        bare = message.model_copy(update={"quote": None, "attachments": ()})
        return _handling(arrival, event.model_copy(update={"content": bare}), event.place.thread)

    async def _revision(self, arrival: _Arrival, content: Edit | Deletion) -> Job | None:
        """Platforms report every edit and deletion in a room; few concern what the bot has."""
        event, services = arrival.event, self._services
        messages = content.messages if isinstance(content, Deletion) else (content.message,)
        stored = await services.jobs.by_id.many(messages) or await services.memories.has_any(
            {"value.message": {"$in": messages}}
        )
        if not stored:
            return None
        if not arrival.role.is_served:
            # The new text may not be kept, and the old one is no longer what they said.
            event = event.model_copy(update={"content": Deletion(messages=messages)})
        return _handling(arrival, event, event.place.thread)

    async def _claims_the_bot(self, event: Incoming) -> bool:
        code = event.typed
        return not event.sender.anonymous and await self._services.access.claim(
            event.sender.id, code
        )

    async def _is_about_their_own_data(self, arrival: _Arrival) -> bool:
        """Someone who is no longer let in can still see, take and erase what they left."""
        event = arrival.event
        if Rule.ALWAYS_OPEN not in _rules_of(event.content):
            return False
        if isinstance(event.content, Press):
            return True
        return await self._services.memories.has_any({"shelves": {"$in": arrival.person.accounts}})

    async def _switch_incognito(self, job: Job) -> None:
        """Here and not in the lane, so that it holds for the very next message, anywhere."""
        if isinstance(job.task, Handle) and not job.task.event.sender.anonymous:
            match job.task.event.content:
                case Command(name="incognito", argument=word) if word.lower() in ("on", "off"):
                    user = job.task.event.sender.id
                    await self._services.people.change(user, incognito=word.lower() == "on")

    async def bookmarks(self, platform: str) -> Mapping[str, str]:
        return await self._bookmarks.of(platform)

    @through_outages
    async def reserve_login(self, platform: str) -> None:
        await reserve_login(self._services.database, platform)


def _rules_of(content: Content) -> Rule:
    command = command_for(content)
    return command.rules if command else Rule.NONE


def _bears_on_later_events(event: Incoming) -> bool:
    """A switch, a migration, or what may be the claim code."""
    content = event.content
    is_switch = isinstance(content, Command) and content.name == "incognito"
    return is_switch or isinstance(content, Migration) or len(event.typed) == CODE_LENGTH


def _handling(arrival: _Arrival, event: Incoming, lane: str) -> Job:
    if event.address.platform == TERMINAL:
        lane += f":{os.getpid()}"  # Only the process that read a line can show its answer.
    task = Handle(event=event, owner=arrival.role is Role.OWNER, incognito=arrival.person.incognito)
    return Job(id=event.id, lane=lane, task=task)


def _notice(arrival: _Arrival, key: str | None, **values: str | int) -> Job | None:
    """A job that holds none of the event's text. Silence needs one only if a reply is awaited."""
    event, content = arrival.event, arrival.event.content
    if key is None and isinstance(content, Message) and not content.awaited:
        return None
    language = arrival.person.language_for(event.sender, event.typed)
    task = Notify(address=event.address, key=key, values=values, language=language)
    return Job(id=f"notice:{event.id}", lane=f"notice/{event.place.thread}", task=task)
