"""Why a document cannot be read, and the limits it must stay within."""

from typing import Literal

MAX_PAGES = 500
MAX_CHARACTERS = 2_000_000

Reason = Literal[
    "unsupported",
    "scanned",
    "damaged",
    "encrypted",
    "empty",
    "too_many_pages",
    "too_long",
    "too_complex",
]


class UnreadableError(Exception):
    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason
