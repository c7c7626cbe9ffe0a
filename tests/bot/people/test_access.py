import pytest

from tests.harness import counts, forget


@pytest.fixture
async def closed(stopped_bot, ana):
    """Ana owns it, and nobody else is allowed."""
    return await stopped_bot.start(allowed=None, owners=ana.key)


async def test_a_stranger_is_told_their_id_once_and_nothing_is_kept(closed, model, bao):
    assert bao.key in (await bao.ask("My kite is Zorvex.")).text
    for text in ("Zorvex again", "/remember Zorvex", "/forget Zorvex", "/start Zorvex"):
        bao.say(text)
    await closed.idle()
    await closed.restart()
    bao.say("Zorvex after a restart")
    await closed.idle()

    assert len(bao.chat.bot_texts) == 1
    assert model.requests == []
    assert model.embedder.embedded == []
    assert "Zorvex" not in await closed.dump()


async def test_a_strangers_words_do_not_get_in_as_a_quote(closed, model, club, ana, bao):
    await ana.ask("what?", club, mention=True, reply_to=bao.say("Zorvex", club))
    assert "Zorvex" not in model.prompt


async def test_allow_and_deny(closed, ana, bao):
    assert (await ana.ask(f"/allow {bao.id}")).text == f"Allowed: {bao.key}"
    assert (await bao.ask("hello")).text == "Noted."
    assert "Only my owner" in (await bao.ask("/allow 5")).text
    await ana.ask(f"/deny {bao.key}")
    assert "private" in (await bao.ask("hello")).text
    assert "cannot be denied" in (await ana.ask(f"/deny {ana.key}")).text
    assert "Give an id" in (await ana.ask("/allow everyone")).text


async def test_allowing_a_room_lets_its_members_in_there_only(closed, club, ana, bao):
    await ana.ask("/allow", club)
    assert (await bao.ask("hello", club, mention=True)).text == "Noted."
    assert "private" in (await bao.ask("hello")).text


async def test_deny_outranks_a_bot_open_to_all(stopped_bot, ana, bao):
    await stopped_bot.start(owners=ana.key)
    await ana.ask(f"/deny {bao.key}")
    assert "private" in (await bao.ask("hello")).text


async def test_the_claim_code_works_once(stopped_bot, ana, bao):
    bot = await stopped_bot.start(allowed=None)
    code = await bot.services.access.offer_claim()
    assert "private" in (await bao.ask("/start AAAAAAAAAAAAAAAA")).text
    ana.say(f"/start {code.lower()}")
    ana.say("hello")
    bao.say(f"/start {code}")
    await bot.idle()

    assert "Noted." in ana.chat.bot_texts
    assert len(bao.chat.bot_texts) == 1
    assert await bot.services.access.owners() == [ana.key]
    assert await bot.services.access.offer_claim() is None
    assert code not in (await bot.dump()).upper()


async def test_an_open_bot_can_be_claimed_too(bot, model, ana):
    code = await bot.services.access.offer_claim()
    assert "my owner" in (await ana.ask(f"/start {code}")).text
    assert model.requests == []


async def test_someone_shut_out_can_still_take_and_erase_their_data(closed, ana, bao):
    await ana.ask(f"/allow {bao.key}")
    await bao.ask("My kite is Zorvex.")
    await ana.ask(f"/deny {bao.key}")

    assert b"Zorvex" in (await bao.ask("/export")).file
    assert counts(await forget(bao, "Zorvex"))["messages"] == 1
    assert "Zorvex" not in await closed.dump()


async def test_other_bots_are_never_answered(bot, model, telegram, club):
    telegram.person("Echo", is_bot=True).say("hello", club, mention=True)
    await bot.idle()
    assert (club.bot_texts, model.requests) == ([], [])


async def test_a_flood_gets_one_notice_and_never_blocks_forget(stopped_bot, ana, bao):
    bot = await stopped_bot.start(messages_per_minute=3)
    for number in range(10):
        ana.say(f"message {number}")
    await bot.idle()

    assert sum("keep up" in text for text in ana.chat.bot_texts) == 1
    assert len(await bot.stored("message")) == 3
    assert (await bao.ask("hello")).text == "Noted."
    ana.chat.unread = type(ana.chat.unread)()
    assert counts(await forget(ana, "all"))["messages"] == 3
