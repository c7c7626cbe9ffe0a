"""A thread's checkpoint, outside a turn. It holds ids, so a stale one can bring no text back."""

from collections.abc import Sequence
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph.state import CompiledStateGraph

from memory.checkpoints import Step, latest_only

Graph = CompiledStateGraph[Any, Any, Any, Any]


class Checkpointed(TypedDict, total=False):
    window: list[str]
    since: int
    """The order of the latest /new."""


def config_for(thread: str, held_back: list[Step] | None = None) -> RunnableConfig:
    return latest_only(thread, Checkpointed.__optional_keys__, held_back)


async def read(graph: Graph, thread: str) -> Checkpointed:
    values = (await graph.aget_state(config_for(thread))).values
    return {"window": values.get("window", []), "since": values.get("since", 0)}


async def restart(graph: Graph, thread: str, order: int) -> None:
    await graph.aupdate_state(config_for(thread), {"window": [], "since": order}, "record")


async def swap(graph: Graph, thread: str, old: Sequence[str], new: Sequence[str]) -> None:
    window = (await read(graph, thread))["window"]
    if old and old[0] in window:
        at = window.index(old[0])
        window = [*window[:at], *new, *(id_ for id_ in window[at:] if id_ not in old)]
        await graph.aupdate_state(config_for(thread), {"window": window}, "record")
