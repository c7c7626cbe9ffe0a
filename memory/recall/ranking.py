"""Scores each memory for a question. A point is one standard deviation of nearness in meaning."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np

from memory.language.periods import Period
from memory.recall.columns import Integers, Mask, Scores, among, seconds
from memory.recall.corpus import Corpus
from memory.recall.facts import fact_merits
from memory.recall.lexical import coverage
from memory.recall.meaning import Meaning
from memory.recall.question import Question
from memory.recall.reading import Reading, read
from memory.recall.speakers import Speakers, speakers_meant
from memory.records import Kind

EVERY_WORD = 18.0
EVERY_WORD_OF_CONTEXT = 7.0
RIGHT_SPEAKER = 4.5
RIGHT_TIME = 5.0
SOON_AFTER = 2.0
"""People tell of things some days after they happen."""
SOON_SECONDS = 7 * 86400
IS_A_QUESTION = -0.5
TELLS_WHEN = 1.0
"""A message with "yesterday" or "next week" in it is likely to tell of an event."""
TELLS_WHEN_ASKED = 3.0
CHANCE = 1.0
"""Relevance up to this is noise, and does not pass to neighbours."""
MEANING_WITHOUT_A_SUBJECT = 0.3


@dataclass(frozen=True)
class Words:
    """All that can be told without the question's vector."""

    reading: Reading
    speakers: Speakers
    relevance: Scores


def by_words(corpus: Corpus, question: Question) -> Words:
    reading = read(question)
    speakers = speakers_meant(corpus, question, reading)
    covered = partial(coverage, corpus, said_by=speakers.names)
    relevance = EVERY_WORD * covered(reading.wording.weighted_terms())
    for earlier in reading.context:
        relevance += EVERY_WORD_OF_CONTEXT * covered(earlier.weighted_terms())
    return Words(reading, speakers, relevance)


def rank(
    corpus: Corpus,
    question: Question,
    words: Words,
    meaning: Meaning | None,
    exclude: Collection[str],
) -> tuple[Integers, Scores]:
    """The rows that anything speaks for, and their scores."""
    reading, speakers, sittings = words.reading, words.speakers, corpus.sittings
    wanted = ~among(corpus.columns.key, exclude)
    relevance = words.relevance + (_by_meaning(corpus, words, meaning) if meaning else 0)
    # The window holds the question itself, which would make its own sitting the best.
    lent = np.maximum(relevance - CHANCE, 0) * wanted
    evidence = relevance + sittings.from_neighbours(lent) + RIGHT_SPEAKER * speakers.rows
    if reading.period:
        evidence += _timeliness(corpus, reading.period)

    if question.period:
        wanted &= _said_in(corpus, question.period)
    if meaning is None and question.text.strip():
        wanted &= evidence > 0

    scores = evidence + sittings.from_the_best(lent) + IS_A_QUESTION * corpus.columns.asks
    scores += (TELLS_WHEN_ASKED if reading.asks_when else TELLS_WHEN) * corpus.columns.tells_when
    if len(facts := np.flatnonzero(corpus.columns.of_kind(Kind.FACT))):
        scores[facts] += fact_merits(corpus, facts, question.now)
    rows = np.flatnonzero(wanted)
    return rows, scores[rows]


def _by_meaning(corpus: Corpus, words: Words, meaning: Meaning) -> Scores:
    nearness = meaning.standardised()
    for name in words.speakers.names:
        # To an embedder, "Thanks, Ann!" is near any question about Ann. Take that much off.
        if len(calling := corpus.having_all([name])) > 1:
            nearness[calling] -= nearness[calling].sum() / (len(calling) + 1)
    return nearness * MEANING_WITHOUT_A_SUBJECT if words.reading.only_a_date else nearness


def _timeliness(corpus: Corpus, period: Period) -> Scores:
    lateness = (corpus.columns.at - seconds(period.end)) / SOON_SECONDS
    afterwards = SOON_AFTER * (lateness >= 0) * np.maximum(1 - lateness / 2, 0)
    return np.where(_said_in(corpus, period), RIGHT_TIME, afterwards)


def _said_in(corpus: Corpus, period: Period) -> Mask:
    return (corpus.columns.at >= seconds(period.start)) & (corpus.columns.at < seconds(period.end))
