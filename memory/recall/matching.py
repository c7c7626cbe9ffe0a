"""Everything that some words point at, for a person to review or forget."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import numpy as np

from memory.recall.columns import Integers
from memory.recall.corpus import Corpus
from memory.recall.effort import compute
from memory.recall.meaning import Meaning
from memory.recall.words import Phrase
from memory.records import Memory

Load = Callable[[Integers], Awaitable[list[Memory]]]

PAGE = 200
MAX_BY_MEANING = 10


@dataclass(frozen=True)
class Matches:
    by_words: list[Memory]
    """Every memory that mentions the words, newest first."""
    by_meaning: list[Memory]
    """A few others that are clearly about the same thing, nearest first."""


async def find_matches(corpus: Corpus, words: str, meaning: Meaning | None, load: Load) -> Matches:
    phrase = Phrase(words)
    rows = await compute(len(corpus), lambda: corpus.having_all(phrase.roots))
    rows = rows[np.argsort(-corpus.columns.order[rows], kind="stable")]
    by_words = [
        memory
        for start in range(0, len(rows), PAGE)
        for memory in await load(rows[start : start + PAGE])
        if phrase.occurs_in(f"{memory.text} {memory.origin}")
    ]
    return Matches(by_words, [])
