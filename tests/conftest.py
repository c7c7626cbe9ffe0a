import os
import uuid
from pathlib import Path

import pytest

from memory.database import connect

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def mongodb_uri(tmp_path_factory):
    """The product's own embedded mongod, unless TEST_MONGODB_URI names another server."""
    if uri := os.environ.get("TEST_MONGODB_URI"):
        yield uri
        return
    from bot.embedded.mongod import embedded_mongod

    with embedded_mongod(tmp_path_factory.mktemp("mongod")) as uri:
        yield uri


@pytest.fixture
async def database(mongodb_uri):
    database = connect(mongodb_uri, f"test_{uuid.uuid4().hex}")
    yield database
    await database.client.drop_database(database.name)
    await database.client.close()


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    return SHARED_DATA
