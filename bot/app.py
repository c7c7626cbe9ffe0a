"""The one place where everything is wired together."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from adapters.platform import Platform
from bot.commands.menu import menu
from bot.config.settings import Settings, reveal
from bot.database import open_database, open_synchronous_client, stamp_version
from bot.dispatch import perform
from bot.errors import StartupError
from bot.http import serve_http
from bot.intake import Intake
from bot.mcp import McpServers
from bot.models.endpoint import Endpoint
from bot.models.models import Models
from bot.models.usage import Usage
from bot.people.access import Access
from bot.people.alerts import tell_owners
from bot.people.people import People
from bot.people.rooms import Rooms
from bot.people.selections import Selections
from bot.queue.jobs import NO_PLATFORM, Jobs
from bot.queue.leases import Leases
from bot.queue.worker import Worker
from bot.receiving import receive
from bot.reminders.reminders import Reminders
from bot.resources import Resources
from bot.services import Services
from bot.texts import supported
from bot.turn.garbage import collect_seldom
from bot.turn.graph import build_graph
from bot.upkeep import housekeeping
from bot.upkeep.forgetting import clear_traces
from memory.checkpoints import Checkpoints
from memory.embedding.hosted import HostedEmbedder
from memory.embedding.local import LocalEmbedder
from memory.embedding.service import Embeddings
from memory.erasure import Eraser
from memory.facts import Facts
from memory.incognito import IncognitoWindows
from memory.memories import Memories
from memory.recall.atlas import SearchUnavailableError
from memory.recall.search import Recall
from memory.store import MongoStore

GRACE_SECONDS = 6
"""How long a reply may still take after SIGTERM, before its job is handed back."""
LEARNING_STAGGER_SECONDS = 0.03
"""Stretches that began together would take the processor together, and hold up replies."""
SWITCH_SECONDS = 0.001
"""While a thread indexes or parses, the event loop waits this long after each system call."""


async def run(resources: Resources, *, terminal: bool) -> None:
    settings = resources.settings
    platforms = [terminal_platform()] if terminal else chat_platforms(settings)
    async with open_services(resources) as services:
        if not terminal and (code := await services.access.offer_claim()):
            print(f"No owner yet. Send the bot this in private: /start {code}", file=sys.stderr)
        if isinstance(resources.embedder, LocalEmbedder):
            resources.embedder.start_loading()
        collect_seldom()
        sys.setswitchinterval(SWITCH_SECONDS)
        serving = asyncio.create_task(serve(services, platforms))
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, serving.cancel)
        with suppress(asyncio.CancelledError):
            await serving


def chat_platforms(settings: Settings) -> list[Platform]:
    """Each library is imported only if its platform is on."""
    platforms: list[Platform] = []
    if token := reveal(settings.telegram_bot_token):
        from adapters.telegram.platform import TelegramPlatform
        from adapters.telegram.webhook import Webhook

        url = settings.telegram_webhook_url
        webhook = Webhook(url, reveal(settings.telegram_webhook_secret)) if url else None
        platforms.append(TelegramPlatform(token, menu(), settings.telegram_api_url, webhook))
    if token := reveal(settings.discord_bot_token):
        from adapters.discord.platform import DiscordPlatform

        platforms.append(DiscordPlatform(token, menu(), settings.discord_message_content))
    return platforms


def terminal_platform() -> Platform:
    from adapters.terminal import TerminalPlatform

    return TerminalPlatform(menu(), supported(os.environ.get("LANG")) or "")


@asynccontextmanager
async def open_services(resources: Resources) -> AsyncIterator[Services]:
    settings, uri = resources.settings, resources.mongodb_uri
    mcp = McpServers(settings.mcp_config)
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(uri, settings.mongodb_database))
        # MongoDBSaver works with the synchronous driver only.
        client = stack.enter_context(open_synchronous_client(uri))
        checkpoints = await asyncio.to_thread(Checkpoints, client, database)
        endpoint = Endpoint(settings, resources.trial)
        stack.push_async_callback(endpoint.close)
        if isinstance(resources.embedder, HostedEmbedder):
            stack.push_async_callback(resources.embedder.close)

        store = MongoStore(database, resources.embedder)
        memories, jobs, access = Memories(store), Jobs(database), Access(database, settings)
        reminders, incognito = Reminders(database), IncognitoWindows(database)
        usage, platforms = Usage(database, settings), dict[str, Platform]()
        services = Services(
            settings=settings,
            database=database,
            platforms=platforms,
            jobs=jobs,
            graph=build_graph(checkpoints, store),
            access=access,
            people=People(database),
            rooms=Rooms(database),
            selections=Selections(database),
            reminders=reminders,
            memories=memories,
            facts=Facts(memories),
            recall=Recall(memories, atlas=settings.vector_search == "atlas"),
            embeddings=Embeddings(store),
            eraser=Eraser(memories, partial(clear_traces, jobs, reminders, incognito)),
            checkpoints=checkpoints,
            incognito=incognito,
            models=Models(settings, endpoint, usage, partial(tell_owners, jobs, access, platforms)),
            usage=usage,
            mcp=mcp,
        )
        await _prepare(services)
        yield services


async def _prepare(services: Services) -> None:
    await stamp_version(services.database)
    await asyncio.gather(
        services.jobs.create_indexes(),
        services.people.create_indexes(),
        services.selections.create_indexes(),
        services.reminders.create_indexes(),
        services.memories.create_indexes(),
        services.eraser.create_indexes(),
        services.incognito.create_indexes(),
        services.usage.create_indexes(),
    )
    try:
        await services.recall.prepare()
    except SearchUnavailableError as error:
        raise StartupError(f"VECTOR_SEARCH=atlas: {error}") from None


async def serve(services: Services, platforms: Sequence[Platform]) -> None:
    """Until cancelled, the terminal chat ends, or no platform is left."""
    intake, leases, jobs = Intake(services), Leases(services.database), services.jobs
    calls, work = services.settings.concurrent_calls, partial(perform, services)
    replies = Worker(
        jobs,
        work,
        services.platforms,
        max_lanes=2 * calls,
        max_lanes_per_room=max(1, calls // 4),
        grace_seconds=GRACE_SECONDS,
    )
    learning = Worker(
        jobs,
        work,
        [NO_PLATFORM],
        max_lanes=max(1, calls // 8),
        max_lanes_per_room=2,
        stagger_seconds=LEARNING_STAGGER_SECONDS,
    )
    async with AsyncExitStack() as stack:
        for platform in platforms:
            stack.push_async_callback(platform.close)
        await stack.enter_async_context(serve_http(services, platforms, intake))
        duties = [
            asyncio.create_task(duty)
            for duty in (
                receive(platforms, services.platforms, intake, leases),
                replies.run(),
                learning.run(),
                leases.while_held("housekeeping", partial(housekeeping.run, services)),
                services.recall.corpora.follow_changes(),
                services.mcp.run(),
            )
        ]
        try:
            ended, _ = await asyncio.wait(duties, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        finally:
            for duty in duties:
                duty.cancel()
            await asyncio.wait(duties)
