"""The way back for one reply. A private one goes where only the person can see it, or nowhere."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

import discord

from adapters.discord.failures import translated_failures
from adapters.discord.handle import Handle
from adapters.discord.ids import snowflake
from adapters.discord.parts import Part, parts_of
from adapters.discord.routes import MAX_GUEST_FOLLOW_UPS, ChannelRoute, InteractionRoute, is_spent
from adapters.discord.splitting import MAX_MESSAGE_LENGTH
from adapters.errors import PlatformError, PrivateChatClosedError
from adapters.incoming import Address
from adapters.outgoing import Reply

log = logging.getLogger(__name__)

DRAFT_PATIENCE_SECONDS = 0.75
_CANNOT_MESSAGE_USER = 50007  # Opening the DM gives this with status 400, not 403.


class DiscordOutlet:
    typing_seconds = 10.0
    draft_seconds = 1.2  # A channel takes about five edits in five seconds.

    def __init__(self, client: discord.Client, address: Address) -> None:
        self._client = client
        self._user = snowflake(address.user)
        self._handle = handle = Handle.model_validate(address.handle)
        self._cause = handle.event or address.occasion
        self._ephemeral = address.private and not handle.direct
        self._channel: ChannelRoute | None = None
        if handle.direct or not (address.private or handle.guest):
            self._channel = ChannelRoute(client, snowflake(address.thread), self._cause)
        self._interaction = InteractionRoute(client, handle.token) if handle.token else None
        self._has_placeholder = bool(handle.token) and not handle.pressed
        self._quoted = None if handle.direct or handle.token else handle.event
        self._drafting: asyncio.Task[str | None] | None = None
        self._drafted: Part | None = None

    async def show_typing(self) -> None:
        if self._channel and not self._interaction and not self._is_drafting():
            with translated_failures():
                await self._channel.show_typing()

    async def show_draft(self, markdown: str, draft: str | None) -> str | None:
        if self._is_drafting() or not markdown.strip():
            return draft
        draft = await self._latest(draft)
        # A draft is one message: the rest of a long answer comes when it is finished.
        part = parts_of(Reply(markdown[: 2 * MAX_MESSAGE_LENGTH], markdown=True))[0]
        if part == self._drafted:
            return draft
        # discord.py sleeps through a rate limit. Cancelling it could orphan a posted draft, so a
        # slow one is left to finish, and drafts are skipped until it has.
        self._drafting = asyncio.create_task(self._write_draft(part, draft))
        await asyncio.wait([self._drafting], timeout=DRAFT_PATIENCE_SECONDS)
        return draft if self._is_drafting() else self._drafting.result()

    async def send(
        self, reply: Reply, *, skip: int = 0, draft: str | None = None
    ) -> AsyncIterator[int]:
        draft = await self._latest(draft)
        parts = parts_of(reply, MAX_GUEST_FOLLOW_UPS if self._handle.guest else None)
        for index in range(skip, len(parts)):
            if index > skip:
                yield index
            with translated_failures():
                if not await self._send_by_interaction(reply, parts[index], index):
                    await self._send_by_channel(reply, parts[index], index, draft)

    async def withdraw(self, draft: str | None = None) -> None:
        draft = await self._latest(draft)
        with translated_failures():
            if self._interaction and self._has_placeholder:
                with self._until_spent():
                    await self._interaction.delete_original()
            if self._channel and draft and not self._interaction:
                await self._channel.delete(int(draft))

    def _is_drafting(self) -> bool:
        return self._drafting is not None and not self._drafting.done()

    async def _latest(self, draft: str | None) -> str | None:
        return await asyncio.shield(self._drafting) if self._drafting else draft

    async def _write_draft(self, part: Part, draft: str | None) -> str | None:
        try:
            with translated_failures():
                if self._interaction and self._has_placeholder:
                    with self._until_spent():
                        draft = str(await self._interaction.edit_original(part))
                elif self._channel and not self._interaction:
                    message = await self._channel.write(
                        part, "draft", replacing=int(draft or 0), quoting=self._quoted
                    )
                    draft = str(message)
            self._drafted = part
        except PlatformError as failure:
            log.info("Skipped a draft: %s", failure)
        return draft

    def _needs_more_privacy(self, reply: Reply) -> bool:
        return reply.private and not (self._ephemeral or self._handle.direct)

    async def _send_by_interaction(self, reply: Reply, part: Part, index: int) -> bool:
        if self._interaction is None:
            return False
        with self._until_spent():
            if self._needs_more_privacy(reply):
                await self._remove_public_placeholder(self._interaction)
                await self._interaction.follow_up(part, ephemeral=True)
            elif index == 0 and (self._has_placeholder or reply.replaces):
                await self._interaction.edit_original(part)
            else:
                await self._interaction.follow_up(part, ephemeral=self._ephemeral)
        return self._interaction is not None

    @contextmanager
    def _until_spent(self) -> Iterator[None]:
        """Give up the interaction, instead of failing, once it can carry no more."""
        try:
            yield
        except discord.HTTPException as refusal:
            if not is_spent(refusal):
                raise
            self._interaction = None

    async def _remove_public_placeholder(self, interaction: InteractionRoute) -> None:
        if self._has_placeholder:
            # While it is still "thinking", a follow-up fills it in public, whatever its flags.
            await interaction.edit_original(Part("\N{LOCK}"))
            await interaction.delete_original()
            self._has_placeholder = False

    async def _send_by_channel(
        self, reply: Reply, part: Part, index: int, draft: str | None
    ) -> None:
        # An event may get several replies. An occasion has one, which a retry may word anew.
        key = f"{index}:{part.text}" if self._handle.event else str(index)
        if self._channel is None or self._needs_more_privacy(reply):
            if self._channel and draft and index == 0:
                await self._channel.delete(int(draft))
            await self._send_direct(part, key)
        elif index == 0:
            replacing = self._handle.pressed if reply.replaces else None
            await self._channel.write(
                part, key, replacing=int(draft) if draft else replacing, quoting=self._quoted
            )
        else:
            await self._channel.write(part, key)

    async def _send_direct(self, part: Part, key: str) -> None:
        try:
            direct = await self._client.create_dm(discord.Object(self._user))
            await ChannelRoute(self._client, direct.id, self._cause).write(part, key)
        except discord.HTTPException as refusal:
            if isinstance(refusal, discord.Forbidden) or refusal.code == _CANNOT_MESSAGE_USER:
                raise PrivateChatClosedError("The person takes no DMs from the bot") from None
            raise
