"""The two ways to write to Discord: into a channel, or with an interaction's token."""

import hashlib
from contextlib import suppress
from http import HTTPStatus
from typing import Any, cast

import discord

from adapters.discord.parts import Part

MAX_NONCE_CHARACTERS = 25
MAX_GUEST_FOLLOW_UPS = 5
"""For each interaction, where only the person has installed the app."""

_ORIGINAL = cast(int, "@original")  # Discord takes this in place of the first response's id.
_TOO_MANY_FOLLOW_UPS = 40094
_REPLY_NEEDS_HISTORY = 160002


class ChannelRoute:
    def __init__(self, client: discord.Client, channel: int, cause: int | str | None) -> None:
        self._channel = client.get_partial_messageable(channel)
        self._cause = cause

    async def show_typing(self) -> None:
        await self._channel.typing()

    async def write(
        self, part: Part, key: str, *, replacing: int | None = None, quoting: int | None = None
    ) -> int:
        """Discord posts only once for the same cause and `key`, within a few minutes."""
        if replacing:
            with suppress(discord.NotFound):
                await self._channel.get_partial_message(replacing).edit(
                    content=part.text, attachments=part.uploads(), view=part.view()
                )
                return replacing
        try:
            return await self._post(part, key, quoting)
        except discord.HTTPException as refusal:
            if refusal.code != _REPLY_NEEDS_HISTORY:
                raise
            return await self._post(part, key, None)

    async def delete(self, message: int) -> None:
        with suppress(discord.NotFound):
            await self._channel.get_partial_message(message).delete()

    async def _post(self, part: Part, key: str, quoting: int | None) -> int:
        extras: dict[str, Any] = {}
        if self._cause:
            seed = f"{self._cause}:{key}".encode(errors="replace")
            extras["nonce"] = hashlib.sha256(seed).hexdigest()[:MAX_NONCE_CHARACTERS]
        if quoting:
            quoted = self._channel.get_partial_message(quoting)
            extras["reference"] = quoted.to_reference(fail_if_not_exists=False)
        message = await self._channel.send(
            part.text, files=part.uploads(), view=part.view(), suppress_embeds=True, **extras
        )
        return message.id


class InteractionRoute:
    """The original is the "thinking" placeholder, or for a press the message with the button."""

    def __init__(self, client: discord.Client, token: str) -> None:
        self._webhook = discord.Webhook.partial(client.application_id or 0, token, client=client)
        self._webhook.type = discord.WebhookType.application  # No other may be ephemeral.

    async def edit_original(self, part: Part) -> int:
        message = await self._webhook.edit_message(
            _ORIGINAL, content=part.text, attachments=part.uploads(), view=part.view()
        )
        return message.id

    async def delete_original(self) -> None:
        await self._webhook.delete_message(_ORIGINAL)

    async def follow_up(self, part: Part, *, ephemeral: bool) -> None:
        await self._webhook.send(
            part.text,
            files=part.uploads(),
            view=part.view(),
            ephemeral=ephemeral,
            suppress_embeds=True,
        )


def is_spent(refusal: discord.HTTPException) -> bool:
    """Whether the interaction can carry no more: it has expired, or its message is gone."""
    gone = refusal.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND)
    return gone or refusal.code == _TOO_MANY_FOLLOW_UPS
