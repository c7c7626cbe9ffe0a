"""The audience rule, on every path, through Telegram. Discord's own cases are in test_discord."""

from memory.records import Kind
from tests.fakes.model import call, learn_everything, repeat_everything
from tests.harness import forget, press, privately


async def test_two_private_chats_share_nothing(bot, model, ana, bao):
    await ana.ask("My kite is called Zorvex.")
    assert (await bao.ask("/summary")).text == "There is nothing to summarise."
    await bao.ask("What were we just discussing?")
    assert "Zorvex" not in model.prompt


async def test_a_private_secret_stays_out_of_a_room_even_when_its_owner_asks(
    bot, model, club, ana, bao
):
    model.scripts |= {"learning": learn_everything, "answer": repeat_everything}
    await ana.ask("The surprise cake is durian flavour.")
    await bot.learn()
    model.requests.clear()

    await bao.ask("what cake is planned?", club, mention=True)
    model.next("answer", call("search_memory", words="cake", audience=ana.key))
    await ana.ask("what cake is planned?", club, mention=True)
    await ana.ask("/summary", club)
    await ana.ask("/summary 7d", club)
    await bot.learn()
    assert "durian" in (await privately(ana, "/memories", club)).text
    assert "durian" not in (await privately(ana, "/why", club)).text

    assert not any("durian" in request.text for request in model.requests)
    assert not any("durian" in text for text in club.bot_texts)
    await ana.ask("/new")
    await ana.ask("what cake is planned?")
    assert "durian" in model.prompt


async def test_a_room_has_only_its_own_history(bot, model, club, ana):
    for text in ("Project Marlowick starts.", "Marlowick needs money.", "Marlowick is late."):
        await ana.ask(text)
    await ana.ask("go on", club, mention=True, topic=7)
    assert "Marlowick" not in model.prompt
    await bot.idle()
    assert await bot.database.checkpoints.distinct("thread_id") == [f"{club.key}:7", ana.key]


async def test_facts_belong_to_the_id_and_not_the_name(bot, model, telegram, club, ana):
    model.scripts["learning"] = learn_everything
    namesake = telegram.person("Ana")
    await ana.ask("I play the oboe.", club, mention=True)
    await namesake.ask("I keep bees.", club, mention=True)
    await bot.learn()

    facts = {fact.text: fact.namespace for fact in await bot.stored(Kind.FACT)}
    assert facts == {
        "I play the oboe.": (ana.key, "memories", club.key),
        "I keep bees.": (namesake.key, "memories", club.key),
    }


async def test_a_private_chat_recalls_only_ones_own_words_from_a_room(bot, model, club, ana, bao):
    model.scripts["answer"] = repeat_everything
    await bao.ask("My instrument is the Plimhorn.", club, mention=True)
    await ana.ask("My instrument is the oboe.", club, mention=True)
    await ana.ask("Which instrument?")
    assert "oboe" in model.prompt
    assert "Plimhorn" not in model.prompt
    assert b"Plimhorn" not in (await ana.ask("/export")).file


async def test_rooms_do_not_see_each_other(bot, model, telegram, club, ana):
    await ana.ask("Our team word is Snorrel.", club, mention=True)
    await ana.ask("What is our team word?", telegram.group("Work"), mention=True)
    assert "Snorrel" not in model.prompt


async def test_topics_are_separate_conversations_with_one_audience(bot, model, club, ana, bao):
    await ana.ask("Our team word is Snorrel.", club, mention=True, topic=7)
    await bao.ask("What is our team word?", club, mention=True, topic=8)
    assert len(model.asked()[-1].messages) == 2
    assert "Snorrel" in model.prompt
    assert club.bot_messages[-1].topic == 8


async def test_private_settings_stay_out_of_rooms(bot, model, club, ana):
    await ana.ask("/settings instructions Call me Captain Vexley.")
    await ana.ask("/settings zone Hanoi")
    await ana.ask("Who am I, and what time is it?", club, mention=True)
    await bot.learn()
    assert not any("Vexley" in r.text or "Ho_Chi_Minh" in r.text for r in model.requests)


async def test_remember_in_a_room_tells_that_room(bot, model, club, ana, bao):
    await ana.ask("/remember I am allergic to walnuts", club)
    await bao.ask("Who is allergic to walnuts?", club, mention=True)
    assert 'About Ana: "I am allergic to walnuts"' in model.prompt


async def test_an_anonymous_admin_has_no_personal_memory(bot, model, telegram, club, ana):
    model.scripts["learning"] = learn_everything
    await ana.ask("I keep a Grimbold.", club, mention=True, anonymous=True)
    await bot.learn()
    assert await bot.facts() == []
    assert "anonymously" in (await ana.ask("/memories", club, anonymous=True)).text
    await ana.ask("What do I keep?", telegram.group("Other"), mention=True, anonymous=True)
    assert "Grimbold" not in model.prompt


async def test_a_group_keeps_its_memory_and_access_as_a_supergroup(
    stopped_bot, model, club, ana, bao
):
    bot = await stopped_bot.start(allowed=club.key)
    await bao.ask("Our team word is Snorrel.", club, mention=True)
    supergroup = club.migrate(by=ana)
    assert (await bao.ask("and now?", supergroup, mention=True)).text == "Noted."
    assert "Snorrel" in model.asked()[-1].texts[1]

    await press(ana, await ana.ask("/forget room", supergroup))
    assert "Snorrel" not in await bot.dump()


async def test_a_private_answer_is_never_posted_in_the_room(bot, club, bao):
    await bao.ask("/remember my locker code is 4471", club)
    assert "Open a private chat" in (await bao.ask("/memories", club)).text
    assert not any("4471" in text for text in club.bot_texts)


async def test_a_room_is_overheard_only_after_an_admin_says_so(bot, model, club, ana, bao):
    model.scripts["learning"] = learn_everything
    assert "Only an admin" in (await bao.ask("/listen on", club)).text
    bao.say("Before: Plimsworth.", club)
    assert "store every message" in (await ana.ask("/listen on", club)).text
    bao.say("I will bring the Snorrel cake.", club)
    await bot.learn()

    assert 'Bao: "I will bring the Snorrel cake."' in (await ana.ask("/summary", club)).text
    assert await bot.facts() == []
    await ana.ask("who brings cake?", club, mention=True)
    assert "Snorrel" in model.prompt

    ana.say("/listen off", club)
    bao.say("After: Plimsworth.", club)
    await bot.idle()
    assert "Plimsworth" not in await bot.dump()
    await forget(bao, "Snorrel")
    assert "Snorrel" not in await bot.dump()
