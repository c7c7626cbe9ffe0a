"""The shelves in use, kept in step with the database through the shelf log."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from cachetools import LRUCache

from memory.batching import Document, Reader
from memory.recall.columns import KIND_CODES, PROJECTION, among
from memory.recall.effort import compute
from memory.recall.segment import MAX_ROWS, Segment
from memory.shelves import Changes
from memory.store import MongoStore

LARGE_SHELVES = 2
"""How many are kept beside the bound, of those that would take over half of it."""

SHELF_OVERHEAD_BYTES = 1500
ROWS_PER_DOCUMENT = 200  # Indexing one text costs about as much as searching this many rows.


@dataclass(frozen=True, slots=True)
class Shelf:
    version: int
    segments: Sequence[Segment]

    @property
    def size(self) -> int:
        return SHELF_OVERHEAD_BYTES + sum(segment.size for segment in self.segments)


class ShelfCache:
    def __init__(self, store: MongoStore, max_bytes: int, *, with_vectors: bool) -> None:
        self._store = store
        self._projection = PROJECTION | ({"vector": True} if with_vectors else {})
        self._documents = Reader(store.collection, projection=self._projection)
        self._small: LRUCache[str, Shelf] = LRUCache(max_bytes, lambda shelf: shelf.size)
        self._large: LRUCache[str, Shelf] = LRUCache(LARGE_SHELVES)
        self._loading: dict[str, asyncio.Task[Shelf]] = {}

    async def current(self, names: Collection[str]) -> dict[str, Shelf]:
        """With every change that was noted before the call. Shelves never written are left out."""
        known = {name: self._small.get(name) or self._large.get(name) for name in names}
        changes = await self._store.shelves.since(
            {name: shelf.version if shelf else None for name, shelf in known.items()}
        )
        shelves = {name: s for name, s in known.items() if s and s.version == changes[name].version}
        stale = [name for name in known if name not in shelves and changes[name].version]
        updates = [self._update(name, known[name], changes[name]) for name in stale]
        # Most turns have one stale shelf, which is not worth a task.
        updated = [await updates[0]] if len(updates) == 1 else await asyncio.gather(*updates)
        return shelves | dict(zip(stale, updated, strict=True))

    async def _update(self, name: str, shelf: Shelf | None, changes: Changes) -> Shelf:
        if shelf is None or changes.ids is None:
            return await self._join_load(name, changes.version)
        ids = set(changes.ids)
        documents = [
            document
            for document in await self._documents.many(ids)
            if document["value"].get("kind") in KIND_CODES
        ]
        rows = sum(map(len, shelf.segments)) + ROWS_PER_DOCUMENT * len(documents)
        segments = await compute(rows, partial(self._replace, shelf.segments, ids, documents))
        return self._keep(name, Shelf(changes.version, segments))

    def _replace(
        self, segments: Sequence[Segment], ids: set[str], documents: list[Document]
    ) -> list[Segment]:
        kept = []
        for segment in segments:
            changed = among(segment.columns.key, ids)
            if not changed.all():
                kept.append(segment.only(~changed) if changed.any() else segment)
        if documents:
            added = Segment.of(documents, self._store.embedder.name)
            fits = kept and len(kept[-1]) + len(added) <= MAX_ROWS
            kept.append(kept.pop().joined(added) if fits else added)
        return kept

    async def _join_load(self, name: str, version: int) -> Shelf:
        """One load serves all who wait for it, and outlives a turn that gives up."""
        if name not in self._loading:
            self._loading[name] = asyncio.create_task(self._load(name, version))
        shelf = await asyncio.shield(self._loading[name])
        if shelf.version >= version:
            return shelf
        changes = await self._store.shelves.since({name: shelf.version})
        return await self._update(name, shelf, changes[name])

    async def _load(self, name: str, version: int) -> Shelf:
        query = {"shelves": name, "value.kind": {"$in": list(KIND_CODES)}}
        segments = []
        try:
            async with self._store.collection.find(query, self._projection, batch_size=512) as rest:
                while documents := await rest.to_list(MAX_ROWS):
                    build = partial(Segment.of, documents, self._store.embedder.name)
                    segments.append(await compute(ROWS_PER_DOCUMENT * len(documents), build))
        finally:
            del self._loading[name]
        return self._keep(name, Shelf(version, segments))

    def _keep(self, name: str, shelf: Shelf) -> Shelf:
        is_large = shelf.size > self._small.maxsize / 2
        home, other = (self._large, self._small) if is_large else (self._small, self._large)
        home[name] = shelf
        other.pop(name, None)
        return shelf
