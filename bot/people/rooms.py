"""What is kept about a room: whether the bot listens, and what the room used to be called."""

from datetime import datetime

from adapters.incoming import Incoming, ThreadId
from memory.batching import Reader
from memory.database import Database


class Rooms:
    def __init__(self, database: Database) -> None:
        self._rooms = database["rooms"]
        self._read = Reader(self._rooms)

    async def was_listening(self, event: Incoming) -> bool:
        """By the event's own time, as what was said before the announcement may arrive after it."""
        since = (await self._read.one(event.place.audience) or {}).get("listening_since")
        return since is not None and since <= event.sent_at

    async def listen(self, room: str, since: datetime | None) -> None:
        change = {"$set": {"listening_since": since}}
        await self._rooms.update_one({"_id": room}, change, upsert=True)

    async def note_migration(self, room: str, former: str) -> None:
        await self._rooms.update_one({"_id": room}, {"$set": {"former": former}}, upsert=True)

    async def settled(self, event: Incoming) -> Incoming:
        """A group that became a supergroup keeps its first id here, so that no data has to move."""
        place, sender = event.place, event.sender
        room = None if place.private else await self._read.one(place.audience)
        if not room or "former" not in room:
            return event
        former = room["former"]
        thread = ThreadId(former + place.thread.removeprefix(place.audience))
        # As the parent, the new id still counts in ALLOWED.
        moved = {"audience": former, "thread": thread, "parent": place.audience}
        return event.model_copy(
            update={
                "place": place.model_copy(update=moved),
                "sender": sender.model_copy(update={"id": former}) if sender.anonymous else sender,
            }
        )
