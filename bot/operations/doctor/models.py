"""Do the models and the embedder answer?"""

import asyncio
import io
import wave
from collections.abc import AsyncIterator, Awaitable

from adapters.platform import Finding
from bot.config.settings import Settings
from bot.models.endpoint import Endpoint
from bot.models.failures import ModelError, UnusableAnswerError
from bot.models.request import GREETING, Request
from bot.operations.base_urls import missing_v1
from bot.resources import chat_models, embedder_for
from bot.turn.tools.table import TOOLS
from memory.embedding.hosted import HostedEmbedder
from memory.embedding.vectors import EmbedderError


async def check_models(settings: Settings) -> AsyncIterator[Finding]:
    for fault in await asyncio.to_thread(missing_v1, settings):
        yield Finding(False, fault)
    with chat_models(settings) as (settings, trial):
        endpoint = Endpoint(settings, trial)
        calls = [
            _attempt("LOCAL_MODEL" if trial else name, model, _greet(endpoint, model))
            for model, name in _named_models(settings).items()
        ]
        # Many endpoints take no audio, so the default is not held against them.
        if "transcription_model" in settings.model_fields_set and not trial:
            model = settings.transcription_model
            calls.append(_attempt("TRANSCRIPTION_MODEL", model, _transcribe(endpoint, model)))
        try:
            findings = await asyncio.gather(*calls)
        finally:
            await endpoint.close()
    for finding in findings:
        yield finding


def _named_models(settings: Settings) -> dict[str, str]:
    """Each model once, with the first setting that names it."""
    names = dict[str, str]()
    for name in ("chat_model", "light_model", "memory_model", "vision_model"):
        if model := getattr(settings, name):
            names.setdefault(model, name.upper())
    for model in settings.fallback_models:
        names.setdefault(model, "FALLBACK_MODELS")
    return names


async def _greet(endpoint: Endpoint, model: str) -> str:
    request = Request.instructed(*GREETING, tools=[TOOLS["remember"].schema])
    answer = await endpoint.complete(model, request)
    if not (answer.text or answer.tool_calls):
        raise UnusableAnswerError("the answer was empty")
    has_tools = "tools" not in answer.response_metadata["left_out"]
    return "answers" if has_tools else "answers, but takes no tools, so it cannot act on requests"


async def _transcribe(endpoint: Endpoint, model: str) -> str:
    await endpoint.transcribe(model, "silence.wav", _silence())
    return "answers"


async def _attempt(setting: str, model: str, call: Awaitable[str]) -> Finding:
    try:
        return Finding(True, f"{setting} {model} {await call}.")
    except ModelError as error:
        fix = f"Check {setting}, OPENAI_BASE_URL and OPENAI_API_KEY."
        return Finding(False, f"{setting} {model}: {error}. {fix}")


def _silence() -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(bytes(32_000))
    return file.getvalue()


async def check_embedder(settings: Settings) -> AsyncIterator[Finding]:
    embedder = embedder_for(settings)
    try:
        (vector,) = await embedder.embed(["Hello!"])
        finding = Finding(True, f"{embedder.name} gives vectors of {len(vector)} dimensions.")
    except EmbedderError as error:
        url = "EMBEDDING_BASE_URL" if settings.embedding_base_url else "OPENAI_BASE_URL"
        key = "EMBEDDING_API_KEY" if settings.embedding_api_key else "OPENAI_API_KEY"
        finding = Finding(False, f"{error} Check EMBEDDING_MODEL, {url} and {key}.")
    finally:
        if isinstance(embedder, HostedEmbedder):
            await embedder.close()
    yield finding
