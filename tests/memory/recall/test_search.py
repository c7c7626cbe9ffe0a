import random
import unicodedata
from datetime import timedelta

import pytest

from memory.audience import Scope
from memory.language.periods import period_in
from memory.records import Kind
from tests.fakes.embedder import FakeEmbedder


@pytest.mark.parametrize("typed", ["Đà Lạt", unicodedata.normalize("NFD", "Đà Lạt"), "da lat"])
async def test_vietnamese_is_found_however_it_is_typed_with_no_embedder(world, typed):
    await world.add_chatter(197, kind=Kind.FACT, embedded=False)
    await world.add("thích đạp xe ở Đà Lạt", "nuôi cá", "trồng cà", kind=Kind.FACT, embedded=False)

    assert await world.ask(typed, embedded=False) == ["thích đạp xe ở Đà Lạt"]


async def test_typed_accents_rank_first(world):
    await world.add("nuôi cá", "trồng cà")

    assert await world.ask("cá", embedded=False) == ["nuôi cá", "trồng cà"]


async def test_a_language_without_spaces(world):
    await world.add("我的猫叫小白", "明天去北京开会", "北方的南京")

    assert (await world.ask("北京有什么事", embedded=False))[0] == "明天去北京开会"


async def test_meaning_finds_what_shares_no_word(world):
    world.embedder.synonyms = {"vehicl": "bike"}
    await world.add("the bike is red")
    await world.add_chatter()

    assert (await world.ask("which vehicle?"))[0] == "the bike is red"


async def test_words_find_what_has_no_vector_or_another_models(world):
    await world.add("the old fern")
    world.embedder = world.memories.store.embedder = FakeEmbedder("other", dimensions=64)
    await world.add("the new fern", embedded=False)
    await world.add_chatter()

    assert set((await world.ask("fern"))[:2]) == {"the old fern", "the new fern"}


async def test_an_answer_is_found_by_its_question_in_the_same_thread_only(world):
    await world.add("Where is the holiday?", thread="chat", kind=Kind.REPLY)
    await world.add("unrelated", thread="other")
    await world.add("Lisbon!", thread="chat")
    await world.add("days later", thread="chat", days_ago=0)

    assert await world.ask("holiday", embedded=False) == ["Where is the holiday?", "Lisbon!"]


async def test_a_long_text_stands_on_its_own_words(world):
    texts = [text.ljust(900, ".") for text in ("a kite", "a bike", "a red kite", "a red fern")]
    await world.add(*texts, thread="chat")

    found = await world.ask("red kite", embedded=False, characters=4000)

    assert (found[0], found[-1]) == (texts[2], texts[1])


@pytest.mark.parametrize(
    ("question", "expected"),
    [("what do I play?", "oboe"), ("mình play gì nhỉ", "oboe"), ("what does bình play?", "drums")],
)
async def test_who_said_it(world, question, expected):
    await world.add("play oboe", owner="ann", audience="club", speaker="Ann")
    await world.add("play drums", owner="binh", audience="club", speaker="Lê Bình")
    await world.add("play harp", owner="cy", audience="club", speaker="Cy")

    assert (await world.ask(question, Scope.room("club")))[0] == f"play {expected}"


@pytest.mark.parametrize("question", ["lunch last March?", "lunch hồi tháng 3"])
async def test_a_named_date_favours_what_was_said_then(world, question):
    await world.add("lunch was pho", days_ago=95)
    await world.add("lunch was rice", days_ago=3)

    assert (await world.ask(question, embedded=False))[0] == "lunch was pho"


async def test_yesterday_is_a_day_and_not_a_word_to_find(world):
    await world.add("yesterday was fun", days_ago=40)
    await world.add("bought a kite", days_ago=1)
    await world.add_chatter(days_ago=20)

    assert (await world.ask("What did I say yesterday?"))[0] == "bought a kite"


async def test_a_period_is_a_hard_filter_and_needs_no_text(world):
    await world.add("old kite", days_ago=40)
    await world.add("new kite", "new bike", days_ago=1)
    period = period_in("7d", world.now)

    assert await world.ask("kite", embedded=False, period=period) == ["new kite"]
    assert set(await world.ask("", period=period)) == {"new kite", "new bike"}


