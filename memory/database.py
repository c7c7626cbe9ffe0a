"""Connecting to MongoDB."""

from typing import Any

from pymongo import AsyncMongoClient
from pymongo.asynchronous.database import AsyncDatabase

from memory.batching import Document

Database = AsyncDatabase[Document]

# Short, so that an outage surfaces as an error that callers retry, and leases are given up in time.
CLIENT_OPTIONS: dict[str, Any] = {
    "appname": "remembot",
    "tz_aware": True,
    "serverSelectionTimeoutMS": 5000,
    "connectTimeoutMS": 5000,
    "socketTimeoutMS": 60_000,
}


def connect(uri: str, name: str) -> Database:
    client: AsyncMongoClient[Document] = AsyncMongoClient(uri, **CLIENT_OPTIONS)
    return client[name]
