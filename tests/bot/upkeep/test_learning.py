import asyncio
import unicodedata
from datetime import UTC, datetime

import pytest

from bot.queue.jobs import NO_PLATFORM, Jobs
from bot.upkeep import learning
from memory.learning.learner import Learner
from memory.records import Kind
from tests.fakes.model import Fail, Respond, learn_everything, lesson
from tests.harness import counts, forget, until

KILN = {"from": [1], "text": "Kiln fires on Thursdays", "kind": "plan", "importance": 6}


async def tell(bot, person, text, *facts, **options):
    """Say one thing, and have these facts learnt from it."""
    await person.ask(text, **options)
    bot.model.next("learning", lesson(*({"from": [1]} | fact for fact in facts)))
    await bot.learn()


async def test_a_fact_is_typed_cited_and_dated_by_its_message(bot, ana):
    said_at = datetime(2026, 3, 9, 18, 30, tzinfo=UTC)
    await tell(bot, ana, "My kiln fires on Thursdays.", KILN, date=said_at)
    (message,), (fact,) = await bot.stored(Kind.MESSAGE), await bot.stored(Kind.FACT)
    assert (fact.category, fact.importance, fact.cites, fact.at) == (
        "plan",
        6,
        (message.id,),
        said_at,
    )


async def test_a_thread_that_never_pauses_is_learnt_all_the_same(database):
    jobs = Jobs(database)

    async def is_ready_after_another_turn():
        await jobs.schedule_learning("busy", 2)
        return await jobs.ready_lanes([NO_PLATFORM])

    assert await until(is_ready_after_another_turn, seconds=5) == ["learn/busy"]


async def test_it_runs_once_a_stretch_and_never_on_the_replys_path(bot, model, ana):
    release = asyncio.Event()
    model.next("learning", Respond([release, lesson()]))
    for number in range(5):
        await ana.ask(f"I planted row {number} today")
    await bot.idle()
    assert model.asked("learning") == []

    await ana.ask("I planted the last row")
    await until(lambda: model.asked("learning"))
    assert (await ana.ask("And now I rest")).text == "Noted."
    release.set()
    await bot.idle()
    assert [len(request.numbered) for request in model.asked("learning")] == [6]


async def test_a_change_closes_the_old_fact_and_keeps_it(bot, model, ana):
    march, june = (datetime(2026, month, 1, tzinfo=UTC) for month in (3, 6))
    await tell(bot, ana, "I work in Huế.", {"text": "Works in Huế"}, date=march)
    moved = {"text": "Works in Cần Thơ", "replaces": ["F1"]}
    await tell(bot, ana, "I moved, I work in Cần Thơ now.", moved, date=june)
    await tell(bot, ana, "My cousin works in Huế.", {"text": "Cousin works in Huế"})

    assert await bot.facts(until=None) == ["Works in Cần Thơ", "Cousin works in Huế"]
    await ana.ask("/new")
    await ana.ask("Where do I work?")
    assert (
        '[1 March 2026, no longer so since 1 June 2026] About Ana: "Works in Huế"' in model.prompt
    )
    assert '[1 June 2026] About Ana: "Works in Cần Thơ"' in model.prompt


async def test_an_older_statement_never_closes_a_newer_fact(bot, ana):
    march, june = (datetime(2026, month, 1, tzinfo=UTC) for month in (3, 6))
    await tell(bot, ana, "I work in Cần Thơ.", {"text": "Works in Cần Thơ"}, date=june)
    await tell(bot, ana, "I work in Huế.", {"text": "Works in Huế", "replaces": [1]}, date=march)
    assert await bot.facts(until=None) == ["Works in Cần Thơ"]
    assert await bot.facts(until=june) == ["Works in Huế"]


async def test_nobody_closes_another_persons_fact(bot, model, club, ana, bao):
    await tell(bot, ana, "I work in Huế.", {"text": "Works in Huế"}, chat=club, mention=True)
    await ana.ask("It is raining hard here.", club, mention=True)
    await bao.ask("I work in Cần Thơ.", club, mention=True)
    model.next("learning", lesson({"from": [2], "text": "Works in Cần Thơ", "replaces": ["F1"]}))
    await bot.learn()
    assert await bot.facts(until=None) == ["Works in Huế", "Works in Cần Thơ"]