async def test_only_a_follow_up_is_searched_with_its_context(world):
    await world.add("Thu's sister is a pilot", "Lan's sister is a vet", "Mai's sister is a judge")
    context = [world.memory("Where does Lan live?")]

    follow_up = await world.ask("and her sister?", embedded=False, context=context)
    new_subject = await world.ask("Who is a judge?", embedded=False, context=context)

    assert follow_up[0] == "Lan's sister is a vet"
    assert new_subject == ["Mai's sister is a judge"]


async def test_what_the_window_holds_is_not_repeated(world):
    seen, _ = await world.add("a red kite", "a blue kite")

    assert await world.ask("kite", exclude=[seen.id]) == ["a blue kite"]


@pytest.mark.parametrize("embedded", [True, False])
@pytest.mark.parametrize("question", ["Tôi là ai nhỉ?", "What is my name?", "who am I"])
async def test_asking_who_one_is_brings_up_the_introduction(world, question, embedded):
    await world.add("Chào, Lan đây", "trời mưa quá")

    assert "Chào, Lan đây" in await world.ask(question, embedded=embedded)


@pytest.mark.parametrize("text", ["ok", "Cảm ơn bạn nhé!", ""])
async def test_small_talk_recalls_nothing(world, text):
    await world.add("ok", "a red kite")

    assert await world.ask(text) == []


async def test_it_fetches_little_more_than_the_budget(world):
    await world.add(*(f"kite {n:02} ".ljust(100, "x") for n in range(50)))

    assert len(await world.ask("kite", characters=1000)) == 9


@pytest.mark.parametrize("kind", [Kind.REPLY, Kind.SHARED])
async def test_long_texts_do_not_crowd_out_what_the_person_said(world, kind):
    await world.add("we flew a kite")
    await world.add(*(f"kite colours {n} " * 30 for n in range(50)), kind=kind, thread="chat")

    assert "we flew a kite" in await world.ask("my kite colours", characters=4000)


async def test_a_question_asked_again_and_again_does_not_bury_its_answer(world):
    await world.add("the kite is Zorvex")
    await world.add(*["What is the kite called?"] * 40)

    assert "the kite is Zorvex" in await world.ask("What is the kite called?", characters=200)


async def test_a_document_is_found_by_its_file_name(world):
    await world.add("clause one", kind=Kind.SHARED, origin="flat_lease-2026.pdf")

    assert await world.ask("the lease", embedded=False) == ["clause one"]


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ({}, {"until": 1}),
        ({"importance": 7}, {"importance": 3}),
        ({"uses": 4}, {}),
        ({"days_ago": 400, "used_at": 2}, {"days_ago": 300}),
    ],
)
async def test_facts_rank_by_currency_importance_and_use(world, better, worse):
    for text, fields in (("works in Hue", better), ("works in Vinh", worse)):
        dates = {f: world.now - timedelta(fields[f]) for f in {"until", "used_at"} & set(fields)}
        await world.add(text, kind=Kind.FACT, **{"importance": 4} | fields | dates)

    assert await world.ask("works", embedded=False) == ["works in Hue", "works in Vinh"]


@pytest.mark.parametrize("characters", [0, 200, 2000, 100_000])
async def test_choosing_among_the_likeliest_changes_nothing(world, monkeypatch, characters):
    chance = random.Random(1)
    for kind, copies in ((Kind.REPLY, 1), (Kind.SHARED, 1), (Kind.MESSAGE, 5)):
        for _ in range(40):
            text = " ".join(chance.choices(["fern", "bike", "kite", "lamp", "door", "tea"], k=8))
            await world.add(*[text] * copies, kind=kind, days_ago=chance.uniform(1, 300))
    expected = await world.ask("fern tea", characters=characters)

    for likely in (4, 30, 100):
        monkeypatch.setattr("memory.recall.selection.LIKELY", likely)
        assert await world.ask("fern tea", characters=characters) == expected


async def test_a_scan_in_a_thread_finds_the_same(world, monkeypatch):
    await world.add_chatter()
    await world.add("my fern is Oxtavia")
    at_once = await world.ask("what is my fern called?")
    monkeypatch.setattr("memory.recall.meaning.BYTES_WORTH_A_THREAD", 0)
    assert at_once[0] == "my fern is Oxtavia"
    assert await world.ask("what is my fern called?") == at_once
