"""Reading what /import is given: an export, or a list of memories from another assistant."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pydantic import ValidationError

from bot.attachments.plain_text import decode_text, normalised
from bot.caller import RefusalError
from bot.transfer.archive import FORMAT, VERSION, opened, unpack
from bot.transfer.entries import Entry, Packed, pack_entry, unpack_entry
from memory.facts import IMPORTANT, MAX_FACT_CHARACTERS
from memory.records import Kind

MAX_LISTED = 5000
MAX_ENTRIES = 500_000

_JSON = re.compile(r'\s*(\{|\[\s*["{\]])')
_FENCED = re.compile(r"^ *```[^\n]*\n(.*?)(?:^ *```|\Z)", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"#{1,6}\s.*|[-=*_]{3,}|[^:]{1,80}:|\*\*[^*]+\*\*:?")
_BULLET = re.compile(r"(?:[-*+–—]\s|[•·‣◦▪●]|\d{1,4}[.)]\s)\s*")
_DATE = re.compile(r"\[(\d{4}-\d\d-\d\d|unknown)\][\s.:–—-]*|(\d{4}-\d\d-\d\d)\s*[:–—-]\s+")
_CHATTER = re.compile(r"[^\W\d]\S*(\s+\S+){3,}[.!?:]")
_FRAGMENT_WORDS = 2
_INVISIBLE = str.maketrans("", "", "\u200b\ufeff\x1a")
_TEXT_FIELDS = ("text", "memory", "content")


@dataclass(frozen=True)
class Parsed:
    entries: list[Packed]
    language: str | None = None


def parse_file(content: bytes, name: str, now: datetime) -> Parsed:
    """An export is read line by line, as its whole text may take hundreds of megabytes."""
    with opened(content, name) as file:
        try:
            heading, lines = unpack(file)
            return _exported(heading, (json.loads(normalised(line.decode())) for line in lines))
        except (RecursionError, ValueError):  # A list, or an export that is reformatted or broken.
            file.seek(0)
        text = decode_text(file.read())
    if text is None:
        raise RefusalError("files.unsupported", name=name)
    if not text or text.isspace():
        raise RefusalError("files.empty", name=name)
    return parse(text, now)


def parse(text: str, now: datetime) -> Parsed:
    """All of it is checked before any is stored, so a bad file changes nothing."""
    if fenced := _FENCED.findall(text if not _JSON.match(text) else ""):
        text = "\n".join(fenced)  # The rest is the assistant's own talk.
    if not _JSON.match(text):
        if f'"{FORMAT}"' in text:
            raise RefusalError("transfer.bad_json", line=1)
        return Parsed(_listed(_lines(text), now))
    try:
        data = json.loads(text, object_hook=_packed_if_entry)
    except json.JSONDecodeError as error:
        raise RefusalError("transfer.bad_json", line=error.lineno) from None
    except (RecursionError, ValueError):
        raise RefusalError("transfer.unknown_format") from None
    items = data.get("memories") if isinstance(data, dict) else data
    if isinstance(data, dict) and data.get("format") == FORMAT:
        return _exported(data, items if isinstance(items, list) else None)
    if not isinstance(items, list):
        raise RefusalError("transfer.unknown_format")
    return Parsed(_listed([(number, _text_of(item)) for number, item in enumerate(items, 1)], now))


def _packed_if_entry(found: dict[str, Any]) -> Packed | dict[str, Any]:
    """Called for each object as it is read, which also lets the event loop run meanwhile."""
    with suppress(ValidationError):
        return pack_entry(found)
    return found


def _exported(heading: dict[str, Any], memories: Iterable[object] | None) -> Parsed:
    if (version := heading.get("version")) != VERSION:
        is_newer = isinstance(version, int) and version > VERSION
        raise RefusalError("transfer.newer_version" if is_newer else "transfer.unknown_format")
    if memories is None:
        raise RefusalError("transfer.unknown_format")
    entries = []
    for number, item in enumerate(memories, start=1):
        if number > MAX_ENTRIES:
            raise RefusalError("transfer.too_many", limit=MAX_ENTRIES)
        try:
            entries.append(Packed(item) if isinstance(item, bytes) else pack_entry(item))
        except ValidationError as error:
            field = ".".join(map(str, error.errors()[0]["loc"]))
            raise RefusalError("transfer.bad_entry", number=number, field=field) from None
    settings = heading.get("settings")
    language = settings.get("language") if isinstance(settings, dict) else None
    return Parsed(entries, language if isinstance(language, str) else None)


def _text_of(item: Any) -> str:
    if isinstance(item, bytes):
        return unpack_entry(Packed(item)).text
    if isinstance(item, dict):
        item = next((item[field] for field in _TEXT_FIELDS if field in item), None)
    if not isinstance(item, str):
        raise RefusalError("transfer.unknown_format")
    return item


def _lines(text: str) -> list[tuple[int, str]]:
    """One memory a line, except that an indented line goes on from the bullet above it."""
    items: list[tuple[int, str]] = []
    heading, bullet_indent = "", None
    for number, raw in _without_chatter(text.translate(_INVISIBLE).split("\n")):
        line, indent = raw.strip(), len(raw) - len(raw.lstrip())
        bullet = _BULLET.match(line)
        if not bullet and line and bullet_indent is not None and indent > bullet_indent:
            items[-1] = (items[-1][0], f"{items[-1][1]} {line}")
            continue
        item, bullet_indent = (line[bullet.end() :], indent) if bullet else (line, None)
        if _HEADING.fullmatch(item):
            heading, bullet_indent = item.strip("#*-=_: "), None
        elif item:
            # "peanuts" means nothing without the "Allergies" above it.
            is_fragment = heading and len(item.split()) <= _FRAGMENT_WORDS
            items.append((number, f"{heading}: {item}" if is_fragment else item))
    return items


def _without_chatter(lines: list[str]) -> list[tuple[int, str]]:
    """Drops an assistant's greeting and sign-off: a sentence apart, at either end of bullets."""
    numbered = list(enumerate(lines, start=1))
    filled = [at for at, line in enumerate(lines) if line.strip()]
    if len(filled) < 3 or not any(_BULLET.match(line.strip()) for line in lines):
        return numbered
    ends = ((filled[0], filled[1]), (filled[-1], filled[-2]))
    chatter = {
        at for at, near in ends if abs(at - near) > 1 and _CHATTER.fullmatch(lines[at].strip())
    }
    return [line for at, line in enumerate(numbered) if at not in chatter]


def _listed(items: list[tuple[int, str]], now: datetime) -> list[Packed]:
    worded = [(number, text) for number, text in items if re.search(r"\w", text)]
    if len(worded) > MAX_LISTED:
        raise RefusalError("transfer.too_many", limit=MAX_LISTED)
    return [pack_entry(_fact(number, text, now)) for number, text in worded]


def _fact(number: int, line: str, now: datetime) -> Entry:
    text, at = " ".join(line.split()), now
    if len(text) > MAX_FACT_CHARACTERS:
        raise RefusalError("transfer.line_too_long", number=number, limit=MAX_FACT_CHARACTERS)
    try:
        if dated := _DATE.match(text):
            day, text = dated[1] or dated[2], text[dated.end() :] or text
            # Noon, so that it shows as the same day in nearly every zone.
            at = (
                now
                if day == "unknown"
                else datetime.fromisoformat(day).replace(hour=12, tzinfo=UTC)
            )
        return Entry(kind=Kind.FACT, at=at, text=text, source="told", importance=IMPORTANT)
    except ValueError:
        raise RefusalError("transfer.bad_entry", number=number, field="date") from None
