"""How importance, use and age bear on a fact."""

from collections.abc import Collection

import numpy as np

from memory.recall.columns import Integers, among
from memory.recall.corpus import Corpus
from memory.records import Kind

HIGH_IMPORTANCE = 8
OFTEN_USED = 5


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
    best = np.lexsort((corpus.ids(rows), -columns.order[rows], -merit, -standing * (standing > 1)))
    wanted = deserving & among(columns.owner[rows], owners)
    found: Integers = rows[best[wanted[best]]][:limit]
    return found
