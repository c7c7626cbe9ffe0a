"""discord.py's exceptions as the adapters' own."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

import aiohttp
import discord

from adapters.errors import (
    FileTooLargeError,
    MisconfiguredError,
    PlatformError,
    PlatformUnavailableError,
    UndeliverableError,
)

BAD_TOKEN = "DISCORD_BOT_TOKEN was refused: reset it on the Bot page of Discord's Developer Portal."
MISSING_INTENT = (
    "DISCORD_MESSAGE_CONTENT is on, but Message Content Intent is off: "
    "turn it on on the Bot page of Discord's Developer Portal, or turn the setting off."
)
_CLOSED_FOR_BAD_TOKEN = 4004


@contextmanager
def translated_failures() -> Iterator[None]:
    # The causes are left out: they can quote a message, or an address with a token in it.
    try:
        yield
    except discord.LoginFailure:
        raise MisconfiguredError(BAD_TOKEN) from None
    except discord.PrivilegedIntentsRequired:
        raise MisconfiguredError(MISSING_INTENT) from None
    except discord.ConnectionClosed as closed:
        if closed.code == _CLOSED_FOR_BAD_TOKEN:
            raise MisconfiguredError(BAD_TOKEN) from None
        raise PlatformUnavailableError(f"Discord closed the gateway ({closed.code})") from None
    except discord.RateLimited as limit:
        raise PlatformUnavailableError("Discord's rate limit", limit.retry_after) from None
    except discord.HTTPException as refusal:
        raise _failure_for(refusal) from None
    except (discord.GatewayNotFound, aiohttp.ClientError, OSError) as error:
        raise PlatformUnavailableError(f"Discord is unreachable ({type(error).__name__})") from None


def _failure_for(refusal: discord.HTTPException) -> PlatformError:
    cause = f"Discord answered {refusal.status} (code {refusal.code})"
    match refusal.status:
        case HTTPStatus.UNAUTHORIZED:
            return MisconfiguredError(BAD_TOKEN)
        case HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return FileTooLargeError(cause)
        case HTTPStatus.TOO_MANY_REQUESTS:
            wait = refusal.response.headers.get("Retry-After", "")
            return PlatformUnavailableError(cause, float(wait) if wait.isdecimal() else None)
        case status if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return PlatformUnavailableError(cause)
        case _:
            return UndeliverableError(cause)
