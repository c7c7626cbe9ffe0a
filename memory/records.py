"""The things that are remembered. Each text is stored once, in one of these."""

import base64
import hashlib
import json
import secrets
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

Namespace = tuple[str, ...]
FactKind = Literal["profile", "preference", "event", "plan"]
Trait = Literal["name", "language", "time_zone", "form_of_address", "instructions"]


class Kind(StrEnum):
    MESSAGE = "message"
    """A person's own words to the bot."""
    OVERHEARD = "overheard"
    """Said in a room that the bot listens to."""
    SHARED = "shared"
    """Passed on by a person but not their words: a forward, a document, what a picture showed."""
    REPLY = "reply"
    DIGEST = "digest"
    FACT = "fact"


SENT = (Kind.MESSAGE, Kind.OVERHEARD, Kind.SHARED)
EPISODES = (*SENT, Kind.REPLY)
PERSONAL = (*SENT, Kind.FACT)
"""What belongs to a person, as opposed to what the bot wrote for a whole conversation."""


def item_id(namespace: Namespace, key: str) -> str:
    """Short, since windows and replies hold dozens, and the same on every retry."""
    digest = hashlib.blake2b(json.dumps([*namespace, key]).encode(), digest_size=12).digest()
    return base64.urlsafe_b64encode(digest).decode()


def fresh_key(kind: Kind) -> str:
    """For what is learnt: learnt again after an erasure, it must not meet its old tombstone."""
    return f"{kind}:{secrets.token_hex(8)}"


class Memory(BaseModel):
    """An episode, a digest or a fact."""

    model_config = ConfigDict(frozen=True)

    owner: str
    """The person who said it; the room, for replies and digests."""
    audience: str
    key: str

    kind: Kind
    text: str = Field(repr=False)
    speaker: str = ""
    """The owner's name where it was said."""
    thread: str
    place: str = ""
    """The room's title."""
    at: AwareDatetime
    """When it was said. For a fact, the time it is valid from."""
    order: int
    """Its position in the thread, as platform times are only to the second."""
    cites: tuple[str, ...] = ()
    """The ids that it rests on; for a reply, the messages that it answers."""
    cause: str | None = None
    """The command, tool call or edit that had it stored, by its event's id."""

    # Episodes
    message: str | None = None
    """The platform's id. A long message is stored in several parts, which share this."""
    part: int = 0
    origin: str = ""
    """For what was shared: the file's name, or who first wrote it."""
    saw: tuple[str, ...] = ()
    """For a reply: the ids in its prompt's window."""
    recalled: tuple[str, ...] = ()
    """For a reply: the ids that its prompt gave as memories. For others, where they took words."""
    concerns: tuple[str, ...] = ()
    """For a reply in a room: the person it answers, and the author and id of what they quoted."""
    unlearnt: bool = False
    barren: bool = False
    """Its facts were forgotten while it was kept, so it must yield none again."""

    # Facts
    category: FactKind | None = None
    trait: Trait | None = None
    value: str | None = Field(default=None, repr=False)
    """The trait in a form that code can use, such as `Asia/Ho_Chi_Minh`."""
    source: Literal["learnt", "told", "reminder"] = "learnt"
    importance: int = 0
    uses: int = 0
    used_at: AwareDatetime | None = None
    pinned: bool = False
    until: AwareDatetime | None = None
    """When a later statement closed it."""
    fingerprint: str | None = None
    """Unique among an owner's open facts in one audience."""

    @property
    def namespace(self) -> Namespace:
        return (self.owner, "memories", self.audience)

    @cached_property
    def id(self) -> str:
        return item_id(self.namespace, self.key)

    @property
    def grounds(self) -> tuple[str, ...]:
        """If any of these is forgotten while it is being written, it must not stay.

        They are incomplete on what `Memories.load` and `pages` return.
        """
        links = (*self.cites, *self.saw, *self.recalled, *self.concerns)
        return (self.id, self.message or self.id, self.cause or self.id, *links)

    @property
    def outlasts_an_edit(self) -> bool:
        """Whatever is not simply learnt again from the edited message."""
        return self.kind is Kind.REPLY or self.source != "learnt" or self.until is not None

    def changed(self, **fields: Any) -> Self:
        """Unlike `model_copy`, it does not carry over the cached id."""
        return self.model_validate(self.model_dump() | fields)

    def to_value(self) -> dict[str, Any]:
        return self.model_dump(exclude={"owner", "audience", "key"}, exclude_defaults=True)

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> Self:
        owner, _, audience = document["namespace"]
        place = {"owner": owner, "audience": audience, "key": document["key"]}
        memory = cls.model_validate(document["value"] | place)
        memory.__dict__["id"] = document["_id"]  # Saves hashing it again.
        return memory


def ids_of(memories: Iterable[Memory]) -> list[str]:
    return [memory.id for memory in memories]


def grounds_of(memories: Iterable[Memory]) -> set[str]:
    return {id_ for memory in memories for id_ in memory.grounds}
