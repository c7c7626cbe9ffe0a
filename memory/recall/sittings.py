"""A message is often found by what was said around it: "Lisbon!" answers "Where to?"."""

import numpy as np

from memory.recall.columns import Columns, Integers, Mask, Scores
from memory.records import Kind

PAUSE_SECONDS = 30 * 60
"""A longer one ends a sitting."""

# The shares of a message's relevance that pass to others in its sitting.
REACH = 2
TO_NEIGHBOURS = 0.35
TO_ANSWER = 0.35
TO_SITTING = 0.35

ECHO_REACH = 4
SELF_CONTAINED_CHARACTERS = 250
"""The further a text is beyond this length, the less it depends on those around it."""


class Sittings:
    """The corpus in the order it was said, cut where the thread changes or pauses."""

    def __init__(self, columns: Columns) -> None:
        size = len(columns.key)
        # A fact or a digest is a sitting by itself.
        alone = columns.of_kind(Kind.FACT) | columns.of_kind(Kind.DIGEST)
        threads = np.where(alone, columns.key, columns.thread)
        self._rows = np.lexsort((columns.order, threads))
        self._places = np.empty_like(self._rows)
        self._places[self._rows] = np.arange(size)

        threads, at = threads[self._rows], columns.at[self._rows]
        self._opens = np.ones(size, np.bool_)
        self._opens[1:] = (threads[1:] != threads[:-1]) | (abs(at[1:] - at[:-1]) > PAUSE_SECONDS)
        self._sittings = self._opens.cumsum() - 1
        self._asks = columns.asks[self._rows]
        brevity = np.minimum(SELF_CONTAINED_CHARACTERS / (columns.characters + 1), 1)
        self.dependence: Scores = brevity**2

    def from_neighbours(self, relevance: Scores) -> Scores:
        lent = relevance[self._rows]
        gained = np.zeros(len(lent))
        gained[1:] = TO_ANSWER * (lent * self._asks)[:-1] * ~self._opens[1:]
        for step in range(1, REACH + 1):
            share = TO_NEIGHBOURS * (self._sittings[step:] == self._sittings[:-step])
            gained[step:] += share * lent[:-step]
            gained[:-step] += share * lent[step:]
        return gained[self._places] * self.dependence

    def from_the_best(self, relevance: Scores) -> Scores:
        best = np.maximum.reduceat(relevance[self._rows], self._opens.nonzero()[0])
        gained: Scores = TO_SITTING * best[self._sittings[self._places]]
        return gained

    def echoes(self, terms: Integers, rows: Integers) -> Mask:
        """Which of these uses of a term come shortly after another in the same sitting."""
        places = self._places[rows]
        order = (terms * len(self._rows) + places).argsort(kind="stable")  # It has long runs.
        terms, places = terms[order], places[order]
        sittings = self._sittings[places]
        soon = (places[1:] - places[:-1] <= ECHO_REACH) & (sittings[1:] == sittings[:-1])
        echoes = np.zeros(len(rows), np.bool_)
        echoes[order[1:]] = (terms[1:] == terms[:-1]) & soon
        return echoes
