"""Reading a model's Markdown, for every platform: what only looks like markup stays text."""

import re
from collections import Counter
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from rich.cells import cell_len, set_cell_size

_NOT_MARKUP = re.compile(
    r"""(?<=[A-Za-z0-9)\]]) \* (?=[A-Za-z0-9(\[])   # 2*3*4
      | (?<=[A-Za-z0-9)]) \*\* (?=[0-9])            # x**2 + y**2
      | __\w+__                                     # __init__
      | \\[\\()\[\]{}]                              # \(x\) and \\server
    """,
    re.VERBOSE,
)


def _keep_literally(state: StateInline, silent: bool) -> bool:
    match = _NOT_MARKUP.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True


class Parser(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False})  # HTML would swallow `List<String>`.
        self.enable(["table", "strikethrough"]).disable(["entity", "reference"])
        self.inline.ruler.before("escape", "literal", _keep_literally)

    def normalizeLink(self, url: str) -> str:  # noqa: N802
        return url


def loses_words(source: str, shown: str) -> bool:
    """Markdown drops a table's surplus cells, a link's title and whatever is nested too deep."""
    return any(map(str.isalnum, Counter(source) - Counter(shown)))


def grid(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table as lines of fixed-width text."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return [" | ".join(map(set_cell_size, row, widths)).rstrip() for row in ruled]
