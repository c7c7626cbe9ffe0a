"""A turn leaves no reference cycle, so it is freed as it ends, and full collections can be rare.

With 100 turns under way, one of those holds up every chat for 50 ms or more.
"""

import gc
from typing import Any

import langgraph.pregel.main
from langgraph.pregel._loop import AsyncPregelLoop

THRESHOLDS = (5000, 3, 20)
"""The first is more than one turn makes. Full collections come a fifth as often as by default."""


class _Loop(AsyncPregelLoop):
    """LangGraph's keeps a method bound to itself, and so the whole turn, after it has ended."""

    async def __aexit__(self, *failure: Any) -> bool | None:
        try:
            return await super().__aexit__(*failure)
        finally:
            self._checkpointer_put_after_previous = None


def mend_langgraph() -> None:
    langgraph.pregel.main.AsyncPregelLoop = _Loop  # type: ignore[attr-defined]


def collect_seldom() -> None:
    """Call it once everything is imported: that stays for good, and is not gone through again."""
    gc.freeze()
    gc.set_threshold(*THRESHOLDS)
