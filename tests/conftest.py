import os
import uuid
from pathlib import Path

import pytest

from benchmarks.faults.databases import shard
from bot import app
from bot.embedded.mongod import embedded_mongod
from memory.database import connect
from tests.fakes.discord import TOKEN, fake_discord
from tests.fakes.model import FakeModel
from tests.fakes.telegram import FakeTelegram
from tests.harness import Bot

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def mongodb_uri(tmp_path_factory):
    """The product's own embedded mongod, unless TEST_MONGODB_URI names another server."""
    if uri := os.environ.get("TEST_MONGODB_URI"):
        yield uri
        return
    with embedded_mongod(tmp_path_factory.mktemp("mongod")) as uri:
        yield uri


@pytest.fixture
async def database(mongodb_uri):
    database = connect(mongodb_uri, f"test_{uuid.uuid4().hex}")
    if await database.client.is_mongos:
        await shard(database)
    yield database
    await database.client.drop_database(database.name)
    await database.client.close()


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    return SHARED_DATA


@pytest.fixture
async def telegram():
    async with FakeTelegram() as telegram:
        yield telegram


@pytest.fixture
async def model():
    async with FakeModel() as model:
        yield model


@pytest.fixture
async def stopped_bot(mongodb_uri, database, telegram, model, monkeypatch):
    monkeypatch.setattr(app, "GRACE_SECONDS", 0.1)
    bot = Bot(mongodb_uri, database, telegram, model)
    yield bot
    await bot.stop()


@pytest.fixture
async def bot(stopped_bot):
    """Running on Telegram, and open to everyone."""
    return await stopped_bot.start()


@pytest.fixture
async def world(stopped_bot):
    """Discord, with the bot running on it as well as on Telegram."""
    with fake_discord() as world:
        await stopped_bot.start(discord_bot_token=TOKEN, discord_message_content=True)
        await world.connected()
        yield world
        await stopped_bot.stop()


@pytest.fixture
def ana(telegram):
    return telegram.person("Ana")


@pytest.fixture
def bao(telegram):
    return telegram.person("Bao")


@pytest.fixture
def club(telegram, ana):
    """A group that Ana administers."""
    return telegram.group("Club", admins=[ana])
