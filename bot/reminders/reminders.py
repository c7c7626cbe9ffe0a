"""When each reminder is due. Its text is a fact in the Store, with the same id."""

from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import AwareDatetime, BaseModel, Field

from adapters.incoming import Address
from bot.queue.jobs import Jobs
from bot.queue.tasks import Job, Remind
from bot.reminders.schedule import Schedule
from memory.database import Database


class Reminder(BaseModel):
    id: str = Field(alias="_id")
    address: Address
    schedule: Schedule
    due: AwareDatetime


class Reminders:
    def __init__(self, database: Database) -> None:
        self._reminders = database["reminders"]

    async def create_indexes(self) -> None:
        await self._reminders.create_index([("queued", 1), ("due", 1)])
        await self._reminders.create_index("address.user")

    async def add(self, reminder: Reminder) -> None:
        fields = reminder.model_dump(mode="json", exclude={"id"}) | {"due": reminder.due}
        await self._reminders.update_one(
            {"_id": reminder.id}, {"$setOnInsert": fields}, upsert=True
        )

    async def get(self, id_: str) -> Reminder | None:
        document = await self._reminders.find_one({"_id": id_})
        return Reminder.model_validate(document) if document else None

    async def of(self, accounts: Sequence[str]) -> list[Reminder]:
        theirs = self._reminders.find({"address.user": {"$in": accounts}}, sort=[("due", 1)])
        return [Reminder.model_validate(document) async for document in theirs]

    async def remove(self, ids: Sequence[str]) -> None:
        await self._reminders.delete_many({"_id": {"$in": ids}})

    async def move_on(self, reminder: Reminder, due: datetime) -> None:
        change = {"$set": {"due": due}, "$unset": {"queued": ""}}
        await self._reminders.update_one({"_id": reminder.id, "due": reminder.due}, change)

    async def queue_due(self, jobs: Jobs) -> None:
        """The job's id names the occasion, so it fires once however many processes get here."""
        async for document in self._reminders.find(
            {"queued": None, "due": {"$lte": datetime.now(UTC)}}
        ):
            reminder = Reminder.model_validate(document)
            lane = f"remind:{reminder.id}"
            id_ = f"{lane}:{reminder.due.isoformat()}"
            task = Remind(address=reminder.address, reminder=reminder.id, due=reminder.due)
            await jobs.add([Job(id=id_, lane=lane, task=task)])
            occasion = {"_id": reminder.id, "due": reminder.due}
            await self._reminders.update_one(occasion, {"$set": {"queued": True}})
