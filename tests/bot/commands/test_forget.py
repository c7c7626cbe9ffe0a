import unicodedata

import pytest

from memory.audience import Scope
from memory.erasure import Erasure
from memory.records import Kind
from tests.fakes.model import Fail, learn_everything, lesson, repeat_everything
from tests.harness import counts, forget, press, privately


async def test_it_goes_from_facts_digests_history_and_prompts(bot, model, ana):
    model.scripts["learning"] = learn_everything
    model.next(
        "answer", "Oxtavia is a fine name.", "Pellam sounds fast.", "You have Oxtavia and Pellam."
    )
    for text in ("my fern is Oxtavia", "my bike is Pellam", "what do I have?"):
        await ana.ask(text)
    await bot.learn()
    assert "Oxtavia" in (await bot.stored(Kind.DIGEST))[0].text

    receipt = await forget(ana, "Oxtavia")
    assert counts(receipt) == {
        "messages": 1,
        "facts": 1,
        "replies": 2,
        "summaries": 1,
        "reminders": 0,
    }
    assert "Beyond my reach" in receipt
    model.requests.clear()
    await bot.idle()
    summary = await ana.ask("/summary")
    await ana.ask("what do I have?")
    await bot.idle()

    assert "Oxtavia" not in await bot.dump()
    assert not any("Oxtavia" in request.text for request in model.requests)
    assert "Pellam" in summary.text
    assert "my bike is Pellam" in await bot.facts()
    (digest,) = await bot.stored(Kind.DIGEST)
    assert "Pellam" in digest.text, "the stretch is learnt again from what is left"


async def test_nothing_goes_until_it_is_confirmed(bot, ana):
    await ana.ask("my fern is Oxtavia")
    preview = await ana.ask("/forget Oxtavia")
    assert "my fern is Oxtavia" in preview.text
    assert (await press(ana, preview, "Cancel")).text == "Nothing was deleted."
    assert len(await bot.stored(Kind.MESSAGE)) == 1


async def test_the_argument_itself_is_not_kept(bot, ana):
    assert "nothing like that" in (await ana.ask("/forget Quennelly")).text
    await bot.idle()
    assert "Quennelly" not in await bot.dump()


async def test_all_takes_every_one_and_counts_truly(bot, ana, bao):
    await bot.seed(ana.key, [f"Ana's fact {number}" for number in range(260)])
    await bot.seed(bao.key, [f"Bao's fact {number}" for number in range(5)])
    assert counts(await forget(ana, "all"))["facts"] == 260
    assert (len(await bot.facts(owner=ana.key)), len(await bot.facts(owner=bao.key))) == (0, 5)


@pytest.mark.parametrize("what", ["Snorrel", "all"])
async def test_the_bots_echoes_in_a_room_go_too(bot, model, club, ana, bao, what):
    model.next("answer", "Got it: Snorrel!", "Ana chose snorrel.", "It is sunny.")
    await ana.ask("our team word is Snorrel", club, mention=True)
    await bao.ask("what did she choose?", club, mention=True)
    await bao.ask("how is the weather?", club, mention=True)

    await forget(ana, what, club)
    await bao.ask("what was said earlier?", club, mention=True)
    await bot.idle()
    assert "snorrel" not in (model.prompt + await bot.dump()).lower()
    assert "It is sunny." in model.prompt
    assert "what did she choose?" in model.prompt


async def test_an_echo_of_an_echo_goes_without_being_named(bot, model, ana):
    model.next("answer", "Noted.", "You live at Fennwick Road.", "Fennwick is lovely.")
    await ana.ask("my address is 12 Fennwick Road")
    await ana.ask("/new")
    await ana.ask("where is my home address?")
    await bot.restart(memory_tokens=0)
    await ana.ask("is it nice?")
    preview = await ana.ask("/forget 12")
    await press(ana, preview)
    assert "Fennwick" not in await bot.dump()


async def test_it_never_takes_other_peoples_messages(bot, club, ana, bao):
    await ana.ask("our word is Snorrel", club, mention=True)
    await bao.ask("I like Snorrel too", club, mention=True)
    await forget(ana, "Snorrel", club)
    assert [message.owner for message in await bot.stored(Kind.MESSAGE)] == [bao.key]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
async def test_accents_count_when_typed(bot, model, ana, form):
    model.embedder.down = True
    await bot.seed(ana.key, ["thích đạp xe ở Đà Lạt", "nuôi cá", "trồng cà"])
    await forget(ana, unicodedata.normalize(form, "cá"))
    assert await bot.facts() == ["thích đạp xe ở Đà Lạt", "trồng cà"]


async def test_it_finds_by_meaning(bot, model, ana):
    model.embedder.synonyms = {"puppi": "dog"}
    await bot.seed(ana.key, ["has a puppy", *(f"likes colour{n} paint{n}" for n in range(20))])
    await bot.embedded()
    assert counts(await forget(ana, "dog"))["facts"] == 1
    assert "has a puppy" not in await bot.facts()


