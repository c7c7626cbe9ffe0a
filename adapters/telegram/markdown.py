"""A model's Markdown as runs of styled text. What cannot be styled is shown as it was written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode
from rich.cells import cell_len

from adapters.markdown import Parser, grid, loses_words

MAX_GRID_COLUMNS = 42  # About what a phone shows of fixed-width text before it wraps.
RULE = "⎯" * 10


class Style(NamedTuple):
    type: str
    """A Bot API entity type."""
    url: str | None = None
    language: str | None = None


Styles = tuple[Style, ...]


class Run(NamedTuple):
    text: str
    styles: Styles = ()
    """Outermost first."""


BOLD, QUOTE, CODE = Style("bold"), Style("blockquote"), Style("code")
_STYLE_OF = {
    "strong": BOLD,
    "heading": BOLD,
    "em": Style("italic"),
    "s": Style("strikethrough"),
    "blockquote": QUOTE,
}

_MARKUP = re.compile(r"[*_`~\[<>|#\\]|^[ \t]*[-+]", re.MULTILINE)
_SAFE_URL = re.compile(r"https?://[\w-]+(\.[\w-]+)+(:\d+)?([/?#]\S*)?", re.IGNORECASE)


class _Parser(Parser):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        """Any other link stays as text: Telegram rejects a relative one, and `tg://user` pings."""
        return _SAFE_URL.fullmatch(url) is not None


_PARSER = _Parser()


def render(markdown: str) -> list[Run]:
    if not _MARKUP.search(markdown):
        return [Run(markdown)]
    try:
        return list(_joined(_blocks(markdown), Run("\n\n")))
    except RecursionError:  # The parser limits the nesting of everything but emphasis.
        return [Run(markdown)]


def _blocks(markdown: str) -> Iterator[list[Run]]:
    lines = re.split(r"\r\n?|\n", markdown)
    for node in SyntaxTreeNode(_PARSER.parse(markdown)).children:
        source = "\n".join(lines[slice(*node.map or (0, 0))])
        runs = list(_runs(node, (), ""))
        yield runs if _keeps_words(source, runs) else [Run(source)]


def _keeps_words(source: str, runs: Sequence[Run]) -> bool:
    styles = [style for run in runs for style in run.styles]
    kept = [run.text for run in runs] + [style.url or style.language or "" for style in styles]
    return not loses_words(source, "".join(kept))


def _runs(node: SyntaxTreeNode, styles: Styles, indent: str) -> Iterator[Run]:
    if (style := _STYLE_OF.get(node.type)) and style not in styles:
        styles = (*styles, style)
    match node.type:
        case "text":
            yield Run(node.content, styles)
        case "softbreak" | "hardbreak":
            yield Run("\n" + indent, styles)
        case "hr":
            yield Run(RULE, styles)
        case "code_inline":
            in_link = any(style.url for style in styles)
            yield Run(node.content, styles if in_link else _fixed_width(styles, CODE))
        case "fence" | "code_block":
            language = next(iter(node.info.split()), None)
            yield Run(node.content.rstrip(), _fixed_width(styles, Style("pre", language=language)))
        case "link" | "image":
            yield from _link(node, styles, indent)
        case "table":
            yield from _table(node, styles)
        case "list_item":
            marker = f"{node.info}{node.markup} " if node.info else "• "
            yield Run(marker, styles)
            yield from _children(node, styles, indent + "    ", "\n")
        case "bullet_list" | "ordered_list":
            yield from _children(node, styles, indent, "\n")
        case "blockquote":
            yield from _children(node, styles, indent, "\n\n")
        case _:
            yield from _children(node, styles, indent)


def _children(node: SyntaxTreeNode, styles: Styles, indent: str, gap: str = "") -> Iterator[Run]:
    blocks = (_runs(child, styles, indent) for child in node.children)
    return _joined(blocks, Run(gap and gap + indent, styles))


def _joined(blocks: Iterable[Iterable[Run]], gap: Run) -> Iterator[Run]:
    for index, block in enumerate(blocks):
        if index and gap.text:
            yield gap
        yield from block


def _fixed_width(styles: Styles, style: Style) -> Styles:
    """Telegram lets nothing but a quotation contain code."""
    return (QUOTE, style) if QUOTE in styles else (style,)


def _link(node: SyntaxTreeNode, styles: Styles, indent: str) -> list[Run]:
    url = str(node.attrs.get("href") or node.attrs.get("src") or "")
    if url and not any(style.url for style in styles):
        styles = (*styles, Style("text_link", url=url))
    label = list(_children(node, styles, indent))
    return label if _text(label).strip() else [Run(url, styles)]


def _table(node: SyntaxTreeNode, styles: Styles) -> Iterable[Run]:
    """A fixed-width grid where that fits a phone; otherwise each row as labelled lines."""
    rows = [row.children for section in node.children for row in section.children]
    cells = [[list(_runs(cell, styles, "")) for cell in row] for row in rows]
    lines = grid([[_text(cell) for cell in row] for row in cells])
    links = any(child.type in ("link", "image") for child in node.walk())
    if len(rows) == 1 or (not links and max(map(cell_len, lines)) <= MAX_GRID_COLUMNS):
        return [Run("\n".join(lines), _fixed_width(styles, Style("pre")))]
    headings = [list(_runs(cell, (*styles, BOLD), "")) for cell in rows[0]]
    labels = [[*heading, Run(": ", styles)] if _text(heading) else [] for heading in headings]
    records = (_joined(map(list.__add__, labels, row), Run("\n", styles)) for row in cells[1:])
    return _joined(records, Run("\n\n", styles))


def _text(runs: Iterable[Run]) -> str:
    return "".join(run.text for run in runs)
