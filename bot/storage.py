"""Opening the database, and refusing one that a newer version wrote."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pymongo.errors import ConfigurationError, ConnectionFailure, OperationFailure

from bot.errors import StartupError
from memory.database import Database, connect

FORMAT_VERSION = 1


def check_version(version: int, holder: str) -> None:
    if version > FORMAT_VERSION:
        raise StartupError(
            f"{holder} has data format {version}, and this remembot reads up to "
            f"{FORMAT_VERSION}. Upgrade remembot."
        )


@asynccontextmanager
async def open_database(uri: str, name: str) -> AsyncIterator[Database]:
    try:
        database = connect(uri, name)
    except (ConfigurationError, ValueError):
        raise StartupError("MONGODB_URI is not a valid MongoDB address.") from None
    try:
        check_version(await _stored_version(database), f"The database {name}")
        yield database
    finally:
        await database.client.close()


async def _stored_version(database: Database) -> int:
    try:
        return int((await database["meta"].find_one({"_id": "format"}) or {}).get("version", 0))
    except (ConnectionFailure, ConfigurationError):
        raise StartupError("MONGODB_URI: no MongoDB answers at that address.") from None
    except OperationFailure as error:
        raise StartupError(
            f"MONGODB_URI: MongoDB refuses that user or password for {database.name} "
            f"(code {error.code})."
        ) from None


async def stamp_version(database: Database) -> None:
    stamp = {"$max": {"version": FORMAT_VERSION}}
    await database["meta"].update_one({"_id": "format"}, stamp, upsert=True)
