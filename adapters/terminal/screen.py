"""What the chat needs of a screen, be it a terminal or a pair of pipes."""

import re
from typing import Protocol

# Escape sequences and direction overrides in a reply could rewrite what the person sees.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Screen(Protocol):
    async def read_line(self) -> str | None:
        """None once the person has left."""

    async def show(self, text: str, *, markdown: bool = False) -> None: ...

    def show_draft(self, markdown: str) -> None:
        """An empty draft shows only that an answer is coming."""

    def clear_draft(self) -> None: ...


def printable(text: str) -> str:
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", "\n"))
