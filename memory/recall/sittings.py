"""A message is often found by what was said around it: "Lisbon!" answers "Where to?"."""

import numpy as np

from memory.recall.columns import Scores
from memory.recall.corpus import Corpus
from memory.records import Kind

PAUSE_SECONDS = 30 * 60
"""A longer one ends a sitting."""

# The shares of a message's relevance that pass to others in its sitting.
REACH = 2
TO_NEIGHBOURS = 0.15
TO_ANSWER = 0.2
TO_SITTING = 0.4


def lent_by_neighbours(corpus: Corpus, relevance: Scores) -> tuple[Scores, Scores]:
    """What each memory gains from those beside it, and from the best of its sitting."""
    columns = corpus.columns
    # A fact or a digest is a sitting by itself.
    alone = corpus.of_kind(Kind.FACT) | corpus.of_kind(Kind.DIGEST)
    threads = np.where(alone, columns.key, columns.thread)
    order = np.lexsort((columns.order, threads))
    threads, at, lent = threads[order], columns.at[order], relevance[order]

    opens = np.ones(len(order), np.bool_)
    opens[1:] = (threads[1:] != threads[:-1]) | (abs(at[1:] - at[:-1]) > PAUSE_SECONDS)
    sittings = opens.cumsum() - 1

    near = np.zeros(len(order))
    near[1:] = TO_ANSWER * (lent * columns.asks[order])[:-1] * ~opens[1:]
    for step in range(1, REACH + 1):
        share = TO_NEIGHBOURS * (sittings[step:] == sittings[:-step])
        near[step:] += share * lent[:-step]
        near[:-step] += share * lent[step:]
    best = np.maximum.reduceat(lent, opens.nonzero()[0])

    beside, around = np.empty((2, len(order)))
    beside[order], around[order] = near, TO_SITTING * best[sittings]
    return beside, around
