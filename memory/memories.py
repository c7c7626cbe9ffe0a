"""The Store as the product uses it: typed records, and tombstones for what was forgotten."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from langgraph.store.base import PutOp
from pymongo import UpdateOne

from memory.batching import Insert, Reader, Writer
from memory.database import Document, through_outages
from memory.embedding.vectors import Vector
from memory.records import Kind, Memory, grounds_of
from memory.store import LINKS, UNLEARNT_INDEX, MongoStore

PAGE = 250  # Few enough to encode or decode without holding up the event loop.
TOMBSTONE_LIFE = timedelta(days=30)  # Far longer than any redelivery or retry.

# A reply's links are most of its bytes, and only erasure and /why follow them.
_BRIEFLY = dict.fromkeys(
    ("vector", "created_at", "updated_at", "value.saw", "value.recalled"), False
)


class Memories:
    def __init__(self, store: MongoStore) -> None:
        self.store = store
        self._read = Reader(store.collection, projection=_BRIEFLY)
        self._tombstones = store.collection.database["tombstones"]
        self._read_tombstones = Reader(self._tombstones, projection={"_id": True})
        self._write_tombstones = Writer(self._tombstones)

    async def create_indexes(self) -> None:
        await self.store.create_indexes()
        await self._tombstones.create_index("expires", expireAfterSeconds=0)

    async def add(
        self, memories: Sequence[Memory], vectors: Mapping[str, Vector] | None = None
    ) -> list[Memory]:
        """Store what is new, and return what was not forgotten meanwhile."""

        async def put_and_settle() -> list[Memory]:
            await self.put(memories, vectors or {})
            return await self.settle(memories)

        # Forgetting cancels a job, and what it was writing must then still meet its tombstone.
        return await asyncio.shield(put_and_settle())

    async def put(self, memories: Sequence[Memory], vectors: Mapping[str, Vector]) -> None:
        """The first half of `add`, in order. The caller must then look for tombstones."""
        for start in range(0, len(memories), PAGE):
            page = memories[start : start + PAGE]
            puts = [(PutOp(m.namespace, m.key, m.to_value()), vectors.get(m.id)) for m in page]
            await self.store.write(puts, overwrite=False)

    @through_outages
    async def settle(self, memories: Sequence[Memory]) -> list[Memory]:
        """Make them searchable, take back those that rest on forgotten text, and return the rest.

        Erasure lays tombstones before it searches, and this looks for them after the write,
        so at least one of the two always sees the other.
        """
        forgotten, _ = await asyncio.gather(
            self.forgotten(grounds_of(memories)), self.announce(memories)
        )
        await self.remove([m for m in memories if not forgotten.isdisjoint(m.grounds)])
        return [memory for memory in memories if forgotten.isdisjoint(memory.grounds)]

    @through_outages
    async def announce(self, memories: Sequence[Memory]) -> None:
        """Make them searchable. It stands for `settle` if no tombstone was found after `put`."""
        await self.store.note(_references(memories))

    async def load(self, ids: Iterable[str]) -> list[Memory]:
        """In the order given, without what is gone or about to be, and without long links."""
        return _readable(await self._read.many(ids))

    async def find(
        self, query: Document, *, newest_first: bool = False, limit: int = 0
    ) -> list[Memory]:
        """In thread order. `query` is MongoDB's, with a record's own fields under `value.`."""
        pages = self._pages(query, {"vector": False}, -1 if newest_first else 1, limit)
        return [memory async for page in pages for memory in page]

    def pages(self, query: Document) -> AsyncIterator[list[Memory]]:
        """Like `find`, but a few hundred at a time, and without long links."""
        return self._pages(query, _BRIEFLY, 1, 0)

    async def _pages(
        self, query: Document, projection: Document, direction: int, limit: int
    ) -> AsyncIterator[list[Memory]]:
        cursor = self.store.collection.find(
            query,
            projection,
            sort=[("value.order", direction)],
            limit=limit,
            batch_size=PAGE,
            allow_disk_use=True,
        )
        async with cursor:
            while documents := await cursor.to_list(PAGE):
                yield _readable(documents)

    async def unlearnt_threads(self, accounts: Sequence[str]) -> list[str]:
        """Where these people's words are waiting to be learnt."""
        waiting = {"value.unlearnt": {"$exists": True}, "value.kind": Kind.MESSAGE}
        # Few are waiting at any time, but MongoDB would rather go through the whole shelf.
        theirs = waiting | {"shelves": {"$in": accounts}}
        cursor = self.store.collection.find(theirs, ["value.thread"], hint=UNLEARNT_INDEX)
        return list({document["value"]["thread"] async for document in cursor})

    async def has_any(self, query: Document) -> bool:
        return await self.store.collection.find_one(query, ["_id"]) is not None

    async def update(self, memories: Sequence[Memory], change: Document) -> None:
        await self.store.update(_references(memories), change)

    async def relink(self, old: Sequence[str], new: Sequence[str]) -> None:
        """So that forgetting a message after its edit still reaches what was made before."""
        for link in LINKS:
            linked = await self.find({link: {"$in": old}})
            lasting = [memory.id for memory in linked if memory.outlasts_an_edit]
            await self.store.mark(lasting, {"$addToSet": {link: {"$each": new}}})

    async def remove(self, memories: Sequence[Memory]) -> None:
        await self.store.remove(_references(memories))

    async def forgotten(self, ids: Iterable[str]) -> set[str]:
        return {tombstone["_id"] for tombstone in await self._read_tombstones.many(ids)}

    async def lay_tombstones(self, ids: Iterable[str]) -> None:
        """Writers look for the tombstone. Readers see a mark on the memory, and so need not."""
        ids = list(ids)
        expiry = {"expires": datetime.now(UTC) + TOMBSTONE_LIFE}
        if not await self._write_tombstones(*(Insert({"_id": id_} | expiry) for id_ in ids)):
            renewals = (UpdateOne({"_id": id_}, {"$set": expiry}, upsert=True) for id_ in ids)
            await self._write_tombstones(*renewals)
        await self.store.mark(ids, {"$set": {"forgotten": True}})


def _readable(documents: Iterable[Document]) -> list[Memory]:
    return [Memory.from_document(each) for each in documents if "forgotten" not in each]


def _references(memories: Sequence[Memory]) -> list[Document]:
    return [{"_id": memory.id, "shelves": {memory.owner, memory.audience}} for memory in memories]
