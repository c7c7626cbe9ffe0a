"""Passing events to the inbox in each channel's order, with what was missed going first.

Discord replays nothing to a new session, so the history of each known channel is read instead.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from adapters.discord.ids import PLATFORM, room_id, snowflake
from adapters.errors import PlatformError, UndeliverableError
from adapters.incoming import Incoming
from adapters.platform import Inbox

log = logging.getLogger(__name__)

CHANNELS_READ_AT_ONCE = 4
RETRY_SECONDS = 30

ReadHistory = Callable[[int, int], Awaitable[Sequence[Incoming]]]
"""A channel's events after the given message, oldest first."""


class Intake:
    def __init__(self, inbox: Inbox, read_history: ReadHistory) -> None:
        self._inbox = inbox
        self._read_history = read_history
        self._gaps: dict[int, int] = {}
        self._turns = WeakValueDictionary[int, asyncio.Lock]()

    async def note_gaps(self) -> None:
        """Call before a session starts, while no live message can have moved a bookmark."""
        for thread, message in (await self._inbox.bookmarks(PLATFORM)).items():
            channel = snowflake(thread)
            if thread == room_id(channel):  # An exchange that only one person sees has no history.
                self._gaps.setdefault(channel, snowflake(message))

    async def fill_gaps(self) -> None:
        while self._gaps:
            latest_first = iter(sorted(self._gaps, key=self._gaps.__getitem__, reverse=True))
            await asyncio.gather(*(self._visit(latest_first) for _ in range(CHANNELS_READ_AT_ONCE)))
            if self._gaps:
                await asyncio.sleep(RETRY_SECONDS)

    async def pass_on(self, channel: int, events: Sequence[Incoming]) -> None:
        if events:
            async with self.turn(channel) as inbox:
                await inbox.accept(events)

    @asynccontextmanager
    async def turn(self, channel: int) -> AsyncIterator[Inbox]:
        """Turns come in the order asked for, and the first one fills the channel's gap."""
        async with self._turns.setdefault(channel, asyncio.Lock()):
            await self._fill_gap(channel)
            yield self._inbox

    async def _visit(self, channels: Iterator[int]) -> None:
        for channel in channels:
            async with self.turn(channel):
                pass

    async def _fill_gap(self, channel: int) -> None:
        if channel not in self._gaps:
            return
        try:
            if missed := await self._read_history(channel, self._gaps[channel]):
                await self._inbox.accept(missed)
        except UndeliverableError as failure:
            log.debug("Channel %d has no history to read: %s", channel, failure)
        except PlatformError as failure:
            log.warning("The history of channel %d will be read later: %s", channel, failure)
            return
        del self._gaps[channel]
