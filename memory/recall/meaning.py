"""How near each memory is to a question, on a scale that is the same for every embedder."""

import asyncio
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import numpy as np

from memory.audience import Scope
from memory.embedding.vectors import Vector
from memory.recall.columns import Scores
from memory.recall.corpus import Corpus
from memory.recall.effort import compute

BYTES_WORTH_A_THREAD = 5_000_000  # Takes some 0.2 ms to scan.

_SCANNER = ThreadPoolExecutor(1, "scan")


class Nearness(Protocol):
    def __call__(self, scope: Scope, corpus: Corpus, vector: Vector) -> Awaitable["Meaning"]: ...


class Meaning:
    def __init__(self, cosines: Scores, sample: Scores) -> None:
        """`cosines` has NaN where unknown, and `sample` is those of ordinary memories."""
        self.cosines = cosines
        self.sample = sample

    def standardised(self) -> Scores:
        """In standard deviations above the usual. A memory without a vector counts as usual."""
        count = max(len(self.sample), 1)
        usual = float(self.sample.sum()) / count
        spread = (float(np.square(self.sample - usual).sum()) / count) ** 0.5
        return np.where(np.isnan(self.cosines), 0.0, (self.cosines - usual) / (spread + 1e-6))

    def closeness(self) -> Scores:
        """From 0 for a usual memory to 1 for the same meaning, wherever the embedder's usual is."""
        usual = float(np.quantile(self.sample, 0.5, method="lower"))
        return np.nan_to_num((self.cosines - usual) / (1 - usual + 1e-6))


def exact_nearness(scope: Scope, corpus: Corpus, vector: Vector) -> Awaitable[Meaning]:
    """A long scan starts at once in a thread, where it needs no interpreter."""

    def scan() -> Meaning:
        cosines = corpus.similarities(vector)
        return Meaning(cosines, cosines[~np.isnan(cosines)])

    if len(corpus) * len(vector) < BYTES_WORTH_A_THREAD:
        return compute(len(corpus), scan)
    return asyncio.get_running_loop().run_in_executor(_SCANNER, scan)
