"""A LangGraph `BaseStore` that works on any MongoDB: the official one can search only on Atlas."""

import asyncio
import heapq
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    get_text_at_path,
)
from pymongo import DeleteMany, IndexModel, UpdateMany, UpdateOne

from memory.batching import MAX_KEYS_PER_QUERY, Insert, Reader, Writer
from memory.database import Database, Document
from memory.embedding.vectors import Embedder, Vector, cosine, pack, unpack
from memory.records import Namespace, item_id
from memory.shelves import ShelfLog

AWAITING_VECTOR = ""
"""The `model` of an item that is to be embedded. One that never is has no `model`."""

LINKS = ("value.cites", "value.saw", "value.recalled", "value.concerns")
"""The fields by which a memory names those that it was made from."""

_KEY = ("_id", "owner")  # A sharded cluster wants its shard key in an upsert's filter.

FILTER_OPERATORS = {"$eq", "$ne", "$gt", "$gte", "$lt", "$lte"}


def _having(field: str) -> Document:
    return {"partialFilterExpression": {field: {"$exists": True}}}


UNLEARNT_INDEX = [("value.thread", 1), ("value.order", 1)]
INDEXES = [
    IndexModel([("shelves", 1), ("value.kind", 1), ("value.order", 1)]),
    IndexModel([("value.thread", 1), ("value.kind", 1), ("value.order", 1)]),
    IndexModel(UNLEARNT_INDEX, **_having("value.unlearnt")),
    IndexModel([("shelves", 1), ("value.trait", 1)], **_having("value.trait")),
    *(IndexModel(field, sparse=True) for field in ("value.message", *LINKS)),
    IndexModel("model", sparse=True),
    IndexModel(
        [("owner", 1), ("audience", 1), ("value.fingerprint", 1)],
        unique=True,
        **_having("value.fingerprint"),
    ),
]


class MongoStore(BaseStore):
    """Every change goes through here, so that caches learn of it from the shelf log."""

    def __init__(self, database: Database, embedder: Embedder) -> None:
        self.collection = database["memories"]
        self.shelves = ShelfLog(database)
        self.embedder = embedder
        self._read = Reader(self.collection, projection={"vector": False})
        self._write = Writer(self.collection)
        self._loop = asyncio.get_running_loop()

    async def create_indexes(self) -> None:
        await self.collection.create_indexes(INDEXES)

    async def write(
        self, puts: Sequence[tuple[PutOp, Vector | None]], *, overwrite: bool = True
    ) -> None:
        """Store items with the vectors at hand. The caller must `note` them."""
        now = datetime.now(UTC)
        documents = [self._document(put, vector, now) for put, vector in puts]
        await self._write(*(_overwriting(d) if overwrite else Insert(d, _KEY) for d in documents))

    def _document(self, put: PutOp, vector: Vector | None, now: datetime) -> Document:
        document = _place(put.namespace, put.key)
        document |= {"value": put.value, "created_at": now, "updated_at": now}
        if put.index is not False:
            document["model"] = AWAITING_VECTOR if vector is None else self.embedder.name
        if vector is not None:
            document["vector"] = pack(vector)
        return document

    async def update(self, documents: Sequence[Document], change: Document) -> None:
        """Change documents that still exist. Each needs `_id` and `shelves`."""
        await self._write(*(UpdateMany(ids, change) for ids in _by_id(documents)))
        await self.note(documents)

    async def mark(self, ids: Sequence[str], change: Document) -> None:
        """Change bookkeeping that no search depends on, so no cache needs to hear of it."""
        await self._write(*(UpdateMany(q, change) for q in _by_id([{"_id": i} for i in ids])))

    async def set_vectors(self, embedded: Sequence[tuple[Document, Vector]]) -> None:
        await self._write(
            *(
                UpdateOne(
                    {"_id": document["_id"]},
                    {"$set": {"vector": pack(vector), "model": self.embedder.name}},
                )
                for document, vector in embedded
            )
        )
        await self.note([document for document, _ in embedded])

    async def remove(self, documents: Sequence[Document]) -> None:
        """Each needs `_id` and `shelves`."""
        await self._write(*(DeleteMany(ids) for ids in _by_id(documents)))
        await self.note(documents)

    async def note(self, documents: Iterable[Document]) -> None:
        changed: dict[str, list[str]] = {}
        for document in documents:
            for shelf in document["shelves"]:
                changed.setdefault(shelf, []).append(document["_id"])
        await self.shelves.note(changed)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        if asyncio._get_running_loop() is self._loop:
            raise asyncio.InvalidStateError("On the event loop, use the store's async methods.")
        return asyncio.run_coroutine_threadsafe(self.abatch(ops), self._loop).result()

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return [await self._run(op) for op in ops]

    async def _run(self, op: Op) -> Result:
        match op:
            case GetOp():
                document = await self._read.one(item_id(op.namespace, op.key))
                return Item(**_item_fields(document)) if document else None
            case SearchOp():
                return await self._search(op)
            case ListNamespacesOp():
                return await self._list_namespaces(op)
            case PutOp():
                await self._put(op)
                return None

    async def _put(self, op: PutOp) -> None:
        place = _place(op.namespace, op.key)
        if op.value is None:
            await self.remove([place])
            return
        paths = [] if op.index is False else op.index or ["text"]
        texts = [text for path in paths for text in get_text_at_path(op.value, path)]
        vector = (await self.embedder.embed(["\n".join(texts)]))[0] if texts else None
        await self.write([(op if texts else op._replace(index=False), vector)])
        await self.note([place])

    async def _search(self, op: SearchOp) -> list[SearchItem]:
        query = {f"namespace.{at}": label for at, label in enumerate(op.namespace_prefix)}
        if op.namespace_prefix:
            query["shelves"] = op.namespace_prefix[0]
        cursor = self.collection.find(query | _value_filter(op.filter or {}, "value"))
        if not op.query:
            page = cursor.sort([("created_at", 1), ("_id", 1)]).skip(op.offset).limit(op.limit)
            return [SearchItem(**_item_fields(document)) async for document in page]
        (wanted,) = await self.embedder.embed([op.query])
        items = [
            SearchItem(**_item_fields(document), score=self._similarity(document, wanted))
            async for document in cursor
        ]
        best = heapq.nlargest(
            op.offset + op.limit, items, key=lambda item: -2 if item.score is None else item.score
        )
        return best[op.offset :]

    def _similarity(self, document: Document, wanted: Vector) -> float | None:
        if document.get("model") != self.embedder.name:
            return None
        return cosine(unpack(document["vector"]), wanted)

    async def _list_namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        groups = await self.collection.aggregate([{"$group": {"_id": "$namespace"}}])
        namespaces = {
            tuple(group["_id"][: op.max_depth])
            async for group in groups
            if all(_matches(rule, group["_id"]) for rule in op.match_conditions or ())
        }
        return sorted(namespaces)[op.offset : op.offset + op.limit]