@pytest.mark.parametrize("processes", [1, 2])
async def test_the_database_keeps_a_fact_to_one_copy(bot, model, club, ana, processes):
    for topic in (1, 2):
        await ana.ask("I collect tram tickets", club, mention=True, topic=topic)
    if processes == 2:
        await bot.start()
    together = asyncio.Barrier(2)

    async def ask(instructions, material):
        await together.wait()
        return lesson({"from": [1], "text": "Collects tram tickets"})

    async def learn(services, topic):
        learner = Learner(services.memories, services.facts)
        await learner.learn((await learner.next_stretch(f"{club.key}:{topic}"))[0], ask, UTC)

    await asyncio.gather(learn(bot.copies[0].services, 1), learn(bot.copies[-1].services, 2))
    (fact,) = await bot.stored(Kind.FACT)
    assert len(fact.cites) == 2
    assert counts(await forget(ana, "tram"))["facts"] == 1
    assert await bot.stored(Kind.FACT) == []


async def test_a_repeat_in_other_words_is_merged(bot, ana):
    await tell(bot, ana, "I collect tram tickets", {"text": "Collects tram tickets"})
    await tell(bot, ana, "Tram tickets are my hobby", {"text": "Hobby: tram tickets", "same": "F1"})
    (fact,) = await bot.stored(Kind.FACT)
    assert (fact.text, len(fact.cites)) == ("Collects tram tickets", 2)


async def test_small_talk_costs_no_call_and_the_bots_claims_are_no_facts(bot, model, ana):
    await tell(bot, ana, "I collect tram tickets", {"text": "Collects tram tickets"})
    model.scripts["answer"] = lambda request: "Sure, as you own a llama."
    invented = [{"from": [1], "text": text} for text in ("Owns a llama", "Is a ticket collector")]
    model.scripts["learning"] = lambda request: lesson(*invented)
    for _ in range(20):
        await ana.ask("ok")
    await bot.learn()
    assert len(model.asked("learning")) == 1

    await ana.ask("What a rainy afternoon")
    await bot.learn()
    assert await bot.facts() == ["Collects tram tickets"]


async def test_files_and_forwards_yield_no_facts(bot, model, ana):
    model.scripts["learning"] = lambda request: lesson({"from": [1], "text": "Owns a yacht"})
    await ana.ask("I own a yacht.", forwarded_from="Captain")
    ana.send_document("note.txt", b"I own a yacht.")
    await bot.learn()
    assert len(model.asked("learning")) == 1
    assert await bot.facts() == []


async def test_the_extractor_is_told_the_local_time_of_the_message(bot, model, ana):
    await ana.ask("/settings zone Asia/Ho_Chi_Minh")
    said_at = datetime(2026, 3, 9, 18, 30, tzinfo=UTC)
    await tell(bot, ana, "Ngày mai mình thi bơi", {"text": "Thi bơi ngày 2026-03-11"}, date=said_at)
    assert "2026-03-10 01:30" in model.asked("learning")[0].text
    assert "Thi bơi ngày 2026-03-11" in await bot.facts()


async def test_someone_who_writes_vietnamese_is_served_in_vietnamese(bot, model, telegram):
    linh = telegram.person("Linh", language=None)
    await tell(bot, linh, "Mình mê bánh căn, không ăn được rau răm.", {"text": "Mê bánh căn"})
    listed = await linh.ask("/memories")
    await linh.ask("/summary")

    assert listed.text.startswith("Những gì mình nhớ")
    assert "Mê bánh căn" in listed.text
    assert "language that the people wrote in" in model.asked("learning")[0].text
    assert "Vietnamese" in model.asked("summary")[0].texts[0]
    assert "bánh căn, không ăn được rau răm" in model.asked("summary")[0].text


@pytest.mark.parametrize("asked", ["Đà Lạt", unicodedata.normalize("NFD", "Đà Lạt"), "da lat"])
async def test_words_find_a_fact_without_an_embedder(bot, model, ana, asked):
    model.embedder.down = True
    others = [f"mua món đồ số {number}" for number in range(197)]
    await bot.seed(ana.key, ["thích đạp xe ở Đà Lạt", "nuôi cá", "trồng cà", *others])
    await ana.ask(asked)
    assert "thích đạp xe ở Đà Lạt" in model.prompt


async def test_the_profile_is_in_every_prompt_and_sets_the_clock(bot, model, ana):
    await tell(
        bot,
        ana,
        "Gọi mình là chị Linh, mình sống ở Hà Nội",
        {"text": "Gọi là chị", "trait": "form_of_address", "value": "chị"},
        {"text": "Sống ở Hà Nội", "trait": "time_zone", "value": "Asia/Ho_Chi_Minh"},
    )
    await ana.ask("/new")
    await ana.ask("2 + 2?")
    assert "Gọi là chị" in model.asked()[-1].texts[0]
    assert "(Asia/Ho_Chi_Minh)" in model.prompt


