"""The SDK's chat completions, streamed through its own `post`, which takes less processor time."""

from functools import cached_property
from typing import Any

from openai import AsyncStream, omit
from openai.resources.chat.completions import AsyncCompletions
from openai.types.chat import ChatCompletionChunk
from pydantic_core import to_json

from memory.detached import detached

_OPTIONS = {"extra_headers", "extra_query", "extra_body", "timeout"}
_TELEMETRY = "Lang Package-Version OS Arch Runtime Runtime-Version Async Retry-Count Read-Timeout"
_WITHOUT_TELEMETRY = {f"X-Stainless-{name}": omit for name in _TELEMETRY.split()}


class Completions(AsyncCompletions):
    async def create(self, **payload: Any) -> Any:
        is_plain = payload.get("stream") and _OPTIONS.isdisjoint(payload)
        return await detached(self._stream(payload) if is_plain else super().create(**payload))

    async def _stream(self, payload: dict[str, Any]) -> AsyncStream[ChatCompletionChunk]:
        """The SDK's `create` would go through every field twice, though these are plain JSON."""
        return await self._client.post(
            self._url,
            content=to_json(payload),
            options={"headers": _WITHOUT_TELEMETRY, "security": {"bearer_auth": True}},
            cast_to=ChatCompletionChunk,
            stream=True,
            stream_cls=AsyncStream[ChatCompletionChunk],
        )

    @cached_property
    def _url(self) -> str:
        return str(self._client.base_url.join("chat/completions"))
