"""How a memory is shown to a model: on one line, as quoted data, with its speaker and date."""

import json
from collections.abc import Iterable
from datetime import datetime, tzinfo

from memory.records import Kind, Memory


def quoted(text: str) -> str:
    """No text can end the quotation, or start a line of its own."""
    return json.dumps(text, ensure_ascii=False)


def long_date(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


class Speakers:
    """Names for one prompt. Two people with one name are told apart, and none passes as the bot."""

    BOT = "Assistant"

    def __init__(self, same_person: Iterable[str] = ()) -> None:
        self._same_person = dict.fromkeys(same_person, "self")
        self._bearers: dict[str, list[str]] = {self.BOT.casefold(): ["bot"]}

    def name(self, owner: str, shown_as: str) -> str:
        name = " ".join(shown_as.replace(":", " ").replace('"', " ").split())[:40] or "User"
        bearers = self._bearers.setdefault(name.casefold(), [])
        person = self._same_person.get(owner, owner)
        if person not in bearers:
            bearers.append(person)
        rank = bearers.index(person)
        return f"{name} ({rank + 1})" if rank else name

    def label(self, memory: Memory) -> str:
        if memory.kind is Kind.REPLY:
            return self.BOT
        if memory.kind is Kind.DIGEST:
            return "Summary"
        name = self.name(memory.owner, memory.speaker)
        if memory.kind is Kind.SHARED:
            return f"{name} shared {quoted(memory.origin)}"
        if memory.kind is Kind.FACT:
            return f"Reminder for {name}" if memory.source == "reminder" else f"About {name}"
        return name

    def line(self, memory: Memory, zone: tzinfo, text: str | None = None) -> str:
        when = long_date(memory.at.astimezone(zone))
        if memory.until:
            when += f", no longer so since {long_date(memory.until.astimezone(zone))}"
        return f"[{when}] {self.label(memory)}: {quoted(text or memory.text)}"
