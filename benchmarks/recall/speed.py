"""How long recall takes on a long history, the question's embedding included."""

import asyncio
import gc
import time
from dataclasses import replace
from datetime import timedelta
from itertools import cycle, islice

import numpy as np

from benchmarks.recall.product import room_with

CHARACTERS = 4000
QUESTIONS = 300
TICK_SECONDS = 0.002


class RememberingEmbedder:
    """Spares embedding the same stored text again. It forgets on request, for timing."""

    def __init__(self, embedder):
        self.name = embedder.name
        self._embedder = embedder
        self._vectors = {}

    async def embed(self, texts):
        new = [text for text in texts if text not in self._vectors]
        self._vectors.update(zip(new, await self._embedder.embed(new), strict=True))
        return [self._vectors[text] for text in texts]

    def forget(self, text):
        self._vectors.pop(text, None)


async def measure(conversations, size, uri, embedder):
    """In milliseconds: the first recall, the median, the 95th percentile, the longest stall."""
    history = _history(conversations, size + QUESTIONS)
    queries = [query for conversation in conversations for query in conversation.queries]
    times, stalls = [], []
    async with room_with(history[:size], uri, embedder) as room:
        gc.freeze()  # Or collecting this harness's copy of the history would count as a stall.
        watcher = asyncio.create_task(_watch_the_loop(stalls))
        for number, query in enumerate(queries[:: len(queries) // QUESTIONS][:QUESTIONS], size):
            await room.add(number, history[number])  # As in a chat, the cache is always behind.
            embedder.forget(query.text)
            start = time.perf_counter()
            await room.ranking(query, CHARACTERS)
            times.append(time.perf_counter() - start)
        watcher.cancel()
    return [1000 * value for value in (times[0], *np.percentile(times[1:], [50, 95]), max(stalls))]


def _history(conversations, size):
    """The same turns over and over, in sittings of twenty, four a day."""
    turns = [turn for conversation in conversations for turn in conversation.turns]
    start = turns[0].at - timedelta(days=size / 80)
    return [
        replace(turn, at=start + timedelta(hours=6 * (number // 20)))
        for number, turn in enumerate(islice(cycle(turns), size))
    ]


async def _watch_the_loop(stalls):
    while True:
        start = time.perf_counter()
        await asyncio.sleep(TICK_SECONDS)
        stalls.append(time.perf_counter() - start - TICK_SECONDS)
