import asyncio

import pytest
from langgraph.store.base import PutOp

from memory.embedding import service
from memory.embedding.service import Embeddings
from memory.embedding.vectors import EmbedderError, unpack
from memory.store import MongoStore
from tests.fakes.embedder import FakeEmbedder


@pytest.fixture
async def store(database):
    store = MongoStore(database, FakeEmbedder())
    await store.create_indexes()
    return store


async def put(store, *texts):
    await store.write([(PutOp(("ann",), text, {"text": text}), None) for text in texts])


async def stored_vectors(store):
    embedded = store.collection.find({"model": store.embedder.name})
    return {item["key"]: unpack(item["vector"]).tolist() async for item in embedded}


async def test_concurrent_turns_share_one_request(store):
    embeddings, texts = Embeddings(store), ["kite", "fern", "kite"]

    vectors = await asyncio.gather(*map(embeddings.promptly, texts))

    assert [v.tolist() for v in vectors] == [store.embedder.vector(t).tolist() for t in texts]
    assert (store.embedder.calls, store.embedder.embedded) == (1, ["kite", "fern"])


@pytest.mark.parametrize("fault", [{"down": True}, {"delay": 60}])
async def test_after_a_failure_turns_do_not_wait_for_the_embedder(store, monkeypatch, fault):
    monkeypatch.setattr(service, "PATIENCE_SECONDS", 0.02)
    vars(store.embedder).update(fault)
    embeddings = Embeddings(store)

    assert [await embeddings.promptly("kite") for _ in range(5)] == [None] * 5
    assert store.embedder.calls == 1


async def test_it_notices_when_the_embedder_is_back(store, monkeypatch):
    monkeypatch.setattr(service, "REST_SECONDS", 0)
    embeddings = Embeddings(store)
    store.embedder.down = True
    assert await embeddings.promptly("kite") is None

    store.embedder.down = False
    while await embeddings.promptly("kite") is None:
        await asyncio.sleep(0)

    assert store.embedder.embedded.count("kite") == 1


async def test_a_turn_does_not_queue_behind_the_backlog(store):
    embeddings = Embeddings(store)
    await put(store, "fern")
    store.embedder.delay = 60
    filling = asyncio.create_task(embeddings.fill())
    while not store.embedder.calls:
        await asyncio.sleep(0)
    store.embedder.delay = 0

    assert await embeddings.promptly("kite") is not None
    assert filling.cancel()


async def test_fill_embeds_each_text_once_and_again_for_a_new_model(store):
    await put(store, "kite", "fern")
    await store.write([(PutOp(("ann",), "never", {"text": "never"}, index=False), None)])

    for embedder in (FakeEmbedder("m"), FakeEmbedder("z", 8), FakeEmbedder("a", 16)):
        store.embedder = embedder
        assert [await Embeddings(store).fill() for _ in range(2)] == [2, 0]
        assert await stored_vectors(store) == {
            text: embedder.vector(text).tolist() for text in ("kite", "fern")
        }


async def test_a_refused_text_blocks_no_other(store):
    store.embedder.refuses = "poison"
    await put(store, "kite", "poison", "fern", "bike")

    assert [await Embeddings(store).fill() for _ in range(2)] == [4, 0]
    assert set(await stored_vectors(store)) == {"kite", "fern", "bike"}


@pytest.mark.parametrize("fault", [{"down": True}, {"refuses": "e"}])
async def test_an_embedder_that_takes_nothing_loses_nothing(store, fault):
    await put(store, "kite", "fern")
    vars(store.embedder).update(fault)
    with pytest.raises(EmbedderError):
        await Embeddings(store).fill()

    store.embedder = FakeEmbedder()
    assert await Embeddings(store).fill() == 2