def _place(namespace: Namespace, key: str) -> Document:
    owner, audience = namespace[0], namespace[-1]
    return {
        "_id": item_id(namespace, key),
        "namespace": list(namespace),
        "key": key,
        "owner": owner,
        "audience": audience,
        "shelves": list(dict.fromkeys((owner, audience))),
    }


def _overwriting(document: Document) -> UpdateOne:
    stale = {field: "" for field in ("model", "vector") if field not in document}
    first_time = {"created_at": document.pop("created_at")}
    update = {"$setOnInsert": first_time, "$set": document, "$unset": stale}
    return UpdateOne({field: document.pop(field) for field in _KEY}, update, upsert=True)


def _by_id(documents: Sequence[Document]) -> list[Document]:
    ids = [document["_id"] for document in documents]
    starts = range(0, len(ids), MAX_KEYS_PER_QUERY)
    return [{"_id": {"$in": ids[start : start + MAX_KEYS_PER_QUERY]}} for start in starts]


def _item_fields(document: Document) -> dict[str, Any]:
    fields = {name: document[name] for name in ("key", "value", "created_at", "updated_at")}
    return fields | {"namespace": tuple(document["namespace"])}


def _value_filter(conditions: Mapping[str, Any], path: str) -> Document:
    query: Document = {}
    for field, wanted in conditions.items():
        if field in FILTER_OPERATORS:
            query.setdefault(path, {})[field] = wanted
        elif field.startswith("$"):
            raise ValueError(f"Unsupported operator: {field}")
        elif isinstance(wanted, Mapping):
            query |= _value_filter(wanted, f"{path}.{field}")
        else:
            query[f"{path}.{field}"] = {"$eq": wanted}
    return query


def _matches(rule: MatchCondition, namespace: Sequence[str]) -> bool:
    size = len(rule.path)
    if size > len(namespace):
        return False
    labels = namespace[:size] if rule.match_type == "prefix" else namespace[len(namespace) - size :]
    return all(wanted in ("*", label) for wanted, label in zip(rule.path, labels, strict=True))
