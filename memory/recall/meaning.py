"""How near each memory is to a question, on a scale that is the same for every embedder."""

from typing import Protocol

import numpy as np

from memory.audience import Scope
from memory.embedding.vectors import Vector
from memory.recall.columns import Scores
from memory.recall.corpus import Corpus
from memory.recall.effort import compute


class Nearness(Protocol):
    async def __call__(self, scope: Scope, corpus: Corpus, vector: Vector) -> "Meaning": ...


class Meaning:
    def __init__(self, cosines: Scores, sample: Scores) -> None:
        """`cosines` has NaN where unknown, and `sample` is those of ordinary memories."""
        self.cosines = cosines
        self.known = ~np.isnan(cosines)
        self.usual = float(sample.sum()) / max(len(sample), 1)
        deviations = sample - self.usual
        self.spread = (float(deviations @ deviations) / max(len(sample), 1)) ** 0.5 or 1.0

    def standardised(self) -> Scores:
        """In standard deviations above the usual. A memory without a vector counts as usual."""
        return np.where(self.known, (self.cosines - self.usual) / self.spread, np.float32(0))


async def exact_nearness(scope: Scope, corpus: Corpus, vector: Vector) -> Meaning:
    cosines = await compute(len(corpus), lambda: corpus.similarities(vector))
    return Meaning(cosines, cosines[~np.isnan(cosines)])
