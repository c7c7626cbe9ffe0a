"""Checking a proposed fact. Its owner, audience and time come from messages, never the model."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory.facts import MAX_FACT_CHARACTERS, is_supported
from memory.learning.lesson import Proposal
from memory.learning.small_talk import is_small_talk
from memory.recall.words import terms
from memory.records import Kind, Memory
from memory.zones import zone_named

_FROM_THE_MESSAGE = {"owner", "audience", "speaker", "thread", "place", "at", "order"}


@dataclass(frozen=True)
class Checked:
    fact: Memory
    repeats: list[Memory]
    replaces: list[Memory]


def check(
    proposal: Proposal, number: int, stretch: Sequence[Memory], known: Sequence[Memory]
) -> Checked | None:
    text = proposal.text.strip()
    citable = [episode for episode in stretch if episode.kind is Kind.MESSAGE]
    cited = [m for m in _numbered(citable, proposal.sources) if not is_small_talk(m.text)]
    if len({message.owner for message in cited}) != 1 or len(text) > MAX_FACT_CHARACTERS:
        return None
    last = max(cited, key=lambda message: message.order)
    if not is_supported(text, " ".join(message.text for message in cited), last.speaker):
        return None
    value = proposal.value if proposal.trait else None
    if proposal.trait == "time_zone":
        value = zone_named(value or "")
    fact = Memory(
        **last.model_dump(include=_FROM_THE_MESSAGE),
        key=f"fact:{last.id}:{number}",
        kind=Kind.FACT,
        text=text,
        cites=tuple(message.id for message in cited),
        recalled=lenders(f"{text} {value or ''}", cited, [*stretch, *known]),
        category=proposal.kind,
        importance=proposal.importance,
        trait=proposal.trait if value else None,
        value=value,
    )

    def theirs(numbers: Sequence[int]) -> list[Memory]:
        return [each for each in _numbered(known, numbers) if each.owner == fact.owner]

    replaces = theirs(proposal.replaces)
    return Checked(fact, [] if replaces else theirs(proposal.same), replaces)


def lenders(text: str, sources: Sequence[Memory], shown: Sequence[Memory]) -> tuple[str, ...]:
    """What else in the prompt a text took words from, so that erasure can follow them."""
    borrowed = set(terms(text)).difference(*(terms(source.text) for source in sources))
    return tuple(each.id for each in shown if not borrowed.isdisjoint(terms(each.text)))


def _numbered(items: Sequence[Memory], numbers: Sequence[int]) -> list[Memory]:
    return [items[number - 1] for number in dict.fromkeys(numbers) if 1 <= number <= len(items)]
