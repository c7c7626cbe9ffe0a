"""Ranking."""

from collections.abc import Collection

import numpy as np

from memory.recall.columns import Integers, among, seconds
from memory.recall.corpus import Corpus
from memory.recall.meaning import Meaning
from memory.recall.question import Question
from memory.recall.words import terms


def rank(
    corpus: Corpus,
    question: Question,
    meaning: Meaning | None,
    exclude: Collection[str],
    characters: int,
) -> Integers:
    columns = corpus.columns
    which, rows, _ = corpus.counts(list(set(terms(question.text))))
    scores = np.bincount(rows, np.log(1 + len(corpus) / np.bincount(which)[which]), len(corpus))
    eligible = (scores > 0) | (meaning is not None) | (not question.text)
    if meaning:
        scores = scores + meaning.standardised()
    eligible &= ~among(columns.key, exclude)
    if period := question.period:
        eligible &= (columns.at >= seconds(period.start)) & (columns.at < seconds(period.end))
    rows = np.flatnonzero(eligible)
    rows = rows[np.argsort(-scores[rows])]
    return rows[: (columns.characters[rows] + 20).cumsum().searchsorted(characters) + 1]
