"""An export: readable JSON, one entry a line, zipped when it is too large to send as it is."""

import asyncio
import io
import json
import time
import zipfile
import zlib
from collections.abc import (
    AsyncIterable,
    AsyncIterator,
    Callable,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import IO, Any

from adapters.outgoing import File
from bot.caller import RefusalError

FORMAT = "remembot-export"
VERSION = 1
NAME = "remembot-export.json"
ZIP_ABOVE_BYTES = 8 << 20  # Discord takes 10 MiB.
MAX_UNZIPPED_MEGABYTES = 100

_MAX_HEADING_BYTES = 4096
_BEFORE_ENTRIES = b',\n  "memories": [\n    '
_BETWEEN_ENTRIES = b",\n    "
_AFTER_ENTRIES = b"\n  ]\n}\n"


async def pack(
    accounts: Iterable[str], settings: Mapping[str, object], pages: AsyncIterable[Sequence[bytes]]
) -> File:
    heading = {
        "format": FORMAT,
        "version": VERSION,
        "exported_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "accounts": list(accounts),
        "settings": settings,
    }
    content = bytearray(json.dumps(heading, indent=2).removesuffix("\n}").encode())
    pieces = _listed(pages)
    async for piece in pieces:
        content += piece
        if len(content) > ZIP_ABOVE_BYTES:
            return File(NAME.replace(".json", ".zip"), await _zipped(bytes(content), pieces))
    return File(NAME, bytes(content))


async def _listed(pages: AsyncIterable[Sequence[bytes]]) -> AsyncIterator[bytes]:
    yield _BEFORE_ENTRIES
    separator = b""
    async for entries in pages:
        if entries:
            yield separator + _BETWEEN_ENTRIES.join(entries)
            separator = _BETWEEN_ENTRIES
    yield _AFTER_ENTRIES


async def _zipped(start: bytes, rest: AsyncIterable[bytes]) -> bytes:
    """Each piece is zipped while the next is being read."""
    packed, member = io.BytesIO(), zipfile.ZipInfo(NAME, time.localtime()[:6])
    member.compress_type = zipfile.ZIP_DEFLATED
    with (
        zipfile.ZipFile(packed, "w") as archive,
        archive.open(member, "w") as file,
        ThreadPoolExecutor(1, "zip") as zipper,
    ):
        write: Callable[[bytes], int] = file.write
        writing = zipper.submit(write, start)
        async for piece in rest:
            await asyncio.wrap_future(writing)
            writing = zipper.submit(write, piece)
        await asyncio.wrap_future(writing)
    return packed.getvalue()


def unpack(file: IO[bytes]) -> tuple[dict[str, Any], Iterator[bytes]]:
    """The heading, and the entries as they are read. `ValueError` where `pack` did not write it."""
    opening, found, _ = file.read(_MAX_HEADING_BYTES).partition(_BEFORE_ENTRIES)
    if not found or (heading := json.loads(opening + b"}")).get("format") != FORMAT:
        raise ValueError("not the heading of an export")
    file.seek(len(opening + found))
    return heading, _entries(file)


def _entries(file: IO[bytes]) -> Iterator[bytes]:
    while (line := file.readline()).endswith(b",\n"):
        yield line.removesuffix(b",\n")
    if line[-1:] + file.read(len(_AFTER_ENTRIES)) != _AFTER_ENTRIES:
        raise ValueError("not the end of an export")
    yield line


@contextmanager
def opened(content: bytes, name: str) -> Iterator[IO[bytes]]:
    """The file itself or, if it is a zip, the export in it, which is unzipped as it is read."""
    if not name.lower().endswith(".zip"):
        yield io.BytesIO(content)
        return
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, archive.open(NAME) as file:
            if archive.getinfo(NAME).file_size > MAX_UNZIPPED_MEGABYTES << 20:
                raise RefusalError("files.too_large", name=NAME, megabytes=MAX_UNZIPPED_MEGABYTES)
            yield file
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, EOFError):
        raise RefusalError("files.damaged", name=name) from None
