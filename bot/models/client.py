"""`ChatOpenAI`, but handing back what an endpoint attached to its own tool calls.

LangChain drops these fields, and without them the request that carries the tools' results fails:
- `extra_content` on a call: https://ai.google.dev/gemini-api/docs/thought-signatures
- `reasoning_content`: https://api-docs.deepseek.com/guides/thinking_mode
- `reasoning_details`, from OpenRouter: https://github.com/agno-agi/agno/issues/8794

They ride in the message's `additional_kwargs` until the turn ends, and go nowhere else.
"""

from typing import Any

import openai
from langchain_core.language_models import LanguageModelInput
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI

from bot.models.completions import Completions

Json = dict[str, Any]

PIECES = "pieces"
"""The key for the endpoint's message as it came: whole, or as a stream's deltas."""
_KEPT = ("tool_calls", "reasoning_content", "reasoning_details")


class Client(ChatOpenAI):
    def __init__(self, **fields: Any) -> None:
        super().__init__(**fields)
        self.async_client = Completions(self.root_async_client)

    def _create_chat_result(
        self, response: Json | openai.BaseModel, generation_info: Json | None = None
    ) -> ChatResult:
        result = super()._create_chat_result(response, generation_info)
        body = response if isinstance(response, dict) else response.model_dump(warnings=False)
        for generation, choice in zip(result.generations, body["choices"], strict=True):
            generation.message.additional_kwargs[PIECES] = [_kept(choice["message"])]
        return result

    def _convert_chunk_to_generation_chunk(
        self, chunk: Json, default_chunk_class: type, base_generation_info: Json | None
    ) -> ChatGenerationChunk | None:
        delta = (chunk.get("choices") or [{}])[0].get("delta") or {}
        piece = _kept(delta)
        if calls := piece.get("tool_calls"):
            # A signature may come by itself, which LangChain cannot read:
            # https://github.com/open-webui/computer/issues/224
            delta["tool_calls"] = [call for call in calls if call.get("function")]
        generation = super()._convert_chunk_to_generation_chunk(
            chunk, default_chunk_class, base_generation_info
        )
        if generation and piece:
            generation.message.additional_kwargs[PIECES] = [piece]
        return generation

    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any
    ) -> Json:
        """`opening` is plain messages that go before `input_`."""
        opening = kwargs.pop("opening")
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        messages = self._convert_input(input_).to_messages()
        for message, outgoing in zip(messages, payload["messages"], strict=True):
            if "tool_calls" in outgoing:
                _hand_back(message.additional_kwargs.get(PIECES, []), outgoing)
        payload["messages"][:0] = opening
        return payload


def _kept(message: Json) -> Json:
    return {field: message[field] for field in _KEPT if message.get(field) is not None}


def _hand_back(pieces: list[Json], outgoing: Json) -> None:
    if thoughts := [piece["reasoning_content"] for piece in pieces if "reasoning_content" in piece]:
        outgoing["reasoning_content"] = "".join(thoughts)
    if details := [part for piece in pieces for part in piece.get("reasoning_details", ())]:
        outgoing["reasoning_details"] = _whole_blocks(details)
    # Matched by order, as a call may have neither id nor index. Each begins with its name.
    calls, call = iter(outgoing["tool_calls"]), Json()
    for part in (part for piece in pieces for part in piece.get("tool_calls", ())):
        if (part.get("function") or {}).get("name"):
            call = next(calls, {})
        if part.get("extra_content"):
            call["extra_content"] = part["extra_content"]


def _whole_blocks(parts: list[Json]) -> list[Json]:
    """A stream cuts a block's text up, and its signature holds only for the whole."""
    blocks: list[Json] = []
    for part in parts:
        last = blocks[-1] if blocks else {}
        field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(part.get("type", ""))
        is_same_block = all(last.get(key) == part.get(key) for key in ("type", "index"))
        if field and is_same_block and not last.get("signature"):
            joined = (last.get(field) or "") + (part.get(field) or "")
            last |= {key: value for key, value in part.items() if value} | {field: joined}
        else:
            blocks.append(dict(part))
    return blocks