async def test_items_can_be_left_out(bot, ana):
    await ana.ask("my fern is Oxtavia")
    await ana.ask("Oxtavia is also a street")
    preview = await ana.ask("/forget Oxtavia")
    number = next(line[0] for line in preview.text.splitlines() if "street" in line)
    preview = await press(ana, preview, f"Keep {number}")
    assert "(kept) Oxtavia is also a street" in preview.text

    assert counts((await press(ana, preview)).text)["messages"] == 1
    assert [m.text for m in await bot.stored(Kind.MESSAGE)] == ["Oxtavia is also a street"]


async def test_the_first_button_takes_every_page(bot, ana):
    await bot.seed(ana.key, [f"kite number {number}" for number in range(35)])
    preview = await press(ana, await ana.ask("/forget kite"), "›")
    assert "Page 2 of 4" in preview.text
    assert counts((await press(ana, preview)).text)["facts"] == 35


async def test_a_long_message_goes_whole(bot, ana):
    await ana.ask("Plimsworth. " + "Some filler text here. " * 120 + "Oxtavia.")
    assert counts(await forget(ana, "Oxtavia"))["messages"] == 1
    assert "Plimsworth" not in await bot.dump()


async def test_bare_forget_offers_the_choices(bot, ana):
    await ana.ask("my bike is Pellam")
    await ana.ask("my fern is Oxtavia")
    choices = await ana.ask("/forget")
    assert list(choices.buttons) == ["My last message", "Everything about me"]
    await press(ana, await press(ana, choices))
    assert [message.text for message in await bot.stored(Kind.MESSAGE)] == ["my bike is Pellam"]


async def test_an_admin_can_forget_a_whole_room(bot, club, ana, bao):
    await bao.ask("our word is Snorrel", club, mention=True)
    await bao.ask("my bike is Pellam")
    assert "Only an admin" in (await bao.ask("/forget room", club)).text
    confirmation = await ana.ask("/forget room", club)

    bao.press(confirmation)
    assert "person who asked" in (await bao.chat.next_message()).text
    assert "Snorrel" in await bot.dump()
    assert counts((await press(ana, confirmation)).text)["messages"] == 1
    assert "Snorrel" not in await bot.dump()
    assert "Pellam" in await bot.dump()


async def test_an_anonymous_admin_can_too(bot, club, ana, bao):
    await bao.ask("our word is Snorrel", club, mention=True)
    await press(ana, await ana.ask("/forget room", club, anonymous=True))
    assert "Snorrel" not in await bot.dump()


async def test_a_button_works_after_a_restart_with_no_model_and_no_budget(bot, model, ana):
    await ana.ask("my fern is Oxtavia")
    model.scripts = dict.fromkeys(model.scripts, Fail(500))
    model.embedder.down = True
    preview = await ana.ask("/forget Oxtavia")
    await bot.restart(tokens_per_day=0)
    assert counts((await press(ana, preview)).text)["messages"] == 1


async def test_redelivery_brings_nothing_back(bot, model, telegram, ana):
    message = ana.say("my fern is Oxtavia")
    await ana.chat.next_message()
    await forget(ana, "Oxtavia")
    await bot.idle()
    await bot.database.jobs.delete_many({})  # As after a week, when its job's id has gone.

    telegram.push(message=message.raw)
    ana.edit(message, "my fern is still Oxtavia")
    await bot.idle()
    assert len(model.asked()) == 1
    assert "Oxtavia" not in await bot.dump()


@pytest.mark.parametrize("step", ["lay_tombstones", "remove", "mark", "discard_answers"])
async def test_it_resumes_after_failing_halfway(bot, model, ana, monkeypatch, step):
    model.scripts |= {"learning": learn_everything, "answer": repeat_everything}
    await ana.ask("my fern is Oxtavia")
    await bot.learn()
    services = bot.services
    part = next(
        p for p in (services.memories.store, services.memories, services.jobs) if hasattr(p, step)
    )
    working, calls = getattr(part, step), []

    async def fail_after_the_first(*arguments):
        await working(*arguments)
        if list(arguments[0]) or step == "mark":
            calls.append(step)
            assert len(calls) > 1, "a crash"

    monkeypatch.setattr(part, step, fail_after_the_first)
    receipt = await forget(ana, "Oxtavia")
    assert len(calls) > 1
    assert counts(receipt) == {
        "messages": 1,
        "facts": 1,
        "replies": 1,
        "summaries": 1,
        "reminders": 0,
    }
    assert "Oxtavia" not in await bot.dump()


