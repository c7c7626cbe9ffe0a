"""Every model call goes through here: its budget, its turn to run, its retries and its spares."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable
from typing import Literal, TypeVar

from cachetools import TLRUCache
from langchain_core.messages import AIMessage

from bot.config.settings import Settings
from bot.models.answers import tokens_used, usable
from bot.models.endpoint import Endpoint
from bot.models.failures import AccountError, ModelError, PromptTooLongError, UnavailableError
from bot.models.request import Request
from bot.models.usage import Payer, Spend, Usage
from bot.monitoring.metrics import ERRORS
from memory.language.tokens import count_tokens
from memory.learning import Ask

Purpose = Literal["answer", "learning", "summary", "picture", "voice"]
Result = TypeVar("Result")

MAX_ATTEMPTS = 4
MAX_WAIT_SECONDS = 60
"""A provider that asks for a longer wait gets it, but the person gets an apology."""
GIVE_UP_SECONDS = 120
"""No new attempt starts once this has passed."""

log = logging.getLogger(__name__)


def _backoff(retry: int) -> float:
    return 0.5 * 2.0**retry + random.uniform(0, 0.25)


class Models:
    def __init__(
        self,
        settings: Settings,
        endpoint: Endpoint,
        usage: Usage,
        tell_owners: Callable[[str], Awaitable[None]],
    ) -> None:
        self._settings = settings
        self.endpoint = endpoint
        self._usage = usage
        self._tell_owners = tell_owners
        self._slots = asyncio.Semaphore(settings.concurrent_calls)
        self._clock = asyncio.get_running_loop().time
        self._resting = TLRUCache[str, float](100, lambda _, until, __: until, self._clock)

    async def complete(
        self, purpose: Purpose, payer: Payer, model: str, request: Request
    ) -> AIMessage:
        async def attempt(name: str) -> AIMessage:
            answer = await self.endpoint.complete(name, request)
            used = tokens_used(request, answer)
            self._usage.note(Spend(payer.id, name, purpose, *used))
            if purpose != "answer":  # A turn flushes it while its reply is on the way.
                await self._usage.flush()
            return usable(request, answer)

        spares = self._settings.fallback_models
        return await self._persist(purpose, list(dict.fromkeys((model, *spares))), attempt)

    def asker(self, purpose: Purpose, payer: Payer) -> Ask:
        model = self._settings.learning_model

        async def ask(instructions: str, material: str) -> str:
            await self._usage.check(payer)
            request = Request.instructed(instructions, material)
            return (await self.complete(purpose, payer, model, request)).text

        return ask

    async def transcribe(self, payer: Payer, name: str, audio: bytes) -> str:
        async def attempt(model: str) -> str:
            text = await self.endpoint.transcribe(model, name, audio)
            self._usage.note(Spend(payer.id, model, "voice", 0, count_tokens(text)))
            await self._usage.flush()
            return text

        return await self._persist("voice", [self._settings.transcription_model], attempt)

    async def _persist(
        self,
        purpose: Purpose,
        models: list[str],
        attempt: Callable[[str], Awaitable[Result]],
    ) -> Result:
        """Learning is tried once: its job waits in the database, where a restart cannot cut it."""
        give_up_at = self._clock() + GIVE_UP_SECONDS
        for retry in range(0 if purpose == "learning" else MAX_ATTEMPTS - 1):
            try:
                return await self._try_each(purpose, models, attempt)
            except UnavailableError as failure:
                asked_wait = failure.retry_after or 0
                if asked_wait > MAX_WAIT_SECONDS or self._clock() >= give_up_at:
                    raise
            await asyncio.sleep(max(asked_wait, _backoff(retry)))
        return await self._try_each(purpose, models, attempt)

    async def _try_each(
        self,
        purpose: Purpose,
        models: list[str],
        attempt: Callable[[str], Awaitable[Result]],
    ) -> Result:
        failures: list[ModelError] = []
        for model in models:
            try:
                async with self._slots:
                    if until := self._resting.get(f"{purpose} {model}"):
                        failures.append(UnavailableError("asked to wait", until - self._clock()))
                        continue
                    return await attempt(model)
            except PromptTooLongError:
                raise
            except ModelError as failure:
                failures.append(failure)
                await self._note(failure, purpose, model)
        passing = [failure for failure in failures if isinstance(failure, UnavailableError)]
        raise min(passing, key=lambda f: f.retry_after or 0) if passing else failures[0]

    async def _note(self, failure: ModelError, purpose: Purpose, model: str) -> None:
        ERRORS.labels("model").inc()
        log.warning(
            "A model call failed", extra={"model": model, "purpose": purpose, "cause": str(failure)}
        )
        if isinstance(failure, UnavailableError) and failure.retry_after:
            self._resting[f"{purpose} {model}"] = self._clock() + failure.retry_after
        if isinstance(failure, AccountError):
            await self._tell_owners(str(failure))
