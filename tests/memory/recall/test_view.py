import pytest

from memory.audience import Scope
from memory.records import Kind


@pytest.fixture
async def kites(world):
    await world.add("kite ann private")
    await world.add("kite ann club", audience="club")
    await world.add("kite bob club", owner="bob", audience="club")
    await world.add("kite bob private", owner="bob")
    await world.add("kite bob lobby", owner="bob", audience="lobby")
    await world.add("kite twin private", owner="twin")
    await world.add("kite twin reply", owner="twin", kind=Kind.REPLY)


@pytest.mark.usefixtures("kites")
@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        (Scope.private("ann"), ["ann club", "ann private"]),
        (Scope.private("ann", ("twin",)), ["ann club", "ann private", "twin private"]),
        (Scope.room("club"), ["ann club", "bob club"]),
        (
            Scope.room("club", ("lobby", *map(str, range(300)))),
            ["ann club", "bob club", "bob lobby"],
        ),
        (Scope("club", ("club", "ann")), ["ann club", "ann private", "bob club"]),
        (Scope.private("stranger"), []),
    ],
)
async def test_a_view_has_what_its_scope_admits_once_each(world, scope, expected):
    matches = await (await world.view(scope)).matching("kite", world.embedder.vector("kite"))

    assert sorted(await world.ask("kite", scope)) == [f"kite {text}" for text in expected]
    assert sorted(m.text for m in matches.by_words) == [f"kite {text}" for text in expected]


async def test_what_is_not_admitted_takes_none_of_the_budget(world):
    await world.add("a kite, among other things")
    await world.add(*(f"kite {n}" for n in range(20)), owner="twin", kind=Kind.REPLY)

    found = await world.ask("kite", Scope.private("ann", ("twin",)), characters=1)

    assert found == ["a kite, among other things"]


async def test_an_old_view_does_not_give_what_was_forgotten_since(world):
    (fern,) = await world.add("my fern is Oxtavia")
    view = await world.view()
    await world.memories.lay_tombstones([fern.id])

    assert (await view.matching("fern", None)).by_words == []


async def test_the_profile_is_the_deserving_open_facts_in_order(world):
    async def fact(**fields):
        return (await world.add("a fact", kind=Kind.FACT, **{"importance": 3} | fields))[0]

    deserving = [
        await fact(pinned=True),
        await fact(trait="name"),
        await fact(importance=9),
        await fact(category="profile", importance=5),
    ]
    promoted = await fact()
    await fact(importance=10, until=world.now)
    await fact(importance=10, owner="bob", audience="ann")
    assert (await world.view()).profile(["ann"], 10) == [memory.id for memory in deserving]

    await world.memories.update([promoted], {"$inc": {"value.uses": 5}})
    await world.memories.update(deserving[1:], {"$inc": {"value.uses": 1}})

    view = await world.view()
    assert view.profile(["ann"], 10) == [memory.id for memory in (*deserving, promoted)]
    assert view.profile(["ann"], 1) == [deserving[0].id]


async def test_digests_are_the_latest_between_two_orders_oldest_first(world):
    digests = await world.add(*"abcdef", kind=Kind.DIGEST, thread="chat")
    await world.add("elsewhere", kind=Kind.DIGEST)
    await world.add("a message", thread="chat")
    view, ids = await world.view(), [digest.id for digest in digests]

    assert view.digests("chat", digests[0].order, digests[5].order, 10) == ids[1:5]
    assert view.digests("chat", 0, 100, 2) == ids[4:]
    assert view.digests("chat", 0, 100, 0) == []
