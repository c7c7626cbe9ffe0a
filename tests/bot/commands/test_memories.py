from memory.records import Kind
from tests.fakes.model import Fail, learn_everything, lesson
from tests.harness import counts, press


async def test_the_latest_messages_are_learnt_first(bot, model, ana):
    model.scripts["learning"] = learn_everything
    await ana.ask("my fern is Oxtavia")
    assert "1. my fern is Oxtavia (fact, 20" in (await ana.ask("/memories")).text


async def test_it_works_while_the_model_is_down(bot, model, ana):
    await ana.ask("my fern is Oxtavia")
    await ana.ask("/remember my bike is Pellam")
    model.scripts["learning"] = Fail(500)
    assert "Pellam" in (await ana.ask("/memories")).text
    assert "my fern is Oxtavia (message" in (await ana.ask("/memories fern")).text


async def test_pages(bot, ana):
    await bot.seed(ana.key, [f"fact number {number}" for number in range(25)])
    page = await ana.ask("/memories")
    assert "1. fact number 24" in page.text
    await bot.restart()
    page = await press(ana, await press(ana, page, "›"), "›")
    assert "25. fact number 0" in page.text
    assert list(page.buttons) == ["21", "22", "23", "24", "25", "‹"]
    assert len(ana.chat.bot_messages) == 1


async def test_a_pinned_fact_is_in_every_prompt(bot, model, ana):
    await bot.seed(ana.key, ["drinks oolong"], importance=1)
    detail = await press(ana, await press(ana, await ana.ask("/memories")), "Pin")
    assert detail.text.startswith("📌 drinks oolong")
    await ana.ask("hello")
    assert "oolong" in model.asked()[-1].texts[0]
    await press(ana, detail, "Unpin")
    await ana.ask("hello")
    assert "oolong" not in model.asked()[-1].texts[0]


async def test_a_correction_replaces_the_fact_once(bot, ana):
    await ana.ask("/remember I am 27")
    await press(ana, await press(ana, await ana.ask("/memories")), "Correct")
    assert (await ana.ask("/remember I am 28")).text == "Corrected."
    assert (await ana.ask("/remember I like tea")).text == "Remembered."
    assert await bot.facts(until=None) == ["I am 28", "I like tea"]


async def test_deleting_a_fact_takes_its_message_but_not_its_siblings(bot, model, ana):
    facts = [{"from": 1, "text": text} for text in ("Fern is Oxtavia", "Bike is Pellam")]
    model.next("learning", lesson(*facts))
    await ana.ask("my fern is Oxtavia and my bike is Pellam")
    page = await ana.ask("/memories")
    number = next(line[0] for line in page.text.splitlines() if "Oxtavia" in line)
    receipt = await press(ana, await press(ana, page, number), "Delete")

    assert (counts(receipt.text)["facts"], counts(receipt.text)["messages"]) == (1, 1)
    await bot.learn()
    assert "Oxtavia" not in await bot.dump()
    assert await bot.facts() == ["Bike is Pellam"]


async def test_another_persons_list_cannot_be_opened(bot, telegram, ana, bao):
    await ana.ask("/remember my locker code is 4471")
    await bao.ask("/remember I like tea")
    theirs, own = (await ana.ask("/memories")).buttons["1"], await bao.ask("/memories")
    own.keys[0]["callback_data"] = " ".join([*own.buttons["1"].split()[:2], *theirs.split()[2:]])
    assert "expired" in (await press(bao, own)).text


async def test_remembering_twice_stores_once(bot, ana):
    await ana.ask("/remember I like tea")
    await ana.ask("/remember i like  tea.")
    assert "1 to 1,000" in (await ana.ask("/remember " + "x" * 1001)).text
    assert len(await bot.stored(Kind.FACT)) == 1


async def test_why_says_what_was_given_and_when_and_where(bot, club, ana):
    assert "haven't answered" in (await ana.ask("/why")).text
    await ana.ask("my fern is Oxtavia", club, mention=True)
    await ana.ask("what is my fern called?")
    today = f"{(await bot.stored())[0].at:%Y-%m-%d}"
    assert f"• my fern is Oxtavia (message, {today}, Club)" in (await ana.ask("/why")).text


async def test_a_correction_is_stored_where_it_is_typed(bot, club, ana):
    await ana.ask("/remember I play the oboe", club)
    await press(ana, await press(ana, await ana.ask("/memories")), "Correct")
    await ana.ask("/remember my door code is Zorvex")
    assert await bot.facts(audience=club.key) == ["I play the oboe"]


async def test_a_correction_can_be_cancelled_and_keeps_a_setting_a_setting(bot, ana):
    await ana.ask("/settings instructions Answer briefly.")
    asking = await press(ana, await press(ana, await ana.ask("/memories")), "Correct")
    detail = await press(ana, asking, "Cancel")
    assert (await ana.ask("/remember I like tea")).text == "Remembered."
    await press(ana, detail, "Correct")
    await ana.ask("/remember Answer at length.")
    assert "Instructions: Answer at length." in (await ana.ask("/settings")).text