async def test_an_often_used_fact_joins_the_profile(bot, model, ana):
    await bot.seed(ana.key, ["drinks oolong tea"], importance=3)
    model.scripts["answer"] = lambda request: "You drink oolong tea."
    await ana.ask("which tea do I drink?")
    assert "oolong" not in model.asked()[-1].texts[0]
    for _ in range(6):
        await ana.ask("/new")
        await ana.ask("which tea do I drink?")
    assert "oolong" in model.asked()[-1].texts[0]


@pytest.mark.parametrize("wrapping", ["Certainly, here it is: {}", "```json\n{}\n```"])
async def test_json_amid_other_text_is_read(bot, model, ana, wrapping):
    model.next("learning", wrapping.format(lesson(KILN)))
    await ana.ask("My kiln fires on Thursdays.")
    await bot.learn()
    assert await bot.facts() == [KILN["text"]]


async def test_json_cut_off_is_retried(bot, model, ana):
    model.next("learning", lesson(KILN, KILN)[:-30], lesson(KILN))
    await ana.ask("My kiln fires on Thursdays.")
    await bot.learn()
    assert len(model.asked("learning")) == 2
    assert await bot.facts() == [KILN["text"]]


async def test_a_hopeless_stretch_is_counted_as_failed_and_blocks_nothing(
    bot, model, ana, monkeypatch
):
    monkeypatch.setattr(learning, "MAX_FAILURES", 1)
    model.next("learning", "I cannot do that.")
    await ana.ask("My kiln fires on Thursdays.")
    await bot.learn()
    assert await bot.database.jobs.count_documents({"failed": True}) == 1
    await tell(bot, ana, "I collect tram tickets", {"text": "Collects tram tickets"})
    assert await bot.facts() == ["Collects tram tickets"]
    assert len(await bot.stored(Kind.MESSAGE)) == 2


async def test_a_rate_limit_is_respected_across_a_restart(bot, model, ana):
    model.next("learning", Fail(429, retry_after=3), lesson(KILN))
    await ana.ask("My kiln fires on Thursdays.")
    await bot.services.jobs.learn_now(ana.key)
    await until(lambda: bot.database.jobs.find_one({"setbacks": 1}))
    assert (await ana.ask("hello")).text == "Noted."
    await bot.restart()
    await bot.learn()

    refused, served = model.asked("learning")
    assert served.at - refused.at >= 3
    assert await bot.facts() == [KILN["text"]]


async def test_a_stretch_too_long_for_the_model_is_learnt_in_pieces(bot, model, ana):
    too_long = Fail(400, code="context_length_exceeded")
    model.scripts["learning"] = lambda r: too_long if len(r.numbered) > 2 else learn_everything(r)
    for crop in ("basil", "mint", "thyme", "sage", "dill"):
        await ana.ask(f"I grow {crop}")
    await bot.learn()
    assert len(await bot.facts()) == 5


async def test_every_text_is_embedded_once(bot, model, ana):
    await tell(bot, ana, "My kiln fires on Thursdays.", KILN)
    await bot.embedded()
    assert sorted(model.embedder.embedded) == sorted(memory.text for memory in await bot.stored())


async def test_vectors_catch_up_after_an_outage_and_a_change_of_model(bot, model, ana):
    model.embedder.down = True
    assert (await ana.ask("My kiln fires on Thursdays.")).text == "Noted."
    model.embedder.down = False
    await bot.embedded()
    model.embedder.dimensions = 64
    await bot.restart(embedding_model="another")
    await ana.ask("/new")
    await ana.ask("When does the kiln fire?")
    assert "Thursdays" in model.prompt
    await bot.embedded()
    assert {len(d["vector"].as_vector().data) async for d in bot.database.memories.find()} == {64}


@pytest.mark.parametrize(("greets", "counted_as"), [(True, "failures"), (False, "setbacks")])
async def test_a_refusal_counts_against_the_stretch_only_if_a_greeting_passes(
    bot, model, ana, greets, counted_as
):
    await ana.ask("my fern is Oxtavia")
    await bot.idle()
    model.scripts["learning"] = Fail(400, "Words that nobody has seen before")
    if not greets:
        model.scripts["answer"] = model.scripts["learning"]
    await bot.services.jobs.learn_now(ana.key)

    tried = {"task.type": "learn", "$or": [{"failures": 1}, {"setbacks": 1}]}
    job = await until(lambda: bot.database.jobs.find_one(tried))
    assert job.keys() & {"failures", "setbacks"} == {counted_as}
