import asyncio
import os
import uuid

import pytest
from pymongo_search_utils.index import vector_search_index_definition
from pymongo_search_utils.pipeline import vector_search_stage

from memory.audience import Scope
from memory.database import connect
from memory.embedding.vectors import pack
from memory.memories import Memories
from memory.recall import atlas
from memory.recall.search import Recall
from memory.records import Kind
from memory.store import MongoStore


def search_stage(world, scope):
    return atlas.pipeline(scope, world.embedder.vector("kite"), "fake")[0]["$vectorSearch"]


async def test_the_index_and_the_stage_are_as_mongodbs_own_library_builds_them(world):
    stage = search_stage(world, Scope.private("ann"))
    vector = pack(world.embedder.vector("kite"))

    assert atlas.index_definition(256) == vector_search_index_definition(
        "vector", 256, "cosine", list(atlas.FILTERED_FIELDS)
    )
    assert {"$vectorSearch": stage} == vector_search_stage(
        vector, "vector", atlas.INDEX_NAME, atlas.CANDIDATES, stage["filter"], atlas.OVERSAMPLING
    )


@pytest.mark.parametrize("scope", [Scope.private("ann", ("twin",)), Scope.room("club")])
async def test_the_filter_selects_what_the_scope_admits(world, scope):
    places = [("ann", "ann"), ("ann", "club"), ("bob", "club"), ("bob", "bob"), ("twin", "twin")]
    stored = [
        (await world.add("kite", kind=kind, owner=owner, audience=audience))[0]
        for owner, audience in places
        for kind in Kind
    ]
    await world.add("no vector", audience="club", embedded=False)

    selected = await world.memories.find(search_stage(world, scope)["filter"])

    assert selected == [memory for memory in stored if scope.admits(memory)]


async def test_a_server_without_search_is_refused_clearly(world):
    await world.memories.create_indexes()

    with pytest.raises(atlas.SearchUnavailableError, match="VECTOR_SEARCH"):
        await Recall(world.memories, atlas=True).prepare()


async def test_recent_memories_are_found_by_meaning_without_the_index(world):
    world.recall = Recall(world.memories, atlas=True)
    world.embedder.synonyms = {"vehicl": "bike"}
    await world.add("the bike is red")
    await world.add_chatter()

    assert (await world.ask("which vehicle?"))[0] == "the bike is red"


async def test_older_memories_are_ranked_by_the_indexs_scores(world, monkeypatch):
    world.recall = Recall(world.memories, atlas=True)
    (bike,) = await world.add("the bike is red")
    await world.add_chatter(atlas.RECENT)
    hit = [{"$match": {"_id": bike.id}}, {"$project": {"score": {"$literal": 0.9}}}]
    monkeypatch.setattr(atlas, "pipeline", lambda *_: hit)

    assert (await world.ask("which vehicle?"))[0] == "the bike is red"


@pytest.mark.skipif("TEST_ATLAS_URI" not in os.environ, reason="needs TEST_ATLAS_URI")
@pytest.mark.timeout(600)
async def test_on_a_live_atlas(world):
    database = connect(os.environ["TEST_ATLAS_URI"], f"test_{uuid.uuid4().hex[:20]}")
    world.memories = Memories(MongoStore(database, world.embedder))
    world.recall = Recall(world.memories, atlas=True)
    world.embedder.synonyms = {"vehicl": "bike"}
    stages = atlas.pipeline(Scope.private("ann"), world.embedder.vector("bike"), "fake")
    try:
        await world.memories.create_indexes()
        await world.recall.prepare()
        await world.recall.prepare()
        (theirs,) = await world.add("bike", owner="bob")
        (bike,) = await world.add("the bike is red")
        assert await world.ask("which vehicle?") == [bike.text]

        await world.add_chatter(atlas.RECENT)
        while (await world.ask("which vehicle?"))[0] != bike.text:
            await asyncio.sleep(2)
        hits = await (await database["memories"].aggregate(stages)).to_list()
        assert hits[0]["_id"] == bike.id
        assert theirs.id not in [hit["_id"] for hit in hits]
    finally:
        await database.client.drop_database(database.name)
        await database.client.close()
