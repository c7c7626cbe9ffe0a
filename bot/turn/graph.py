"""The one graph that every platform feeds: recall → respond ⇄ tools → record."""

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.store.base import BaseStore
from langgraph.types import Command

from bot.threads import Graph
from bot.turn.garbage import mend_langgraph
from bot.turn.recall import recall
from bot.turn.record import record
from bot.turn.respond import respond, tools
from bot.turn.state import State, Turn

BEGIN: Command[str] = Command(goto="recall")
"""A turn has no input but its context, and so spares LangGraph the step that would take one in.

LangGraph would also take any step left in the checkpoint, but a run that fails is never saved.
"""


def build_graph(saver: BaseCheckpointSaver[str] | None, store: BaseStore | None) -> Graph:
    mend_langgraph()
    graph = StateGraph(State, context_schema=Turn)
    graph.add_node(recall)
    graph.add_node(respond)
    graph.add_node(tools)
    graph.add_node(record)
    graph.add_edge(START, "recall")
    graph.add_edge("recall", "respond")
    graph.add_edge("tools", "respond")
    graph.add_edge("record", END)
    return graph.compile(saver, store=store)
