"""An export: readable JSON, one entry a line, zipped when it is too large to send as it is."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, model_validator

from adapters.outgoing import File
from bot.caller import RefusalError
from bot.reminders.schedule import Schedule
from memory.episodes import MAX_PART_CHARACTERS
from memory.records import FactKind, Kind, Memory, Trait
from memory.zones import zone_named

FORMAT = "remembot-export"
VERSION = 1
NAME = "remembot-export.json"
ZIP_ABOVE_BYTES = 8 << 20  # Discord takes 10 MiB.
MAX_UNZIPPED_MEGABYTES = 100

_Name = Annotated[str, Field(max_length=300)]


def _plausible(moment: datetime) -> datetime:
    if not 1971 <= moment.year <= 2200:
        raise ValueError("not a plausible date")
    return moment


_Moment = Annotated[AwareDatetime, AfterValidator(_plausible)]


class Entry(BaseModel):
    """A memory without whose or where it is: an import decides that, whatever the file says."""

    kind: Kind
    at: _Moment
    text: str = Field(min_length=1, max_length=MAX_PART_CHARACTERS)
    speaker: _Name = ""
    place: _Name = ""
    origin: _Name = ""
    part: int = Field(0, ge=0, le=100_000)
    category: FactKind | None = None
    trait: Trait | None = None
    value: _Name | None = None
    source: Literal["learnt", "told", "reminder"] = "learnt"
    importance: int = Field(0, ge=0, le=10)
    pinned: bool = False
    until: _Moment | None = None
    schedule: Schedule | None = None
    id: _Name = ""
    message: _Name | None = None
    cites: list[_Name] = []

    @classmethod
    def of(cls, memory: Memory, schedule: Schedule | None) -> "Entry":
        shared: dict[str, Any] = {
            name: getattr(memory, name) for name in cls.model_fields if name != "schedule"
        }
        shared |= {"cites": list(memory.cites), "schedule": schedule}
        return cls.model_construct(**shared)

    @model_validator(mode="after")
    def _zone_exists(self) -> Self:
        if self.trait == "time_zone":
            self.value = zone_named(self.value or "")
        return self


def pack(accounts: Iterable[str], settings: Mapping[str, object], entries: Iterable[bytes]) -> File:
    heading = {
        "format": FORMAT,
        "version": VERSION,
        "exported_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "accounts": list(accounts),
        "settings": settings,
    }
    opening = json.dumps(heading, indent=2).removesuffix("\n}") + ',\n  "memories": [\n    '
    content = b"".join([opening.encode(), b",\n    ".join(entries), b"\n  ]\n}\n"])
    if len(content) <= ZIP_ABOVE_BYTES:
        return File(NAME, content)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(NAME, content)
    return File(NAME.replace(".json", ".zip"), packed.getvalue())


def unzip(content: bytes, name: str) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if archive.getinfo(NAME).file_size > MAX_UNZIPPED_MEGABYTES << 20:
                raise RefusalError("files.too_large", name=NAME, megabytes=MAX_UNZIPPED_MEGABYTES)
            return archive.read(NAME)
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, EOFError):
        raise RefusalError("files.damaged", name=name) from None
