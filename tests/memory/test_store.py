"""Our Store and LangGraph's reference one go through the same tests."""

import asyncio

import pytest
from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from memory.store import MongoStore
from tests.fakes.embedder import FakeEmbedder


@pytest.fixture
async def ours(database):
    store = MongoStore(database, FakeEmbedder())
    await store.create_indexes()
    return store


@pytest.fixture(params=["ours", "reference"])
def store(request, ours):
    def embed(texts):
        return [FakeEmbedder().vector(text).tolist() for text in texts]

    reference = InMemoryStore(index={"dims": 256, "embed": embed, "fields": ["text"]})
    return ours if request.param == "ours" else reference


def keys(items):
    return [item.key for item in items]


async def test_put_get_overwrite_and_delete(store):
    assert await store.aget(("a", "b"), "k") is None
    await store.aput(("a", "b"), "k", {"text": "one", "extra": [1, {"$x": None}]})
    item = await store.aget(("a", "b"), "k")
    assert (item.namespace, item.key) == (("a", "b"), "k")
    assert item.value == {"text": "one", "extra": [1, {"$x": None}]}

    await store.aput(("a", "b"), "k", {"text": "two"})
    assert (await store.aget(("a", "b"), "k")).value == {"text": "two"}
    assert await store.aget(("a",), "k") is None
    await store.adelete(("a", "b"), "k")
    assert await store.aget(("a", "b"), "k") is None


async def test_a_prefix_matches_whole_labels(store):
    for namespace in (("user1", "x"), ("user1", "x", "y"), ("user10", "x"), ("x", "user1")):
        await store.aput(namespace, "/".join(namespace), {})
    assert keys(await store.asearch(("user1",))) == ["user1/x", "user1/x/y"]
    assert len(await store.asearch(())) == 4


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ({"size": 2}, ["2"]),
        ({"size": {"$gt": 1, "$lte": 3}}, ["2", "3"]),
        ({"size": {"$ne": 2}, "owner": {"name": "Ana"}}, ["1", "3"]),
        ({"owner": {"name": "Bao"}}, []),
        ({"tags": ["a", "b"]}, ["1", "2", "3"]),
    ],
)
async def test_filters(store, wanted, found):
    for size in (1, 2, 3):
        await store.aput(
            ("n",), str(size), {"size": size, "owner": {"name": "Ana"}, "tags": ["a", "b"]}
        )
    assert sorted(keys(await store.asearch(("n",), filter=wanted))) == found


async def test_an_unknown_operator_is_refused(store):
    await store.aput(("n",), "k", {"size": 1})
    with pytest.raises(ValueError, match="Unsupported operator"):
        await store.asearch(("n",), filter={"size": {"$where": "1"}})


async def test_pages_cover_everything_once(store):
    for number in range(7):
        await store.aput(("n",), str(number), {})
    pages = [keys(await store.asearch(("n",), limit=3, offset=start)) for start in (0, 3, 6)]
    assert sorted(key for page in pages for key in page) == list("0123456")


async def test_search_by_meaning(store):
    await store.aput(("n",), "kite", {"text": "a red kite"})
    await store.aput(("n",), "bike", {"text": "a fast bike"})
    await store.aput(("n",), "hidden", {"text": "red kite"}, index=False)
    await store.aput(("n",), "titled", {"text": "other", "title": "red kite"}, index=["title"])
    found = await store.asearch(("n",), query="red kite")
    assert sorted(keys(found[:2])) == ["kite", "titled"]
    assert keys(found[2:]) == ["bike", "hidden"]
    assert found[0].score == pytest.approx(1, abs=0.01)
    assert found[3].score is None


@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({}, ["a/b/c", "a/b/d", "a/e/c", "f"]),
        ({"prefix": ("a", "b")}, ["a/b/c", "a/b/d"]),
        ({"suffix": ("c",)}, ["a/b/c", "a/e/c"]),
        ({"prefix": ("a", "*", "c")}, ["a/b/c", "a/e/c"]),
        ({"max_depth": 2}, ["a/b", "a/e", "f"]),
        ({"limit": 2, "offset": 1}, ["a/b/d", "a/e/c"]),
    ],
)
async def test_listing_namespaces(store, options, found):
    for path in ("a/b/c", "a/b/d", "a/e/c", "f"):
        await store.aput(tuple(path.split("/")), "k", {})
    assert ["/".join(namespace) for namespace in await store.alist_namespaces(**options)] == found


async def test_a_bad_namespace_is_refused(store):
    with pytest.raises(InvalidNamespaceError):
        await store.aput(("a.b",), "k", {})


async def test_a_batch_answers_in_order(store):
    await store.aput(("n",), "k", {"size": 1})
    got, put, found = await store.abatch(
        [GetOp(("n",), "k"), PutOp(("m",), "k", {}), SearchOp(("n",))]
    )
    assert (got.value, put, keys(found)) == ({"size": 1}, None, ["k"])


async def test_the_synchronous_methods_work_from_a_thread(store):
    await asyncio.to_thread(store.put, ("n",), "k", {"size": 1})
    assert (await asyncio.to_thread(store.get, ("n",), "k")).value == {"size": 1}


async def test_on_the_event_loop_they_refuse_rather_than_hang(ours):
    with pytest.raises(asyncio.InvalidStateError):
        ours.get(("n",), "k")


async def test_a_vector_is_stored_as_atlas_indexes_it(ours):
    await ours.aput(("n",), "k", {"text": "a red kite"})
    document = await ours.collection.find_one()
    assert document["vector"].as_vector().data == FakeEmbedder().vector("a red kite").tolist()
    assert document["model"] == "fake"
