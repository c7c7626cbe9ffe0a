"""How importance, use and age bear on a fact."""

from collections.abc import Collection
from datetime import datetime

import numpy as np

from memory.recall.columns import Integers, Scores, among, seconds
from memory.recall.corpus import Corpus
from memory.records import Kind

HIGH_IMPORTANCE = 8
OFTEN_USED = 5

HALF_FADED_SECONDS = 90 * 86400
# In the units of `ranking.py`.
FULL_IMPORTANCE = 2.5
PER_DOUBLING_OF_USE = 0.3
FULLY_FADED = -4.0
CLOSED = -4.0


def fact_merits(corpus: Corpus, rows: Integers, now: datetime) -> Scores:
    """What is added to these facts' scores. The less important, the further one fades unused."""
    columns = corpus.columns
    importance = np.where(columns.standing[rows] > 1, 1.0, columns.importance[rows] / 10)
    idle = np.maximum(seconds(now) - columns.used_at[rows], 0)
    merits: Scores = (
        FULL_IMPORTANCE * importance
        + PER_DOUBLING_OF_USE * np.log2(1 + np.minimum(columns.uses[rows], 30))
        + FULLY_FADED * (1 - importance) * (1 - 0.5 ** (idle / HALF_FADED_SECONDS))
        + CLOSED * columns.closed[rows]
    )
    return merits


def profile_rows(corpus: Corpus, owners: Collection[str], limit: int) -> Integers:
    """The open facts that belong in every prompt, most deserving first."""
    columns = corpus.columns
    rows = np.flatnonzero(corpus.of_kind(Kind.FACT) & (columns.closed == 0))
    if not len(rows):
        return rows
    standing, importance, uses = (
        columns.standing[rows],
        columns.importance[rows],
        columns.uses[rows],
    )
    deserving = (standing > 0) | (importance >= HIGH_IMPORTANCE) | (uses >= OFTEN_USED)
    # Use counts only as it doubles, so that the order, and a provider's cached prefix, lasts.
    merit = importance + 2 * (standing > 0) + np.log2(1 + uses // OFTEN_USED).astype(np.int64)
    merit += 2 * (uses >= OFTEN_USED)
    fixed = np.where(standing > 1, standing, 0)
    best = np.lexsort((np.array(corpus.ids(rows)), -columns.order[rows], -merit, -fixed))
    wanted = deserving & among(columns.owner[rows], owners)
    found: Integers = rows[best[wanted[best]]][:limit]
    return found
