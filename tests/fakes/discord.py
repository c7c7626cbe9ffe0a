"""Discord, played by simcord, for any `DiscordPlatform` made while `fake_discord()` is open.

    with fake_discord() as world:
        async with world.serving(DiscordPlatform(TOKEN, menu), inbox):
            ana = world.create_user("ana")
            await ana.send_dm("hello")

`simcord.run` expects one client that does all its work inside event handlers, on a virtual clock.
Here the clock is real, the event loop is left alone, and any number of clients come and go. An
action returns once the inbox has accepted its event: wait for a reply with `world.until`.
"""

import asyncio
import sys
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import discord
import simcord
from simcord._clock import Clock
from simcord.backend import Backend
from simcord.backend.models import Overwrite
from simcord.gateway import ShardRouter
from simcord.http.client import FakeHTTPClient, FakeWebhookAdapter

TOKEN = "fake-discord-token"


class FakeDiscord(simcord.Env):
    def __init__(self):
        super().__init__(discord.Client(intents=discord.Intents(guilds=True)))
        self._message_states.add(self.bot._connection)
        self.backend = Backend(clock=_WallClock())
        self.has_message_content_intent = True
        self.has_user_install = True
        self.nonces = {}
        self.answers_to_lose = 0
        """So many posts are taken, and then reported as failed."""
        self._gateways = {}
        self._handlers = set()
        self._amendments = {}
        self.backend.subscribers.insert(0, self._complete_interaction)

    @property
    def mention(self):
        return f"<@{self.backend.bot_user.id}>"

    def said(self, channel, viewer=None):
        """The bot's messages there that everyone can see, plus those for `viewer` alone."""
        return [
            message
            for message in channel.history(viewer=viewer)
            if message.author.id == self.backend.bot_user.id
            and (viewer or not message.flags.ephemeral)
        ]

    async def until(self, condition, seconds=20):
        """Wait for `condition()` to be true, and return it."""
        async with asyncio.timeout(seconds):
            while not (result := condition()):
                await asyncio.sleep(0.002)
        return result

    async def connected(self):
        await self.until(lambda: any(client.is_ready() for client in self._gateways))

    @asynccontextmanager
    async def receiving(self, platform, inbox):
        receiver = asyncio.create_task(platform.receive(inbox))
        connecting = asyncio.create_task(self.connected())
        try:
            done, _ = await asyncio.wait([receiver, connecting], return_when="FIRST_COMPLETED")
            done.pop().result()
            yield platform
        finally:
            for task in (connecting, receiver):
                task.cancel()
                with suppress(asyncio.CancelledError):
                    await task

    @asynccontextmanager
    async def serving(self, platform, inbox):
        await platform.open()
        try:
            async with self.receiving(platform, inbox):
                yield platform
        finally:
            await platform.close()

    def amend_interactions(self, **fields):
        self._amendments |= fields

    def install_only_for(self, person):
        self.amend_interactions(authorizing_integration_owners={"1": str(person.id)})

    def hide(self, guild, channel, hidden=True):
        """Take the channel from everyone but the bot and the admins, or give it back."""
        view = discord.Permissions(view_channel=True).value
        self.backend.set_overwrite(channel.id, Overwrite(self.backend.bot_user.id, 1, allow=view))
        self.backend.set_overwrite(channel.id, Overwrite(guild.id, 0, deny=view if hidden else 0))

    @asynccontextmanager
    async def outage(self):
        """Events inside are lost, and then each gateway starts a new session."""
        for router in self._gateways.values():
            self.backend.subscribers.remove(router.feed)
        yield
        for client in self._gateways:
            await self._identify(client, initial=False)

    async def advance_time(self, seconds):
        """Only Discord's clock moves, as it must for an interaction to expire."""
        self.backend.advance_clock(seconds)

    async def connect(self, client):
        state = client._connection
        client.shard_count = state.shard_count = 1
        state.shard_ids, state.guild_ready_timeout = [0], 0
        router = self._gateways[client] = ShardRouter(self.backend, state, client.dispatch, 1, (0,))
        self._watch_handlers(client)
        try:
            await self._identify(client, initial=True)
            await asyncio.Event().wait()
        finally:
            del self._gateways[client]
            self.backend.subscribers.remove(router.feed)

    def _complete_interaction(self, event, payload):
        if event == "INTERACTION_CREATE":
            payload["authorizing_integration_owners"] = {"0": payload.get("guild_id", "0")}
            payload.update(self._amendments)

    async def _identify(self, client, initial):
        await client.before_identify_hook(0, initial=initial)
        router = self._gateways[client]
        self.backend.subscribers.append(router.feed)
        router.identify(0, replay_guilds=True)

    def _watch_handlers(self, client):
        schedule = client._schedule_event

        def watched(*args, **kwargs):
            task = schedule(*args, **kwargs)
            self._handlers.add(task)
            task.add_done_callback(self._handlers.discard)

        async def on_error(*_):
            self._record_error(sys.exception())

        client._schedule_event, client.on_error = watched, on_error

    async def _settle_internal(self, **_):
        if self._handlers:
            await asyncio.wait(self._handlers)

    def _begin_operation(self, label):
        """People may act at the same time."""


@contextmanager
def fake_discord():
    """On leaving, it raises whatever an event handler raised."""
    world = FakeDiscord()
    webhooks = ContextVar("webhooks", default=_Webhooks(world.backend))  # noqa: B039
    replacements = {
        "discord.client.HTTPClient": lambda loop, *_, **__: _Rest(world, loop),
        "discord.webhook.async_.async_context": webhooks,
        "discord.interactions.async_context": webhooks,
        "discord.AutoShardedClient.connect": lambda client: world.connect(client),
        "discord.Client.before_identify_hook": lambda *_, **__: asyncio.sleep(0),
    }
    with ExitStack() as stack:
        for target, replacement in replacements.items():
            stack.enter_context(patch(target, replacement))
        yield world
    world.raise_errors()


class _WallClock(Clock):
    def now(self):
        return datetime.now(UTC) + timedelta(seconds=self.elapsed)


class _Rest(FakeHTTPClient):
    """Adds what simcord lacks: a token check, nonces, and the application's settings."""

    def __init__(self, world, loop):
        super().__init__(world.backend, loop)
        self._world = world

    async def static_login(self, token):
        if token != TOKEN:
            raise discord.LoginFailure
        return await super().static_login(token)

    async def request(self, route, **options):
        if "nonce" not in (options.get("json") or ()):
            return await super().request(route, **options)
        nonce = options["json"]["nonce"]
        if nonce not in self._world.nonces:  # Discord compares by author, across channels.
            self._world.nonces[nonce] = await super().request(route, **options)
        if self._world.answers_to_lose:
            self._world.answers_to_lose -= 1
            raise TimeoutError
        return self._world.nonces[nonce]

    async def application_info(self):
        flags = discord.ApplicationFlags(
            gateway_message_content_limited=self._world.has_message_content_intent
        )
        installs = {"0": {}, "1": {}} if self._world.has_user_install else {"0": {}}
        settings = {"flags": flags.value, "integration_types_config": installs}
        return await super().application_info() | settings


class _Webhooks(FakeWebhookAdapter):
    async def request(self, route, *args, **options):
        route.url = route.url.replace("%40original", "@original")  # As any web server would.
        return await super().request(route, *args, **options)
