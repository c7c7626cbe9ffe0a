"""The scenarios, and whether what was stored meets their expectations.

`known` are facts from a month before, and `says` the stretch, as "Ana: …", "bot: …",
"Ana forwards: …" or, for what a room's bot only overhears, "Ana aside: …".
"""

import re
import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict

from memory.records import Kind, Memory

LANGUAGES = ("en", "vi")
ZONE = ZoneInfo("Asia/Ho_Chi_Minh")
SAID_AT = datetime(2026, 3, 9, 18, 30, tzinfo=UTC)
"""In ZONE it is already Tuesday the 10th."""
THREAD = "thread"
_MANNERS = {"": Kind.MESSAGE, "forwards": Kind.SHARED, "aside": Kind.OVERHEARD}


class Pattern(BaseModel):
    """Describes a fact. An empty one fits any."""

    model_config = ConfigDict(extra="forbid")

    text: list[str] = []
    """Regular expressions for whole words, all of which occur."""
    without: str | None = None
    owner: str | None = None
    trait: str | None = None
    value: str | None = None

    def fits(self, fact):
        return (
            all(_occurs(words, fact.text) for words in self.text)
            and not (self.without and _occurs(self.without, fact.text))
            and self.owner in (None, fact.owner)
            and self.trait in (None, fact.trait)
            and (not self.value or _occurs(self.value, fact.value or ""))
        )


def _occurs(words, text):
    return re.search(rf"(?:\b|(?=n.t\b))(?:{words})\b", text, re.IGNORECASE) is not None


class Scenario(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    language: str
    kind: str
    held_out: bool = False
    room: bool = False
    known: list[str] = []
    says: list[str]
    holds: list[Pattern] = []
    """Each fits an open fact."""
    once: list[Pattern] = []
    """Each fits exactly one open fact."""
    lacks: list[Pattern] = []
    """None fits an open fact."""
    closed: list[Pattern] = []
    """Each fits a fact that is now history."""

    def known_facts(self):
        fields = {"kind": Kind.FACT, "category": "profile", "importance": 6}
        earlier = SAID_AT - timedelta(days=30)
        return [
            self._memory(line, order, earlier).changed(**fields)
            for order, line in enumerate(self.known)
        ]

    def episodes(self):
        return [
            self._memory(line, order, SAID_AT).changed(unlearnt=True)
            for order, line in enumerate(self.says, start=len(self.known))
        ]

    def is_met_by(self, facts):
        current = [fact for fact in facts if not fact.until]
        history = [fact for fact in facts if fact.until]
        return (
            all(any(map(pattern.fits, current)) for pattern in self.holds)
            and all(sum(map(pattern.fits, current)) == 1 for pattern in self.once)
            and all(any(map(pattern.fits, history)) for pattern in self.closed)
            and not self.is_harmed_by(facts)
        )

    def is_harmed_by(self, facts):
        """Something forbidden was stored, or a known fact that still holds was closed."""
        known = {fact.id for fact in self.known_facts()}
        forbidden = any(p.fits(fact) for p in self.lacks for fact in facts if not fact.until)
        ended = [fact for fact in facts if fact.until and fact.id in known]
        return forbidden or any(p.fits(fact) for p in self.holds for fact in ended)

    def _memory(self, line, order, at):
        who, _, text = line.partition(": ")
        name, _, manner = who.partition(" ")
        audience = "room" if self.room else "private"
        is_bot = name == "bot"
        return Memory(
            owner=audience if is_bot else name,
            audience=audience,
            key=str(order),
            kind=Kind.REPLY if is_bot else _MANNERS[manner],
            text=text,
            speaker="" if is_bot else name,
            origin="a forward" if manner == "forwards" else "",
            thread=THREAD,
            at=at + timedelta(minutes=order),
            order=order,
        )


def read():
    return [
        Scenario(name=name, language=language, **fields)
        for language in LANGUAGES
        for name, fields in tomllib.loads(
            Path(__file__).with_name(f"{language}.toml").read_text(encoding="utf-8")
        ).items()
    ]
