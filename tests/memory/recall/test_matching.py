import numpy as np
import pytest

from memory.embedding.vectors import quantise
from memory.records import Kind


async def matching(world, words):
    matches = await (await world.view()).matching(words, world.embedder.vector(words))
    return [m.text for m in matches.by_words], [m.text for m in matches.by_meaning]


async def test_accents_count_when_typed(world):
    await world.add_chatter(197, kind=Kind.FACT)
    await world.add("thích đạp xe ở Đà Lạt", "nuôi cá", "trồng cà", kind=Kind.FACT)

    assert await matching(world, "cá") == (["nuôi cá"], [])
    assert await matching(world, "ca") == (["trồng cà", "nuôi cá"], [])


async def test_the_same_phrase_typed_without_accents_is_offered(world):
    await world.add("minh o da lat")

    assert await matching(world, "Đà Lạt") == ([], ["minh o da lat"])


async def test_every_mention_of_every_kind_is_found(world):
    await world.add(*(f"Oxtavia {n}" for n in range(450)), embedded=False)
    await world.add("had Oxtavia", kind=Kind.FACT, until=world.now)
    await world.add("page one", kind=Kind.SHARED, origin="oxtavia.pdf")
    await world.add("my bike is Pellam")

    by_words, by_meaning = await matching(world, "Oxtavia")

    assert (len(by_words), by_meaning) == (452, [])


@pytest.mark.parametrize("common_direction", [0, 3])
async def test_meaning_takes_only_the_same_thing_on_any_scale(world, common_direction):
    """Some embedders put any two texts at a cosine of 0.7 or more."""
    world.embedder.synonyms = {"automobil": "car"}
    plain = world.embedder.vector
    world.embedder.vector = lambda text: quantise(
        plain(text) / np.linalg.norm(plain(text)) + common_direction / 16
    )
    await world.add_chatter()
    await world.add("sold the car, the old car", "my bike is Pellam")

    assert await matching(world, "automobile") == ([], ["sold the car, the old car"])


async def test_another_name_is_another_thing(world):
    await world.add_chatter()
    await world.add("my older sister Lan lives abroad", "my older sister Mai lives abroad")

    found = await matching(world, "older sister Lan lives abroad")

    assert found == (["my older sister Lan lives abroad"], [])
