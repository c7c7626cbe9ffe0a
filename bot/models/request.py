"""What a model is asked."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, TypedDict

from langchain_core.messages import BaseMessage

from bot.models.features import Feature, Features
from memory.language.tokens import count_tokens

GREETING = ("Answer in one word.", "Hello!")
"""Instructions and material that any working model answers."""

_PICTURE_TOKENS = 1000


class Line(TypedDict):
    """A message as the API takes it. A prompt has dozens, and LangChain's are slow to make."""

    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    prompt: Sequence[Line]
    pictures: Sequence[str] = ()
    """Data URLs, which go with the prompt's last line."""
    exchange: Sequence[BaseMessage] = ()
    """After the prompt: the model's tool calls so far, and their results."""
    tools: Sequence[dict[str, Any]] = ()
    must_answer: bool = False
    """The tools are declared, as the exchange has calls to them, but may not be called."""
    on_text: Callable[[str], None] | None = None
    """Given all that has been streamed so far, reasoning included."""

    @classmethod
    def instructed(cls, instructions: str, material: str, **fields: Any) -> Self:
        lines = [Line(role="system", content=instructions), Line(role="user", content=material)]
        return cls(lines, **fields)

    @property
    def opening(self) -> Sequence[object]:
        """The prompt with its pictures, as it is sent."""
        if not self.pictures:
            return self.prompt
        *earlier, last = self.prompt
        pictures = [{"type": "image_url", "image_url": {"url": url}} for url in self.pictures]
        content = [{"type": "text", "text": last["content"]}, *pictures]
        return [*earlier, {"role": last["role"], "content": content}]

    @property
    def features(self) -> Features:
        used: list[Feature] = []
        if self.tools:
            used += ("tools", "reasoning")
        if self.on_text:
            used += ("streaming", "usage")
        if self.pictures:
            used.append("pictures")
        return frozenset(used)

    def estimate_tokens(self) -> int:
        texts = [*(line["content"] for line in self.prompt), *(m.text for m in self.exchange)]
        text = "".join(texts) + json.dumps(self.tools)
        return count_tokens(text) + len(self.pictures) * _PICTURE_TOKENS
