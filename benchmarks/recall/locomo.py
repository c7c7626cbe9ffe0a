"""LoCoMo: long conversations, with questions that cite their evidence."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import accumulate, count, takewhile
from statistics import fmean

UNANSWERABLE = 5


@dataclass(frozen=True)
class Turn:
    speaker: str
    text: str
    at: datetime

    @property
    def line(self):
        return f"[{self.at.day} {self.at:%B %Y}] {self.speaker}: {self.text}"


@dataclass(frozen=True)
class Query:
    text: str
    evidence: frozenset[int]
    asker: str = "a third person"


@dataclass(frozen=True)
class Conversation:
    turns: list[Turn]
    queries: list[Query]

    def in_first_person(self):
        speakers = {turn.speaker for turn in self.turns}
        return Conversation(self.turns, [_first_person(q, speakers) for q in self.queries])

    def recalled(self, query, ranking, budget):
        """The share of the evidence among the lines that fit, taken in rank order."""
        spent = accumulate(len(self.turns[turn].line) + 1 for turn in ranking)
        taken = {turn for turn, total in zip(ranking, spent, strict=True) if total <= budget}
        return len(taken & query.evidence) / len(query.evidence)


def evidence_recall(conversations, rankings, budget):
    """In percent. `rankings` has, for each conversation and query, turn numbers, best first."""
    return 100 * fmean(
        conversation.recalled(query, ranking, budget)
        for conversation, ranked in zip(conversations, rankings, strict=True)
        for query, ranking in zip(conversation.queries, ranked, strict=True)
    )


def read(path):
    return [_conversation(sample) for sample in json.loads(path.read_text(encoding="utf-8"))]


def _conversation(sample):
    log, turns, numbers = sample["conversation"], [], {}
    for sitting in takewhile(log.__contains__, (f"session_{n}" for n in count(1))):
        at = datetime.strptime(log[f"{sitting}_date_time"], "%I:%M %p on %d %B, %Y").replace(
            tzinfo=UTC
        )
        for said in log[sitting]:
            picture = f" [image: {said['blip_caption']}]" if said.get("blip_caption") else ""
            numbers[said["dia_id"]] = len(turns)
            turns.append(Turn(said["speaker"], said["text"].strip() + picture, at))
    queries = []
    for item in sample["qa"]:
        cited = re.findall(r"D\d+:\d+", str(item.get("evidence")))
        evidence = frozenset(numbers[id_] for id_ in cited if id_ in numbers)
        if evidence and item["category"] != UNANSWERABLE:
            queries.append(Query(item["question"], evidence))
    return Conversation(turns, queries)


def _first_person(query, speakers):
    """As the first speaker whom it names would ask it. By rule, so the grammar is rough."""
    named = re.search(rf"\b({'|'.join(map(re.escape, speakers))})\b", query.text)
    if not named:
        return query
    name, text = re.escape(named[0]), query.text
    for pattern, replacement in (
        (rf"\b{name}['’]s?(?!\w)", "my"),
        (rf"\b(to|for|with|about|of|by|from) {name}\b", r"\1 me"),
        (rf"\b{name}\b", "I"),
        (r"\b([Dd])oes I\b", r"\1o I"),
        (r"\b([Hh])as I\b", r"\1ave I"),
        (r"\b[Ii]s I\b", "am I"),
    ):
        text = re.sub(pattern, replacement, text)
    if not any(other in text for other in speakers):
        text = re.sub(r"\b(he|she)\b", "I", re.sub(r"\b(his|her)\b", "my", text))
    return Query(text, query.evidence, asker=named[0])
