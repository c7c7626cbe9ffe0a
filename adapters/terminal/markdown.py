"""A model's Markdown as rich draws it, without the characters that rich would drop."""

import re
from collections.abc import Iterator
from typing import ClassVar

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from rich.console import Console, ConsoleOptions
from rich.markdown import Markdown, MarkdownElement, TableElement
from rich.table import Table

_NOT_EMPHASIS = re.compile(r"(?<=[A-Za-z0-9)])\*+(?=[A-Za-z0-9(])|__\w+?__")


def _keep_operators(state: StateInline, silent: bool) -> bool:
    """Read `2*3*4` and `__init__` as they are written."""
    literal = _NOT_EMPHASIS.match(state.src, state.pos, state.posMax)
    if literal:
        state.pending += "" if silent else literal[0]
        state.pos = literal.end()
    return literal is not None


_PARSER = MarkdownIt("js-default").disable(["entity", "reference", "image"])
_PARSER.inline.ruler.before("emphasis", "operators", _keep_operators)


class _FoldingTable(TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Table]:
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                for column in table.columns:
                    column.overflow = "fold"
                yield table


class ModelMarkdown(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = {
        **Markdown.elements,
        "table_open": _FoldingTable,
    }

    def __init__(self, text: str) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = _PARSER.parse(text)
        for block in self.parsed:
            for token in block.children or ():
                if token.type == "softbreak":  # In a chat, a new line is meant.
                    token.type = "hardbreak"
