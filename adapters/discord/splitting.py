"""Fitting formatted text into messages."""

import re
from collections.abc import Iterable, Iterator

from adapters.discord.formatting import Block

MAX_MESSAGE_LENGTH = 2000
"""Counted here in UTF-16 units, which is never less than Discord counts."""

# Best first. Within a line, no cut may leave a list or heading sign at the start of a message.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"\n\n",
        r"\n",
        r"[.!?;] (?![-+#>\d])|[。！？]",
        r" (?![-+#>]|\d+\.)",
        r"(?s:.)",
    )
]
_ESCAPE = r"\\."
_SPAN = r"`` .+? ``|`[^`]+`|\[[^\[\]]+\]\(<\S+?>\)|<http\S+?>"
_EMPHASIS = rf"(?P<sign>\*\*|\*(?=\S)|~~)(?:{_ESCAPE}|[^\\\n])+?(?P=sign)"
# What to keep in one piece, giving up more of it whenever no cut is left.
_UNBREAKABLE = [
    re.compile(pattern)
    for pattern in (f"{_ESCAPE}|{_SPAN}|{_EMPHASIS}", f"{_ESCAPE}|{_SPAN}", _ESCAPE)
]
_UNBREAKABLE_IN_CODE = [re.compile(r"\w+")]


def split(blocks: Iterable[Block], limit: int = MAX_MESSAGE_LENGTH) -> list[str]:
    messages: list[str] = []
    for block in blocks:
        for piece in _pieces(block, limit):
            # A code block brings its own margins.
            is_beside_code = piece.startswith("```") or (messages and messages[-1].endswith("```"))
            gap = "\n" if is_beside_code else "\n\n"
            if messages and _length(messages[-1] + gap + piece) <= limit:
                messages[-1] += gap + piece
            else:
                messages.append(piece)
    return messages


def _pieces(block: Block, limit: int) -> Iterator[str]:
    if block.language is None:
        prose = _cut(block.text, limit, _UNBREAKABLE)
        return (piece.lstrip("\n").rstrip() for piece in prose if piece.strip())
    opening, closing = f"```{block.language}\n", "\n```"
    pieces = _cut(block.text, limit - len(opening + closing), _UNBREAKABLE_IN_CODE)
    return (opening + piece.removesuffix("\n") + closing for piece in pieces)


def _cut(text: str, limit: int, unbreakable: list[re.Pattern[str]]) -> Iterator[str]:
    while (room := _characters_that_fit(text, limit)) < len(text):
        cut = next(_cuts(text[: 2 * room], room, unbreakable), room)
        yield text[:cut]
        text = text[cut:]
    yield text


def _cuts(text: str, room: int, unbreakable: list[re.Pattern[str]]) -> Iterator[int]:
    """The places to cut that fill at least a third of the room, best first."""
    for pattern in unbreakable:
        spans = pattern.finditer(text)
        inside = {index for span in spans for index in range(span.start() + 1, span.end())}
        for kind in _BREAKS:
            ends = [found.end() for found in kind.finditer(text, room // 3)]
            yield from (end for end in reversed(ends) if end <= room and end not in inside)


def _characters_that_fit(text: str, limit: int) -> int:
    units = text[:limit].encode("utf-16-le", "replace")[: 2 * limit]
    return len(units.decode("utf-16-le", "ignore"))


def _length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
