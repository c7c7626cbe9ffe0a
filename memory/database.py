"""Connecting to MongoDB, and riding out its absences."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Coroutine
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import pymongo.lock
from pymongo import AsyncMongoClient, WriteConcern
from pymongo.asynchronous.collection import AsyncCollection
from pymongo.asynchronous.database import AsyncDatabase
from pymongo.errors import (
    BulkWriteError,
    ConnectionFailure,
    OperationFailure,
    PyMongoError,
    WriteConcernError,
)

Document = dict[str, Any]
Collection = AsyncCollection[Document]
Database = AsyncDatabase[Document]
P = ParamSpec("P")
T = TypeVar("T")

RETRY_SECONDS = 0.5

# Short, so that an outage surfaces as an error that callers retry, and leases are given up in time.
CLIENT_OPTIONS: dict[str, Any] = {
    "appname": "remembot",
    "tz_aware": True,
    "readPreference": "primary",  # Whatever the URI says: a secondary may lack a tombstone.
    "serverSelectionTimeoutMS": 5000,
    "connectTimeoutMS": 5000,
    "socketTimeoutMS": 60_000,
}


async def _wait_for(fut: Awaitable[Any], timeout: float | None) -> Any:  # noqa: ASYNC109
    async with asyncio.timeout(timeout):
        return await fut


# The driver sends each request through `wait_for`, which in 3.11 swallows a cancellation that
# comes just as the wait ends: a loop that polls MongoDB then outlives SIGTERM. This is 3.12's.
if sys.version_info < (3, 12):
    for module in (asyncio, pymongo.lock):
        vars(module)["wait_for"] = _wait_for


def connect(uri: str, name: str) -> Database:
    client: AsyncMongoClient[Document] = AsyncMongoClient(uri, **CLIENT_OPTIONS)
    return client[name]


async def durable(database: Database) -> Database:
    """With every write on disk, and on a majority of a replica set, once it is acknowledged."""
    server = await database.command("hello")
    # Asked for a majority, a standalone server answers before it has written to disk.
    is_standalone = "setName" not in server and server.get("msg") != "isdbgrid"
    return database.with_options(
        write_concern=WriteConcern(1 if is_standalone else "majority", j=True)
    )


# What a server, or a router on its behalf, answers while it shuts down or elects a primary.
_INTERRUPTED = {6, 7, 89, 91, 133, 134, 189, 202, 262, 9001, 10107, 11600, 11601, 11602}
_INTERRUPTED |= {13435, 13436}
_INTERRUPTED |= {43, 175, 237}  # A cursor does not outlive a restart.


def is_outage(error: BaseException) -> bool:
    if isinstance(error, BulkWriteError):
        codes = {failure["code"] for failure in error.details["writeErrors"]}
        return bool(error.details["writeConcernErrors"]) or codes <= _INTERRUPTED
    return isinstance(error, ConnectionFailure | WriteConcernError) or (
        isinstance(error, OperationFailure) and error.code in _INTERRUPTED
    )


def through_outages(step: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Repeats a step, which must be safe to repeat, until MongoDB is back."""

    @wraps(step)
    async def patient(*args: P.args, **kwargs: P.kwargs) -> T:
        while True:
            try:
                return await step(*args, **kwargs)
            except PyMongoError as error:
                if not is_outage(error):
                    raise
            await asyncio.sleep(RETRY_SECONDS)

    return patient
