"""Getting one job's reply to the person: the typing sign, drafts, and the parts of the answer."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from adapters.errors import PlatformError
from adapters.outgoing import Reply
from adapters.platform import Outlet
from bot.models.reasoning import without_reasoning
from bot.monitoring.metrics import STAGE_SECONDS
from bot.queue.claims import Claim, ClaimLostError

TYPING_AFTER_SECONDS = 0.5
DRAFT_AFTER_SECONDS = 0.05
"""An answer that is complete this soon after its first word is sent as just one message."""
_EVERY_PART = 1_000_000

log = logging.getLogger(__name__)


class Courier:
    def __init__(self, claim: Claim, outlet: Outlet) -> None:
        self._claim = claim
        self._job = claim.job
        self._outlet = outlet
        self._streamed = ""
        self._has_words = False
        self._news = asyncio.Event()
        self._done = asyncio.Event()
        self.may_draft: Callable[[], Awaitable[bool]] | None = None
        """Asked before each draft."""

    def preview(self, streamed: str) -> None:
        """All that the model has written so far. Called for every chunk, so it does little."""
        self._streamed = streamed
        if self._has_words or without_reasoning(streamed, finished=False):
            self._has_words = True
            self._news.set()

    def stop_signs(self) -> None:
        """The answer is whole, and will be sent in a moment."""
        self._done.set()
        self._news.set()

    @asynccontextmanager
    async def busy(self, *, typing: bool = True) -> AsyncIterator[None]:
        """Show that a reply is on its way."""
        signs = asyncio.create_task(self._show_signs(typing))
        try:
            yield
        except asyncio.CancelledError:
            signs.cancel()
            raise
        finally:
            # A draft under way is waited for: cut off, it would be a message we know nothing of.
            self.stop_signs()
            await asyncio.wait([signs])
            self.may_draft = None  # It refers to the turn: see bot/turn/garbage.py.

    async def _show_signs(self, typing: bool) -> None:
        outlet, patience = self._outlet, TYPING_AFTER_SECONDS
        signs: set[asyncio.Task[None]] = set()
        try:
            while not await _within(self._news, patience if typing else None):
                # Not waited for, so that the first words need not wait either.
                signs.add(asyncio.create_task(self._show_typing()))
                patience = outlet.typing_seconds * 0.9
            pause = DRAFT_AFTER_SECONDS
            while not await _within(self._done, pause):
                await self._news.wait()
                if not self._done.is_set():
                    self._news.clear()
                    await self._show_draft()
                pause = outlet.draft_seconds
        except (PlatformError, ClaimLostError) as error:
            log.debug("Drafts stopped", extra={"error": type(error).__name__})
        finally:
            for sign in signs:
                sign.cancel()

    async def _show_typing(self) -> None:
        with suppress(PlatformError):
            await self._outlet.show_typing()

    async def _show_draft(self) -> None:
        await self._claim.save()  # A job that was withdrawn shows nothing more.
        if self.may_draft and not await self.may_draft():
            return
        text = without_reasoning(self._streamed, finished=False)
        shown = await self._outlet.show_draft(text, self._job.draft) if text else None
        if shown and shown != self._job.draft:
            self._job.draft = shown
            await self._claim.note_draft(shown)

    async def send(self, reply: Reply | None, *, resume: bool = False) -> None:
        """`resume` is for a reply known to be the very one that an earlier attempt began."""
        await self._claim.confirm()
        if reply is None:
            await self._outlet.withdraw(self._job.draft)
            return
        skip = self._job.parts_sent if resume else 0
        with STAGE_SECONDS.labels("send").time():
            async for parts_sent in self._outlet.send(reply, skip=skip, draft=self._job.draft):
                await self._claim.save(parts_sent=parts_sent)

    async def note_all_sent(self) -> None:
        """For a job that does not end at once: a retry then has nothing left to send."""
        await self._claim.save(parts_sent=_EVERY_PART)


async def _within(event: asyncio.Event, seconds: float | None) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
