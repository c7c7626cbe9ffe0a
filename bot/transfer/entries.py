"""One memory as an export holds it."""

from dataclasses import fields
from datetime import datetime
from typing import Annotated, Any, Literal, NewType

from pydantic import AfterValidator, AwareDatetime, Field, TypeAdapter
from pydantic.dataclasses import dataclass

from bot.reminders.schedule import Schedule
from memory.episodes import MAX_PART_CHARACTERS
from memory.language.zones import zone_named
from memory.records import FactKind, Kind, Memory, Trait

Packed = NewType("Packed", bytes)
"""A checked entry as JSON. An import holds them all, and the garbage collector skips bytes."""

_Name = Annotated[str, Field(max_length=300)]


def _plausible(moment: datetime) -> datetime:
    if not 1971 <= moment.year <= 2200:
        raise ValueError("not a plausible date")
    return moment


_Moment = Annotated[AwareDatetime, AfterValidator(_plausible)]


@dataclass(slots=True)
class Entry:
    """Without whose or where it is: an import decides that, whatever the file says."""

    kind: Kind
    at: _Moment
    text: Annotated[str, Field(min_length=1, max_length=MAX_PART_CHARACTERS)]
    speaker: _Name = ""
    place: _Name = ""
    origin: _Name = ""
    part: Annotated[int, Field(ge=0, le=100_000)] = 0
    category: FactKind | None = None
    trait: Trait | None = None
    value: _Name | None = None
    source: Literal["learnt", "told", "reminder"] = "learnt"
    importance: Annotated[int, Field(ge=0, le=10)] = 0
    pinned: bool = False
    until: _Moment | None = None
    schedule: Schedule | None = None
    id: _Name = ""
    message: _Name | None = None
    cites: tuple[_Name, ...] = ()

    def __post_init__(self) -> None:
        if self.trait == "time_zone":
            self.value = zone_named(self.value or "")

    @property
    def content(self) -> dict[str, Any]:
        """The fields that a memory takes over as they are."""
        own = {"id", "message", "cites", "schedule"}
        dumped: dict[str, Any] = _ENTRY.dump_python(self, exclude=own, exclude_defaults=True)
        return dumped


_ENTRY = TypeAdapter(Entry)
_OF_A_MEMORY = [field.name for field in fields(Entry) if field.name != "schedule"]


def pack_entry(given: object) -> Packed:
    """Raises `ValidationError` unless it is an entry, or has the fields of one."""
    return Packed(_ENTRY.dump_json(_ENTRY.validate_python(given), exclude_defaults=True))


def unpack_entry(packed: Packed) -> Entry:
    return _ENTRY.validate_json(packed)


def write_entry(memory: Memory, schedule: Schedule | None) -> bytes:
    """Unchecked: whatever was stored can be taken away."""
    entry = object.__new__(Entry)
    entry.schedule = schedule
    for name in _OF_A_MEMORY:
        setattr(entry, name, getattr(memory, name))
    return _ENTRY.dump_json(entry, exclude_defaults=True)
