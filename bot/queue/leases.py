"""Duties that one process at a time has: receiving from a platform, and housekeeping."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import UTC, datetime

from pymongo import DeleteOne, UpdateOne

from bot.queue.contact import LEASE, RENEW_SECONDS, Contact
from memory.batching import Writer
from memory.database import Database, Document, through_outages

_RETRY_SECONDS = 1.0


class Leases:
    def __init__(self, database: Database) -> None:
        self._leases = database["leases"]
        self._holder = secrets.token_hex(8)
        self._contact = Contact()

    async def while_held(self, name: str, duty: Callable[[], Coroutine[None, None, None]]) -> None:
        """Carry out the duty whenever this process has its lease, until the duty ends."""
        write = Writer(self._leases)  # In order, so that giving it up cannot overtake taking it.
        try:
            while True:
                while not await self._take(name, write):
                    await asyncio.sleep(_RETRY_SECONDS)
                work = asyncio.create_task(duty())
                try:
                    while await self._take(name, write):
                        if (await asyncio.wait([work], timeout=RENEW_SECONDS))[0]:
                            return await work
                finally:
                    work.cancel()
                    await asyncio.wait([work])
        finally:
            await self._give_up(name, write)

    @through_outages
    async def _take(self, name: str, write: Writer) -> bool:
        now = datetime.now(UTC)
        available: list[Document] = [{"holder": self._holder}]
        if self._contact.is_settled:
            available.append({"until": {"$lte": now}})
        lease = {"$set": {"holder": self._holder, "until": now + LEASE}}
        taken = await write(UpdateOne({"_id": name, "$or": available}, lease, upsert=True))
        self._contact.note_answer()
        return taken

    async def _give_up(self, name: str, write: Writer) -> None:
        with suppress(Exception):  # It runs out by itself.
            async with asyncio.timeout(1):
                await write(DeleteOne({"_id": name, "holder": self._holder}))
