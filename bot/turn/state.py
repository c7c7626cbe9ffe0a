"""What a turn carries through the graph. Only ids are checkpointed; text is untracked."""

from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import Annotated

from langchain_core.messages import BaseMessage
from langgraph.channels import UntrackedValue

from adapters.outgoing import Reply
from bot.caller import Caller
from bot.queue.claims import Claim
from bot.queue.courier import Courier
from bot.threads import Checkpointed
from bot.turn.prompt import Material, Prompt
from bot.turn.said import Said
from memory.checkpoints import Step
from memory.embedding.vectors import Vector
from memory.records import Memory


@dataclass
class Turn:
    """The graph's context: the request going in, and the reply coming out."""

    caller: Caller
    """As of the last of the turn's messages."""
    claim: Claim
    said: Said
    courier: Courier

    own_earlier_words: list[Memory] = field(default_factory=list)
    """This person's messages in the window."""
    described: list[Memory] = field(default_factory=list)
    """What the pictures showed."""
    looked_up: list[Memory] = field(default_factory=list)
    """What tools showed the model, or stored for it."""
    footnotes: list[str] = field(default_factory=list)
    """Fixed lines that follow the answer, such as the time that a reminder was set for."""
    reply: Reply | None = None
    """Set before `record`, it stands in for an answer, and stays out of history."""
    storing: Awaitable[None] | None = None
    """Begun by `record`. Nothing may be sent until it has ended well."""
    chores: list[Step] = field(default_factory=list)
    """Done while the reply is on its way. The job waits for them, and a retry makes them up."""

    @property
    def needs_answer(self) -> bool:
        """Not if it was only overheard, or was answered before a crash."""
        return self.caller.event.awaits_reply and self.reply is None


class State(Checkpointed, total=False):
    material: Annotated[Material, UntrackedValue(Material)]
    vectors: Annotated[dict[str, Vector], UntrackedValue(dict)]
    prompt: Annotated[Prompt, UntrackedValue(Prompt)]
    exchange: Annotated[list[BaseMessage], UntrackedValue(list)]
    """The model's messages in this turn, and the results of its tool calls."""
