"""A Markdown parser for what models write: what only looks like markup stays text."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

_NOT_EMPHASIS = re.compile(r"(?<=[A-Za-z0-9)])\*+(?=[A-Za-z0-9(])|__\w+?__")


def _keep_operators(state: StateInline, silent: bool) -> bool:
    """Read `2*3*4` and `__init__` as they are written."""
    literal = _NOT_EMPHASIS.match(state.src, state.pos, state.posMax)
    if literal:
        state.pending += "" if silent else literal[0]
        state.pos = literal.end()
    return literal is not None


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:  # noqa: N802
        return url


# This preset has tables and strikethrough, and no HTML to swallow `List<String>`.
PARSER = _Parser("js-default").disable(["entity", "reference", "image"])
PARSER.inline.ruler.before("emphasis", "operators", _keep_operators)