async def test_another_process_does_not_recall_it_from_its_cache(bot, model, ana):
    await ana.ask("my fern is Oxtavia")
    await ana.ask("/new")
    await ana.ask("what is my fern called?")
    assert "Oxtavia" in model.prompt
    cached = bot.copies[0].services
    await bot.start()

    await bot.services.eraser.erase(Erasure("elsewhere", {"value.text": "my fern is Oxtavia"}))
    view = await cached.recall.view(Scope.private(ana.key))
    assert (await view.matching("Oxtavia", None)).by_words == []
    await ana.ask("what is my fern called?")
    assert "Oxtavia" not in model.prompt


async def test_what_only_borrowed_words_is_learnt_again_without_them(bot, model, ana):
    model.scripts["learning"] = learn_everything
    await ana.ask("my fern is Oxtavia")
    await bot.learn()
    borrowing = {"from": 1, "text": "I water it on Mondays (Oxtavia)"}
    model.next("learning", lesson(borrowing, digest="Watering Oxtavia."))
    await ana.ask("I water it on Mondays")
    await bot.learn()

    await forget(ana, "fern")
    await bot.idle()
    assert [m.text for m in await bot.stored() if m.kind is not Kind.REPLY] == [
        "I water it on Mondays"
    ] * 3


async def test_no_closed_fact_reopens(bot, model, ana):
    await ana.ask("I work in Huế.")
    model.next(
        "learning",
        learn_everything,
        lesson({"from": 1, "text": "I work in Cần Thơ", "replaces": "F1"}),
    )
    await bot.learn()
    await ana.ask("I moved, I work in Cần Thơ now.")
    await bot.learn()
    model.scripts["learning"] = learn_everything

    await forget(ana, "Cần Thơ")
    await bot.database.memories.update_many(
        {"value.kind": "message"}, {"$set": {"value.unlearnt": True}}
    )
    await bot.learn()
    assert await bot.facts(until=None) == []
    assert await bot.facts() == ["I work in Huế."]


async def test_a_preview_asked_for_in_a_room_is_private(bot, club, ana):
    await ana.ask("my fern is Oxtavia")
    assert "my fern" in (await privately(ana, "/forget Oxtavia", club)).text
    assert club.bot_texts == []


async def test_a_reply_that_repeats_a_quote_can_be_forgotten_by_its_author(
    bot, model, club, ana, bao
):
    for what in ("Snorrel", "all"):
        await ana.ask("hello")
        model.next("answer", "Notre mot est Snorrel.")
        await bao.ask(
            "in French?", club, mention=True, reply_to=ana.say("our word is Snorrel", club)
        )
        await bot.idle()
        assert counts(await forget(ana, what))["replies"] >= 1
        assert "Snorrel" not in await bot.dump()


async def test_a_deleted_fact_is_not_learnt_again_from_a_message_that_was_kept(bot, model, ana):
    model.scripts["learning"] = learn_everything
    await ana.ask("my fern is Oxtavia")
    await bot.learn()
    preview = await ana.ask("/forget Oxtavia")
    number = next(line[0] for line in preview.text.splitlines() if "(message" in line)
    await press(ana, await press(ana, preview, f"Keep {number}"))
    await bot.idle()
    assert await bot.facts() == []
    assert len(await bot.stored(Kind.MESSAGE)) == 1


@pytest.mark.parametrize("what", ["Oxtavia", "all"])
async def test_a_double_tap_leaves_the_true_count(bot, ana, what):
    await ana.ask("my fern is Oxtavia")
    preview = await ana.ask(f"/forget {what}")
    ana.press(preview)
    ana.press(preview)
    await bot.idle()
    assert counts(preview.text)["messages"] == 1


async def test_last_may_be_a_remember(bot, ana):
    await ana.ask("my fern is Oxtavia")
    await ana.ask("/remember my pin is Pellam")
    await forget(ana, "last")
    assert [m.text for m in await bot.stored() if m.kind is not Kind.REPLY] == [
        "my fern is Oxtavia"
    ]


@pytest.mark.parametrize("what", ["last", "Zorvex"])
async def test_what_was_said_incognito_is_dropped_at_once(bot, ana, what):
    await ana.ask("my fern is Oxtavia")
    await ana.ask("/incognito on")
    await ana.ask("my secret is Zorvex")
    assert "said while incognito" in (await ana.ask(f"/forget {what}")).text
    await bot.idle()
    assert "Zorvex" not in await bot.dump()
    assert "Oxtavia" in await bot.dump()


async def test_nothing_that_is_about_to_go_is_learnt_again_on_the_way(bot, model, ana, monkeypatch):
    for text in ("my fern is Oxtavia", "my bike is Pellam", "my kite is Quennelly"):
        await ana.ask(text)
    await bot.learn()
    relearnt = []

    async def learn_now(thread):
        relearnt.append(thread)

    monkeypatch.setattr(bot.services.jobs, "learn_now", learn_now)
    monkeypatch.setattr("memory.erasure.PAGE", 1)
    assert counts(await forget(ana, "all"))["summaries"] == 1
    assert relearnt == []
