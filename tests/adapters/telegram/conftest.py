import asyncio
from contextlib import suppress

import pytest

from adapters.outgoing import Menu, MenuEntry
from adapters.telegram.platform import TelegramPlatform
from tests.fakes.telegram import FakeTelegram


class RecordingInbox:
    def __init__(self):
        self.batches = []
        self.entered = asyncio.Event()
        self.open = asyncio.Event()
        self.open.set()

    @property
    def events(self):
        return [event for batch in self.batches for event in batch]

    async def accept(self, events):
        self.entered.set()
        await self.open.wait()
        self.batches.append(list(events))


@pytest.fixture
def menu():
    commands = [
        MenuEntry("new", {"en": "Start afresh", "vi": "Bắt đầu lại"}),
        MenuEntry("import", {"en": "Take memories"}, where="private"),
        MenuEntry("listen", {"en": "Listen here"}, where="rooms", who="admins"),
        MenuEntry("allow", {"en": "Let someone in"}, who="owners"),
    ]
    return Menu(commands, labels={})


@pytest.fixture
async def telegram():
    async with FakeTelegram() as server:
        yield server


@pytest.fixture
def ana(telegram):
    return telegram.person("Ana", language="vi")


@pytest.fixture
def club(telegram):
    return telegram.group("Club")


@pytest.fixture
def inbox():
    return RecordingInbox()


@pytest.fixture
async def platform(telegram, menu):
    platform = TelegramPlatform(telegram.token, menu, telegram.url)
    await platform.open()
    yield platform
    await platform.close()


@pytest.fixture
async def receive(inbox):
    """Starts a platform's `receive`, and stops it after the test."""
    tasks = []

    def start(platform):
        tasks.append(asyncio.create_task(platform.receive(inbox)))
        return tasks[-1]

    yield start
    for task in tasks:
        if task.cancel():
            with suppress(asyncio.CancelledError):
                await task


@pytest.fixture
async def received(telegram, platform, inbox, receive):
    """Returns the events that have arrived since it was last awaited."""
    receive(platform)

    async def drain():
        await telegram.confirmed()
        events = inbox.events
        inbox.batches.clear()
        return events

    return drain


@pytest.fixture
def outlet(platform, received):
    """Returns the outlet that answers the latest event."""

    async def latest():
        return platform.outlet((await received())[-1].address)

    return latest
