"""Opening the database, and refusing one that a newer version wrote or that is half restored."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import pymongo
from pymongo.errors import ConfigurationError, ConnectionFailure, OperationFailure

from bot.errors import StartupError
from memory.database import CLIENT_OPTIONS, Database, Document, connect, durable

FORMAT_VERSION = 1
"""Raise it when older versions would misread the data, and add a fixture in tests/fixtures."""
CLOSE_SECONDS = 0.25
"""A client takes leave of the server, and SIGTERM cannot wait for one that is away."""
META = "meta"
RESTORING = {"_id": "restoring"}
"""In META from before a restore's first write until after its last."""


def check_version(version: int, holder: str) -> None:
    if version > FORMAT_VERSION:
        raise StartupError(
            f"{holder} has data format {version}, and this remembot reads up to "
            f"{FORMAT_VERSION}. Upgrade remembot."
        )


@asynccontextmanager
async def open_database(
    uri: str, name: str, *, to_restore: bool = False
) -> AsyncIterator[Database]:
    try:
        database = connect(uri, name)
    except (ConfigurationError, ValueError, OSError):
        raise StartupError(
            "MONGODB_URI is not a valid MongoDB address. Check its options, and percent-encode "
            "any @, : or / in the password."
        ) from None
    try:
        check_version(await stored_version(database), f"The database {name}")
        if not to_restore and await database[META].find_one(RESTORING):
            raise StartupError(
                f"A restore into the database {name} has not finished. Wait for it, or run "
                "`remembot restore FILE` again."
            )
        yield await durable(database)
    finally:
        with pymongo.timeout(CLOSE_SECONDS):
            await database.client.close()


@contextmanager
def open_synchronous_client(uri: str) -> Iterator[pymongo.MongoClient[Document]]:
    client = pymongo.MongoClient[Document](uri, **CLIENT_OPTIONS)
    try:
        yield client
    finally:
        with pymongo.timeout(CLOSE_SECONDS):
            client.close()


async def stored_version(database: Database) -> int:
    try:
        return int((await database[META].find_one({"_id": "format"}) or {}).get("version", 0))
    except (ConnectionFailure, ConfigurationError):
        raise StartupError(
            "MONGODB_URI: no MongoDB answers at that address. Check the host and port, and that "
            "the server lets this machine in."
        ) from None
    except OperationFailure as error:
        raise StartupError(
            f"MONGODB_URI: MongoDB refuses that user or password for {database.name} "
            f"(code {error.code})."
        ) from None


async def stamp_version(database: Database, version: int = FORMAT_VERSION) -> None:
    stamp = {"$max": {"version": version}}
    await database[META].update_one({"_id": "format"}, stamp, upsert=True)
