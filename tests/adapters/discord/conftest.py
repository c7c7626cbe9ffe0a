import asyncio
from types import SimpleNamespace

import pytest

from adapters.discord.platform import DiscordPlatform
from adapters.outgoing import Argument, Menu, MenuEntry
from tests.fakes.discord import TOKEN, fake_discord

HELP = {"en": "Help", "vi": "Trợ giúp"}
MENU = Menu(
    commands=[
        MenuEntry("new", HELP),
        MenuEntry(
            "forget", HELP, Argument("what", HELP, suggestions=["last", "all"]), private=True
        ),
        MenuEntry("listen", HELP, Argument("mode", HELP, True, ["on", "off"]), where="rooms"),
        MenuEntry("import", HELP, Argument("text", HELP), takes_file=True, where="private"),
    ],
    labels=dict.fromkeys(["chat", "chat_message", "chat_file", "chat_private", "file"], HELP),
)


class RecordingInbox:
    def __init__(self):
        self.events = []
        self.logins = 0
        self.available = asyncio.Event()
        self.available.set()

    @property
    def last(self):
        return self.events[-1]

    async def accept(self, events):
        await self.available.wait()
        known = {event.id for event in self.events}
        # Through JSON and back, as a job is.
        stored = (event.model_validate_json(event.model_dump_json()) for event in events)
        self.events += [event for event in stored if event.id not in known]

    async def bookmarks(self, platform):
        messages = (event for event in self.events if event.content.type == "message")
        return {event.place.thread: event.id for event in messages}

    async def reserve_login(self, platform):
        self.logins += 1


@pytest.fixture
def menu():
    return MENU


@pytest.fixture
def message_content():
    return False


@pytest.fixture
def inbox():
    return RecordingInbox()


@pytest.fixture
def world():
    with fake_discord() as world:
        yield world


@pytest.fixture
def guild(world):
    return world.create_guild()


@pytest.fixture
def room(guild):
    return guild.create_text_channel("general")


@pytest.fixture
def ana(world, guild):
    return guild.add_member(world.create_user("ana"), nick="Owl")


@pytest.fixture
async def platform(world, room, ana, inbox, message_content):
    async with world.serving(DiscordPlatform(TOKEN, MENU, message_content), inbox) as platform:
        yield platform


@pytest.fixture
async def worker(platform, inbox):
    """Another process, which has no gateway, answering the latest event."""
    other = DiscordPlatform(TOKEN, MENU)
    await other.open()

    def outlet(address=None):
        return other.outlet(address or inbox.last.address)

    async def send(reply, address=None, **options):
        return [count async for count in outlet(address).send(reply, **options)]

    yield SimpleNamespace(outlet=outlet, send=send)
    await other.close()
