"""From a reply's text to Discord's dialect of Markdown, with every character kept."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from markdown_it.tree import SyntaxTreeNode
from rich.cells import cell_len

from adapters.markdown import Parser, grid, loses_words

MAX_GRID_COLUMNS = 60
"""In characters. A wider code block wraps, which scrambles a table."""

_URL = r"https?://(?:[^\s<>()`]|\([^\s<>()`]{0,80}\)){1,800}(?<![.,:;!?'\"*\]])"
_MARKUP = re.compile(
    rf"""(?P<url>{_URL})
    | (?P<indent>^[ ]*) (?P<sign>[-+](?=[ \#]) | \#(?=\#*[ ]) | >)
    | (?P<number>^[ ]*\d+) \.(?=[ ])
    | [\\*_~|`] | (?<=\])\( | <(?=[@\#:/]|\w+:)""",
    re.MULTILINE | re.VERBOSE,
)
_PARSER = Parser().disable("image")
_WRAPPERS = {"em": "*", "strong": "**", "s": "~~"}


@dataclass(frozen=True)
class Block:
    text: str
    language: str | None = None
    """Set, if only to the empty string, for code."""


def escape(text: str) -> str:
    def escaped(markup: re.Match[str]) -> str:
        if markup["url"]:  # A backslash would break the link. The brackets also stop its preview.
            return f"<{markup['url']}>"
        return f"{markup[0][:-1]}\\{markup[0][-1]}"

    return _MARKUP.sub(escaped, text)


def from_plain(text: str) -> list[Block]:
    return [Block(escape(text))]


def from_markdown(markdown: str) -> list[Block]:
    try:
        blocks = _blocks(SyntaxTreeNode(_PARSER.parse(markdown)).children)
    except RecursionError:  # A model stuck on `*` nests emphasis hundreds deep.
        return from_plain(markdown)
    shown = "".join(block.text + (block.language or "") for block in blocks)
    return from_plain(markdown) if loses_words(markdown, shown) or not shown.strip() else blocks


def _blocks(nodes: Iterable[SyntaxTreeNode]) -> list[Block]:
    return [block for node in nodes for block in _block(node)]


def _block(node: SyntaxTreeNode) -> list[Block]:
    match node.type:
        case "fence" | "code_block":
            return _code(node.content.removesuffix("\n"), node.info.strip())
        case "heading":
            level = min(int(node.tag[1]), 3)  # Discord has no smaller ones.
            return [Block(f"{'#' * level} {_inline(node)}")]
        case "hr":
            return [Block("─" * 12)]
        case "blockquote":
            return [_prefixed(block, "> ", "> ") for block in _blocks(node.children)]
        case "bullet_list" | "ordered_list":
            return _tightened(block for item in node.children for block in _list_item(item))
        case "table":
            return _table([row.children for section in node.children for row in section.children])
        case _:
            return [Block(_inline(node))]


def _code(code: str, info: str = "") -> list[Block]:
    # Nothing escapes a fence within a fence, so an invisible character breaks it up.
    code = re.sub("`(?=``)|(?<=`)`(?=`)", "`\N{ZERO WIDTH SPACE}", code)
    if re.fullmatch(r"[A-Za-z0-9_+#.-]{0,20}", info):
        return [Block(code, info)]
    return [Block(escape(info)), Block(code, "")]


def _list_item(item: SyntaxTreeNode) -> list[Block]:
    marker = f"{item.info}. " if item.info else "- "
    indent = " " * len(marker)
    blocks = _blocks(item.children)
    if not blocks or blocks[0].language is not None:
        blocks.insert(0, Block(""))
    first, *rest = blocks
    return [_prefixed(first, marker, indent), *(_prefixed(block, indent, indent) for block in rest)]


def _prefixed(block: Block, first_line: str, other_lines: str) -> Block:
    if block.language is not None:  # An indent would become part of the code.
        return block
    return Block(first_line + block.text.replace("\n", f"\n{other_lines}"))


def _tightened(blocks: Iterable[Block]) -> list[Block]:
    merged: list[Block] = []
    for block in blocks:
        if merged and merged[-1].language is None and block.language is None:
            merged[-1] = replace(block, text=f"{merged[-1].text}\n{block.text}")
        else:
            merged.append(block)
    return merged


def _table(rows: list[list[SyntaxTreeNode]]) -> list[Block]:
    """Discord has no tables: a narrow one becomes a grid, a wide one a paragraph per row."""
    cells = [[_bare(cell) for cell in row] for row in rows]
    lines = grid(cells)
    header, *body = cells
    has_links = any(node.type == "link" for row in rows for cell in row for node in cell.walk())
    if body and (has_links or max(map(cell_len, lines)) > MAX_GRID_COLUMNS):
        labels = [f"**{escape(name)}**: " if name else "" for name in header]
        return [
            Block("\n".join(label + _inline(cell) for label, cell in zip(labels, row, strict=True)))
            for row in rows[1:]
        ]
    return _code("\n".join(lines))


def _inline(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text":
            return escape(node.content)
        case "softbreak" | "hardbreak":
            return "\n"
        case "code_inline" if "``" in node.content:
            return escape(node.content)
        case "code_inline":
            return f"`` {node.content} ``" if "`" in node.content else f"`{node.content}`"
        case "link":
            return _link(_bare(node), str(node.attrs["href"]), str(node.attrs.get("title", "")))
        case kind:
            wrapper = _WRAPPERS.get(kind, "")
            return wrapper + "".join(map(_inline, node.children)) + wrapper


def _link(label: str, url: str, title: str) -> str:
    if label in ("", url):
        return escape(f"{url} {title}".strip())
    # A masked link shows its label's backslashes, and refuses a label that is itself an address.
    if not title and re.fullmatch(_URL, url) and not re.search(r"[\\*_~|`<\[\]]|://", label):
        return f"[{label}](<{url}>)"
    return escape(f"{label} ({f'{url} {title}'.strip()})")


def _bare(node: SyntaxTreeNode) -> str:
    """Its words without their formatting."""
    return "".join(
        " " if leaf.type.endswith("break") else leaf.content
        for leaf in node.walk(include_self=False)
        if leaf.token and not leaf.children
    )
