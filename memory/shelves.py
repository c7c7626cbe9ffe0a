"""A version number and a short list of changed ids for each shelf, so that caches can keep up."""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from pymongo import UpdateOne

from memory.batching import Reader, Writer
from memory.database import Database

LOG_LENGTH = 400
USUAL_LAG = 12


@dataclass(frozen=True)
class Changes:
    version: int
    ids: Sequence[str] | None
    """Written or deleted since the version asked about. None if too many: load the shelf again."""


class ShelfLog:
    def __init__(self, database: Database) -> None:
        collection = database["shelves"]
        self._write = Writer(collection)
        self._tails = Reader(collection, projection={"changed": {"$slice": -USUAL_LAG}})
        self._whole = Reader(collection)
        self._noting: dict[asyncio.Future[None], Collection[str]] = {}
        self.listeners: list[Callable[[Mapping[str, Sequence[str]]], None]] = []
        """Told what this process notes."""

    async def note(self, changed: Mapping[str, Sequence[str]]) -> None:
        """Call it after the change, so that whoever sees the new version also sees the change."""
        self._noting[done := asyncio.get_running_loop().create_future()] = changed
        try:
            await self._write(*map(_entry, changed, changed.values()))
        finally:
            del self._noting[done]
            done.set_result(None)
        for listener in self.listeners:
            listener(changed)

    async def since(self, versions: Mapping[str, int | None]) -> dict[str, Changes]:
        """What happened to each shelf after the given version; None for one not yet loaded."""
        # A turn is noted while its reply is sent, and the next may come sooner than that ends.
        if noting := [done for done, on in self._noting.items() if any(s in on for s in versions)]:
            await asyncio.wait(noting)
        changes = await self._read(self._tails, versions)
        behind = {
            shelf: version
            for shelf, version in versions.items()
            if version is not None and changes[shelf].ids is None
        }
        return changes | await self._read(self._whole, behind)

    @staticmethod
    async def _read(reader: Reader, versions: Mapping[str, int | None]) -> dict[str, Changes]:
        logs = {log["_id"]: log for log in await reader.many(versions)}
        changes = {}
        for shelf, known in versions.items():
            log = logs.get(shelf, {"version": 0, "changed": []})
            oldest = log["version"] - len(log["changed"])
            covered = known is not None and oldest <= known <= log["version"]
            ids = log["changed"][known - oldest :] if covered else None
            changes[shelf] = Changes(log["version"], ids)
        return changes


def _entry(shelf: str, ids: Sequence[str]) -> UpdateOne:
    latest = {"$each": ids[-LOG_LENGTH:], "$slice": -LOG_LENGTH}
    change = {"$inc": {"version": len(ids)}, "$push": {"changed": latest}}
    return UpdateOne({"_id": shelf}, change, upsert=True)
