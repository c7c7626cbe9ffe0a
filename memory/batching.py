"""Many turns ask small things at once; one round trip serves them all.

Nobody waits for a batch to fill: a batch is whatever was asked while the last one was under way.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, Generic, TypeVar

from bson.errors import BSONError
from pymongo import DeleteMany, DeleteOne, InsertOne, UpdateMany, UpdateOne
from pymongo.errors import BulkWriteError

from memory.database import Collection, Document
from memory.detached import detached

Write = InsertOne[Document] | UpdateOne | UpdateMany | DeleteOne | DeleteMany

Request = TypeVar("Request")
Result = TypeVar("Result")

DUPLICATE_KEY = 11000
UNSTORABLE = (BSONError, OverflowError, UnicodeEncodeError)
"""What the driver raises for a value that BSON cannot hold."""
MAX_KEYS_PER_QUERY = 5000  # Few enough to encode without holding up the event loop.


class Batcher(Generic[Request, Result]):
    """Calls `serve` with the waiting requests, in order; it returns one result for each."""

    def __init__(
        self, serve: Callable[[list[Request]], Awaitable[Sequence[Result | Exception]]]
    ) -> None:
        self._serve = serve
        self._waiting: list[tuple[Request, asyncio.Future[Result]]] = []
        self._task: asyncio.Task[None] | None = None

    def __call__(self, request: Request) -> asyncio.Future[Result]:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((request, future))
        if self._task is None or self._task.done():
            self._task = detached(self._drain())
        return future

    async def _drain(self) -> None:
        while batch := [entry for entry in self._waiting if not entry[1].cancelled()]:
            self._waiting = []
            try:
                results = await self._serve([request for request, _ in batch])
            except Exception as error:
                results = [error] * len(batch)
            for (_, future), result in zip(batch, results, strict=True):
                if future.cancelled():
                    continue
                if isinstance(result, Exception):
                    future.set_exception(result)
                else:
                    future.set_result(result)


class Reader:
    """Finds a collection's documents by the value of one top-level field."""

    def __init__(
        self,
        collection: Collection,
        field: str = "_id",
        projection: Mapping[str, Any] | None = None,
    ) -> None:
        self._collection = collection
        self._field = field
        self._projection = projection
        self._batcher = Batcher(self._serve)

    async def many(self, keys: Iterable[str]) -> list[Document]:
        """In the order of `keys`. Callers share the documents, so they must not change them."""
        wanted = list(keys)
        return await self._batcher(wanted) if wanted else []

    async def one(self, key: str) -> Document | None:
        return next(iter(await self.many([key])), None)

    async def _serve(self, requests: list[list[str]]) -> list[list[Document]]:
        keys = list(set(chain.from_iterable(requests)))
        found: dict[str, list[Document]] = {}
        for start in range(0, len(keys), MAX_KEYS_PER_QUERY):
            page = keys[start : start + MAX_KEYS_PER_QUERY]
            # MongoDB looks a lone key up without planning.
            query = {self._field: {"$in": page} if len(page) > 1 else {"$eq": page[0]}}
            cursor = self._collection.find(query, self._projection, batch_size=5000)
            for document in await cursor.to_list():
                found.setdefault(document[self._field], []).append(document)
        return [[doc for key in request for doc in found.get(key, ())] for request in requests]


class Insert(InsertOne[Document]):
    """Stores a document unless it is there. Inserts are twice as quick as upserts."""

    def __init__(self, document: Document, key: Sequence[str] = ("_id",)) -> None:
        super().__init__(document)
        self._document, self._key = document, key

    def as_upsert(self) -> UpdateOne:
        where = {field: self._document[field] for field in self._key}
        return UpdateOne(where, {"$setOnInsert": self._document}, upsert=True)


class Writer:
    """Applies writes in the order they were asked for. A bad one fails only its own caller."""

    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._batcher = Batcher(self._serve)

    async def __call__(self, *writes: Write) -> bool:
        """True if every write certainly found its document; on False, read to learn more.

        An insert that a unique index refuses is skipped: what it would store is already there.
        """
        return await self._batcher(writes) if writes else True

    async def _serve(self, requests: list[Sequence[Write]]) -> list[bool | Exception]:
        try:
            return await self._together(requests)
        except UNSTORABLE as error:
            if len(requests) == 1:
                return [error]
        # The driver does not say whose value it was, so each caller goes alone.
        return [result for writes in requests for result in await self._serve([writes])]

    async def _together(self, requests: list[Sequence[Write]]) -> list[bool | Exception]:
        results: list[bool | Exception] = [False] * len(requests)
        left = [(caller, write) for caller, writes in enumerate(requests) for write in writes]
        countable = not any(isinstance(write, UpdateMany | DeleteMany) for _, write in left)
        while left:
            try:
                result = await self._collection.bulk_write([write for _, write in left])
            except BulkWriteError as error:
                if error.details["writeConcernErrors"]:
                    raise
                failure = error.details["writeErrors"][0]
                (culprit, _), *left = left[failure["index"] :]
                countable = False
                if failure["code"] != DUPLICATE_KEY:
                    results[culprit] = error
                    left = [(caller, write) for caller, write in left if caller != culprit]
                # Duplicates come in runs, and as inserts each would cost a round trip.
                left = [(c, w.as_upsert() if isinstance(w, Insert) else w) for c, w in left]
            else:
                found = result.matched_count + result.deleted_count
                found += result.inserted_count + result.upserted_count
                return [True] * len(requests) if countable and found == len(left) else results
        return results
