"""Attachments are read from the local disk, and a reply's file is saved to it."""

import itertools
import os
from pathlib import Path

from adapters.errors import FileTooLargeError, UndeliverableError
from adapters.outgoing import File


def read_file(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as source:
            content = source.read(max_bytes + 1)
    except OSError as error:
        raise UndeliverableError(f"The file cannot be read: {error.strerror}") from None
    if len(content) > max_bytes:
        raise FileTooLargeError(f"The file is over {max_bytes} bytes")
    return content


def save_file(file: File) -> Path:
    """Save it in the current folder, under a name that is free, for its owner alone to read."""
    wanted = Path.cwd() / Path(file.name).name
    path, numbers = wanted, itertools.count(2)
    while True:
        try:
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as target:
                target.write(file.content)
        except FileExistsError:
            path = wanted.with_stem(f"{wanted.stem}-{next(numbers)}")
        else:
            return path
