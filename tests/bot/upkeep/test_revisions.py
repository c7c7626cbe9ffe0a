from memory.records import Kind
from tests.fakes.model import call, learn_everything, lesson
from tests.harness import forget


async def answered(person, text):
    message = person.say(text)
    await person.chat.next_message()
    return message


async def test_an_edit_replaces_its_episode(bot, model, ana):
    model.scripts["learning"] = learn_everything
    model.next("answer", "Oxtavia, noted.", "A good plant.")
    message = await answered(ana, "my fern is Oxtavia")
    await ana.ask("it is green")
    await bot.learn()

    ana.edit(message, "my fern is Brindle")
    await bot.learn()
    await ana.ask("and?")
    assert "Oxtavia" not in await bot.dump()
    assert model.asked()[-1].texts[1:3] == ["my fern is Brindle\nit is green", "A good plant."]
    assert sorted(await bot.facts()) == ["it is green", "my fern is Brindle"]


async def test_a_reply_survives_a_small_edit_but_not_a_later_forget(bot, model, ana):
    model.next("answer", "What a lovely plant.")
    message = await answered(ana, "my frn is Oxtavia")
    ana.edit(message, "my fern is Oxtavia")
    await bot.idle()
    assert len(await bot.stored(Kind.REPLY)) == 1
    await forget(ana, "Oxtavia")
    assert await bot.stored() == []


async def test_mending_a_typo_keeps_a_reminder(bot, model, ana):
    model.next("answer", call("set_reminder", text="call mum", when="in 3 hours"))
    ana.edit(
        await answered(ana, "remind me in 3 hours to call mum plaese"),
        "remind me to call mum please",
    )
    await bot.learn()
    assert "call mum" in (await ana.ask("/reminders")).text


async def test_an_edit_keeps_what_was_stored_on_purpose(bot, model, ana):
    model.scripts["learning"] = lambda request: lesson(
        {"from": 1, "text": "I am allergic to peanuts"}
    )
    await ana.ask("/remember I am allergic to peanuts")
    message = await answered(ana, "I am allergic to peanuts, suggest a snack")
    await bot.learn()
    ana.edit(message, "suggest a snack")
    await bot.learn()
    assert await bot.facts() == ["I am allergic to peanuts"]


async def test_an_edit_reopens_no_closed_fact(bot, model, ana):
    hue, moved = (
        {"from": 1, "text": "Works in Hue"},
        {"from": 1, "text": "Works in Can Tho", "replaces": 1},
    )
    model.next("learning", lesson(hue), lesson(moved), lesson(hue))
    message = await answered(ana, "I wrok in Hue")
    await bot.learn()
    await ana.ask("I work in Can Tho now")
    await bot.learn()
    ana.edit(message, "I work in Hue")
    await bot.learn()
    assert len(model.asked("learning")) == 3
    assert await bot.facts(until=None) == ["Works in Can Tho"]


async def test_editing_a_remember_replaces_its_fact(bot, ana):
    ana.edit(await answered(ana, "/remember my code is Zorvex"), "/remember my code is Pellam")
    await bot.idle()
    assert await bot.facts() == ["my code is Pellam"]


async def test_while_incognito_an_edit_changes_only_the_temporary_window(bot, model, ana):
    earlier = await answered(ana, "my fern is Oxtavia")
    await ana.ask("/incognito on")
    await ana.ask("my secret is Zorvex")
    ana.edit(await answered(ana, "what shuold I do"), "what should I do")
    ana.edit(earlier, "my fern is Brindle")
    await ana.ask("well?")
    assert model.asked()[-1].texts[1:6:2] == [
        "my fern is Oxtavia",
        "my secret is Zorvex",
        "what should I do",
    ]
