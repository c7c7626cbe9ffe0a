"""Long polling. The library's `Updater` confirms updates before they are stored; this does not."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NoReturn, TypeVar

from adapters.errors import MisconfiguredError, PlatformError
from adapters.telegram.client import Client, Json
from adapters.telegram.failures import ConflictError, RateLimitedError
from adapters.telegram.transport import READ_SECONDS
from adapters.telegram.updates import UPDATE_TYPES

log = logging.getLogger(__name__)

POLL_SECONDS = int(READ_SECONDS) - 5
FIRST_RETRY_SECONDS = 0.25
MAX_RETRY_SECONDS = 8.0

T = TypeVar("T")


async def poll(client: Client, deliver: Callable[[list[Json]], Awaitable[None]]) -> NoReturn:
    await persistently(client.delete_webhook)
    offset = None
    while True:
        updates = await persistently(partial(_next_batch, client, offset))
        await deliver(updates)
        # Asking from an offset confirms all before it. It is not kept past an empty batch,
        # because update ids start again at random after a quiet week.
        offset = updates[-1]["update_id"] + 1 if updates else None


async def _next_batch(client: Client, offset: int | None) -> list[Json]:
    try:
        return await client.get_raw_updates(
            offset=offset, timeout=POLL_SECONDS, allowed_updates=UPDATE_TYPES
        )
    except ConflictError:
        await client.delete_webhook()  # In case that is the rival, and not a second poller.
        raise


async def persistently(call: Callable[[], Awaitable[T]]) -> T:
    """Make the call until it works, unless only the operator can make it work."""
    backoff = FIRST_RETRY_SECONDS
    while True:
        try:
            return await call()
        except MisconfiguredError:
            raise
        except PlatformError as error:
            wait = error.retry_after if isinstance(error, RateLimitedError) else backoff
            log.warning("%s; trying again in %g s", error, wait)
        await asyncio.sleep(wait)
        backoff = min(2 * backoff, MAX_RETRY_SECONDS)
