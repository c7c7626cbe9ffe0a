"""Hands raw updates to the inbox, whether they were polled for or came by webhook."""

import asyncio
import logging
from collections.abc import Collection, Iterator, Sequence

from telegram import Update

from adapters.errors import PlatformError
from adapters.incoming import Incoming
from adapters.platform import Inbox
from adapters.telegram.client import Client, Json
from adapters.telegram.updates import UpdateReader

log = logging.getLogger(__name__)


class Intake:
    def __init__(self, client: Client, commands: Collection[str]) -> None:
        self._client = client
        self._commands = commands
        self._answers: set[asyncio.Task[None]] = set()

    async def deliver(self, inbox: Inbox, updates: Sequence[Json]) -> None:
        if events := list(self._events(updates)):
            await inbox.accept(events)

    async def close(self) -> None:
        for answer in self._answers:
            answer.cancel()
        await asyncio.gather(*self._answers, return_exceptions=True)

    def _events(self, updates: Sequence[Json]) -> Iterator[Incoming]:
        reader = UpdateReader(self._client.me, self._commands)
        for raw in updates:
            try:
                update = Update.de_json(raw)
                event = reader.read(update)
            except Exception as error:  # It would fail the same way again, and block the rest.
                log.error("Skipped an unreadable Telegram update: %s", type(error).__name__)
                continue
            if update.callback_query:
                answer = asyncio.create_task(self._stop_spinner(update.callback_query.id))
                self._answers.add(answer)
                answer.add_done_callback(self._answers.discard)
            if event:
                yield event

    async def _stop_spinner(self, query_id: str) -> None:
        try:
            await self._client.answer_callback_query(query_id)
        except PlatformError as error:  # Too late for a press made while the bot was down.
            log.debug("Could not acknowledge a press: %s", error)
