"""A reply's text as messages that fit Telegram's limits and ping no one."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from semantic_text_splitter import TextSplitter
from telegram import MessageEntity
from telegram.constants import MessageLimit

from adapters.telegram.markdown import Run, Style, render

MAX_TEXT_UNITS = int(MessageLimit.MAX_TEXT_LENGTH)  # UTF-16 code units
MAX_ENTITIES = int(MessageLimit.MESSAGE_ENTITIES)
WORD_JOINER = "\u2060"

_ADDRESS_OR_MENTION = re.compile(
    r"""(?<!\S) https?://[a-z0-9-]+ (\.[a-z]{2,})+ /[\w/@-]*   # https://example.org/@name
      | (?<![A-Za-z0-9]) (?P<sign>@) (?=\w\w)
    """,
    re.VERBOSE | re.ASCII,
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_VISIBLE_LINE = re.compile(r"[ \t]{0,200}\S")


class Span(NamedTuple):
    """Counted in code points, as Python does."""

    start: int
    end: int
    style: Style


@dataclass(frozen=True)
class Part:
    text: str
    spans: Sequence[Span] = ()

    @property
    def entities(self) -> list[MessageEntity] | None:
        return [
            MessageEntity(
                style.type,
                offset=utf16_length(self.text[:start]),
                length=utf16_length(self.text[start:end]),
                url=style.url,
                language=style.language,
            )
            for start, end, style in self.spans
        ] or None

    @property
    def plain_text(self) -> str:
        """The text with each link's address written out, for when entities are refused."""
        text = self.text
        for start, end, style in reversed(self.spans):
            if style.url and style.url != text[start:end]:
                text = f"{text[:end]} ({style.url}){text[end:]}"
        return text


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def compose(text: str, *, markdown: bool, in_room: bool) -> list[Part]:
    """The messages that show `text`: none if it is blank."""
    text = _SURROGATE.sub("\ufffd", text)
    runs = render(text) if markdown else [Run(text)]
    whole = _flatten(runs)
    if not whole.text.strip():
        whole = Part(text)
    return list(_split(_without_pings(whole) if in_room else whole))


def _flatten(runs: Iterable[Run]) -> Part:
    """Neighbours that share their outer styles share those spans, so spans always nest."""
    pieces: list[str] = []
    spans: list[Span] = []
    open_spans: list[int] = []
    position = 0
    for text, styles in (run for run in runs if run.text):
        end = position + len(text)
        for depth, style in enumerate(styles):
            if depth < len(open_spans) and spans[open_spans[depth]].style == style:
                spans[open_spans[depth]] = spans[open_spans[depth]]._replace(end=end)
            else:
                open_spans[depth:] = [len(spans)]
                spans.append(Span(position, end, style))
        del open_spans[len(styles) :]
        pieces.append(text)
        position = end
    return Part("".join(pieces), spans)


def _without_pings(whole: Part) -> Part:
    """Telegram finds @names by itself, except in code. An invisible joiner hides them from it."""
    if "@" not in whole.text:
        return whole
    code = (span for span in whole.spans if span.style.type in ("code", "pre"))
    in_code = {position for span in code for position in range(span.start, span.end)}
    joints = [
        found.end()
        for found in _ADDRESS_OR_MENTION.finditer(whole.text)
        if found["sign"] and found.start() not in in_code
    ]
    pieces = (whole.text[start:end] for start, end in pairwise([0, *joints, None]))
    spans = [
        Span(start + bisect_right(joints, start), end + bisect_right(joints, end), style)
        for start, end, style in whole.spans
    ]
    return Part(WORD_JOINER.join(pieces), spans)


def _split(whole: Part) -> Iterator[Part]:
    cut = 0
    # Blank lines at a cut go, but the next line keeps its indentation.
    while visible := _VISIBLE_LINE.search(whole.text, cut):
        start = visible.start()
        spans = [span for span in whole.spans if span.end > start]
        cut = _next_cut(whole.text, spans, start)
        text = whole.text[start:cut].rstrip()
        clipped = [
            Span(max(span.start - start, 0), min(span.end - start, len(text)), span.style)
            for span in spans
            if span.start < start + len(text)
        ]
        if text:
            yield Part(text, clipped)


def _next_cut(text: str, spans: Sequence[Span], start: int) -> int:
    window = text[start : start + MAX_TEXT_UNITS].encode("utf-16-le")[: 2 * MAX_TEXT_UNITS]
    limit = start + len(window.decode("utf-16-le", "ignore"))
    if len(spans) > MAX_ENTITIES:
        limit = min(limit, spans[MAX_ENTITIES].start)
    if limit == len(text):
        return limit
    # The most natural break in the second half: a paragraph's, a line's, a sentence's, a word's.
    reach = (limit - start + 1) // 2
    tail = text[limit - reach : limit + reach]
    cut = limit - reach + len(TextSplitter(reach, trim=False).chunks(tail)[0])
    for span in spans:
        fits_whole = span.style.type == "pre" and span.end - span.start <= MAX_TEXT_UNITS
        if fits_whole and start < span.start < cut < span.end:
            return span.end if span.end <= limit else span.start
    return cut
