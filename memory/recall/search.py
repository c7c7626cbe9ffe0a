"""The way in: a `Recall` gives a `View` of what one conversation may see."""

import asyncio
from collections.abc import Collection

import numpy as np

from memory.audience import Scope
from memory.embedding.vectors import Vector
from memory.language.small_talk import is_small_talk
from memory.memories import Memories
from memory.recall.atlas import AtlasNearness
from memory.recall.cache import ShelfCache
from memory.recall.columns import Integers
from memory.recall.corpora import Corpora
from memory.recall.corpus import Corpus
from memory.recall.effort import compute
from memory.recall.facts import profile_rows
from memory.recall.matching import Matches, find_matches
from memory.recall.meaning import Meaning, Nearness, exact_nearness
from memory.recall.question import Question
from memory.recall.ranking import by_words, rank
from memory.recall.selection import select
from memory.records import Kind, Memory

CACHE_BYTES = 32 * 2**20


class Recall:
    def __init__(
        self, memories: Memories, *, atlas: bool = False, cache_bytes: int = CACHE_BYTES
    ) -> None:
        self._memories = memories
        self._atlas = AtlasNearness(memories.store) if atlas else None
        cache = ShelfCache(memories.store, cache_bytes, with_vectors=not atlas)
        self.corpora = Corpora(cache, memories.store.shelves)

    async def prepare(self) -> None:
        """Call it once the collection exists. It may raise `SearchUnavailableError`."""
        if self._atlas:
            await self._atlas.create_index()

    async def view(self, scope: Scope) -> "View":
        corpus = await self.corpora.of(scope)
        return View(scope, corpus, self._memories, self._atlas or exact_nearness)


class View:
    """A scope's memories as they were when it was made. Texts are read afresh each time."""

    def __init__(
        self, scope: Scope, corpus: Corpus, memories: Memories, nearness: Nearness
    ) -> None:
        self._scope = scope
        self._corpus = corpus
        self._memories = memories
        self._nearness = nearness

    async def search(
        self, question: Question, *, exclude: Collection[str] = (), characters: int
    ) -> list[Memory]:
        """Best first, about as many as fill `characters`."""
        if not self._corpus or (question.period is None and is_small_talk(question.text)):
            return []
        corpus, nearness = self._corpus, self._meaning(question.vector)
        words = await compute(len(corpus), lambda: by_words(corpus, question))
        meaning = await nearness if nearness else None

        def choose() -> Integers:
            return select(corpus, *rank(corpus, question, words, meaning, exclude), characters)

        return await self._load(await compute(len(corpus), choose))

    def profile(self, owners: Collection[str], limit: int) -> list[str]:
        """The ids of the owners' always-present facts, most deserving first."""
        return self._corpus.ids(profile_rows(self._corpus, owners, limit))

    def digests(self, thread: str, after: int, before: int, limit: int) -> list[str]:
        """The ids of the thread's latest digests between two orders, oldest first."""
        columns = self._corpus.columns
        rows = np.flatnonzero(columns.of_kind(Kind.DIGEST) & (columns.thread == hash(thread)))
        rows = rows[(after < columns.order[rows]) & (columns.order[rows] < before)]
        newest_first = rows[columns.order[rows].argsort()[::-1]]
        return self._corpus.ids(newest_first[:limit][::-1])

    async def matching(self, words: str, vector: Vector | None) -> Matches:
        meaning = await nearness if (nearness := self._meaning(vector)) else None
        return await find_matches(self._corpus, words, meaning, self._load)

    def _meaning(self, vector: Vector | None) -> asyncio.Future[Meaning] | None:
        """Under way from now, so that words can be weighed meanwhile."""
        if vector is None:
            return None
        return asyncio.ensure_future(self._nearness(self._scope, self._corpus, vector))

    async def _load(self, rows: Integers) -> list[Memory]:
        if not len(rows):
            return []
        memories = await self._memories.load(self._corpus.ids(rows))
        return [memory for memory in memories if self._scope.admits(memory)]
