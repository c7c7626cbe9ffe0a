"""The shelves in use, kept in step with the database through the shelf log."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from memory.batching import Reader
from memory.database import Document
from memory.recall.columns import KIND_CODES, PROJECTION, Columns, Mask, among, stamp_of
from memory.recall.effort import compute
from memory.recall.segment import MAX_ROWS, Segment
from memory.shelves import Changes
from memory.store import MongoStore

LARGE_SHELVES = 2
"""How many are kept beside the bound, of those that would take over half of it."""

PAGE = 512
SHELF_OVERHEAD_BYTES = 1500
ROWS_PER_DOCUMENT = 200  # Indexing one text costs about as much as searching this many rows.


@dataclass(frozen=True, slots=True, eq=False)
class Shelf:
    version: int
    segments: Sequence[Segment]

    @property
    def rows(self) -> int:
        return sum(map(len, self.segments))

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
            return await self._join_load(name, shelf, changes.version)
        ids = set(changes.ids)
        segments = await _only(shelf.segments, lambda columns: ~among(columns.key, ids))
        return self._keep(name, Shelf(changes.version, await self._with_ids(segments, ids)))

    async def _join_load(self, name: str, old: Shelf | None, version: int) -> Shelf:
        """One load serves all who wait for it, and outlives a turn that gives up."""
        if name not in self._loading:
            self._loading[name] = asyncio.create_task(self._load(name, old, version))
        shelf = await asyncio.shield(self._loading[name])
        if shelf.version >= version:
            return shelf
        changes = await self._store.shelves.since({name: shelf.version})
        return await self._update(name, shelf, changes[name])

    async def _load(self, name: str, old: Shelf | None, version: int) -> Shelf:
        try:
            segments = await (self._reconciled(name, old) if old else self._whole(name))
        finally:
            del self._loading[name]
        return self._keep(name, Shelf(version, segments))

    async def _whole(self, name: str) -> list[Segment]:
        segments: list[Segment] = []
        async for documents in self._pages(name, self._projection):
            segments = await self._with(segments, documents)
        return segments

    async def _reconciled(self, name: str, old: Shelf) -> list[Segment]:
        """When the log no longer tells what changed. Reading is far cheaper than indexing anew."""
        cached = (stamp for segment in old.segments for stamp in segment.columns.stamp.tolist())
        missing = await compute(old.rows, lambda: set(cached))
        changed = []
        async for documents in self._pages(name, PROJECTION):
            stamps = {stamp_of(document): document["_id"] for document in documents}
            changed += [id_ for stamp, id_ in stamps.items() if stamp not in missing]
            missing.difference_update(stamps)

        def is_still_there(columns: Columns) -> Mask:
            # Not `np.isin`, which would sort all that is gone again for each segment.
            return np.array([stamp not in missing for stamp in columns.stamp.tolist()], np.bool_)

        segments = await _only(old.segments, is_still_there)
        for start in range(0, len(changed), PAGE):
            segments = await self._with_ids(segments, changed[start : start + PAGE])
        return segments

    async def _pages(self, name: str, projection: Document) -> AsyncIterator[list[Document]]:
        query = {"shelves": name, "value.kind": {"$in": list(KIND_CODES)}}
        in_order = [("value.order", 1)]  # Ranking is quicker where neighbours lie together.
        cursor = self._store.collection.find(query, projection, sort=in_order, batch_size=PAGE)
        async with cursor:
            while documents := await cursor.to_list(PAGE):
                yield documents

    async def _with_ids(self, segments: list[Segment], ids: Collection[str]) -> list[Segment]:
        documents = await self._documents.many(ids)
        memories = [doc for doc in documents if doc["value"].get("kind") in KIND_CODES]
        return await self._with(segments, memories) if memories else segments

    async def _with(self, segments: list[Segment], documents: list[Document]) -> list[Segment]:
        def extended() -> list[Segment]:
            added = Segment.of(documents, self._store.embedder.name)
            if segments and len(segments[-1]) + len(added) <= MAX_ROWS:
                return [*segments[:-1], segments[-1].joined(added)]
            return [*segments, added]

        return await compute(ROWS_PER_DOCUMENT * len(documents), extended)

    def _keep(self, name: str, shelf: Shelf) -> Shelf:
        is_large = shelf.size > self._small.maxsize / 2
        home, other = (self._large, self._small) if is_large else (self._small, self._large)
        home[name] = shelf
        other.pop(name, None)
        return shelf


async def _only(segments: Sequence[Segment], keep: Callable[[Columns], Mask]) -> list[Segment]:
    def filtered() -> list[Segment]:
        masks = ((segment, keep(segment.columns)) for segment in segments)
        return [s if kept.all() else s.only(kept) for s, kept in masks if kept.any()]

    return await compute(sum(map(len, segments)), filtered)
