"""Forgetting, while something else is being answered, learnt or stored."""

import asyncio

import pytest

from memory.erasure import Erasure
from memory.records import Kind
from tests.fakes.model import Respond, learn_everything
from tests.harness import counts, forget, press, privately, until


@pytest.mark.parametrize("what", ["all", "Vantrell", "last"])
async def test_it_stops_an_answer_in_flight(bot, model, ana, what):
    release = asyncio.Event()
    model.next("answer", Respond([release, "O Vantrell, so swell."]))
    ana.say("Write a rhyme about Vantrell.")
    await until(model.asked)

    assert counts(await forget(ana, what))["messages"] == 1
    assert "Vantrell" not in await bot.dump()
    release.set()
    assert (await ana.ask("hi")).text == "Noted."
    await bot.idle()
    assert "Vantrell" not in model.prompt + await bot.dump() + "".join(ana.chat.bot_texts)


async def test_someone_elses_answer_in_flight_is_written_again(bot, model, club, ana, bao):
    await ana.ask("our team word is Snorrel", club, mention=True)
    release = asyncio.Event()
    model.next("answer", Respond([release, "It is Snorrel.", 0.3]), "I do not know.")
    bao.say("what is the word?", club, mention=True)
    await until(lambda: len(model.asked()) == 2)

    await forget(ana, "Snorrel")
    release.set()
    assert (await club.next_message()).text == "I do not know."
    await bot.idle()
    assert "Snorrel" not in model.prompt + await bot.dump()


async def test_it_holds_against_learning_in_flight(bot, model, ana):
    release = asyncio.Event()
    model.next("learning", lambda request: Respond([release, learn_everything(request)]))
    model.scripts["learning"] = learn_everything
    await ana.ask("my fern is Oxtavia")
    await ana.ask("my bike is Pellam")
    await bot.services.jobs.learn_now(ana.key)
    await until(lambda: model.asked("learning"))

    await forget(ana, "Oxtavia")
    release.set()
    await bot.learn()
    assert "Oxtavia" not in await bot.dump()
    assert await bot.facts() == ["my bike is Pellam"]


async def test_a_stored_reply_is_checked_for_forgotten_text_before_a_retry_sends_it(
    bot, model, ana, monkeypatch
):
    await ana.ask("my fern is Oxtavia")
    memories, (fern, _) = bot.services.memories, await bot.stored()
    model.next("answer", "It is Oxtavia.", "I do not know.")

    async def die_unchecked(*arguments):
        """As if an erasure had just missed the reply, and the process had then died."""
        monkeypatch.undo()
        await memories.put(*arguments)
        await until(lambda: bot.database.jobs.find_one({"answer": {"$exists": True}}))
        await memories.lay_tombstones([fern.id])
        raise RuntimeError

    await bot.idle()
    monkeypatch.setattr(memories, "put", die_unchecked)
    assert (await ana.ask("what is my fern called?")).text == "I do not know."
    assert "It is Oxtavia" not in await bot.dump()


async def test_a_reply_that_an_erasure_overtook_is_written_again(bot, model, ana, monkeypatch):
    await ana.ask("my fern is Oxtavia")
    memories, (fern, _) = bot.services.memories, await bot.stored()
    model.next("answer", "It is Oxtavia.", "I do not know.")

    async def overtaken(*arguments):
        monkeypatch.undo()
        await until(lambda: bot.database.jobs.find_one({"answer": {"$exists": True}}))
        await bot.services.eraser.erase(Erasure("quick", {"_id": fern.id}))
        await memories.put(*arguments)

    await bot.idle()
    monkeypatch.setattr(memories, "put", overtaken)
    assert (await ana.ask("what is my fern called?")).text == "I do not know."
    assert [reply.text for reply in await bot.stored(Kind.REPLY)] == ["I do not know."]
    assert "Oxtavia" not in await bot.dump()


async def test_what_a_dying_attempt_stored_behind_an_erasure_is_erased(
    bot, model, ana, monkeypatch
):
    memories, erased, put = bot.services.memories, asyncio.Event(), bot.services.memories.put
    model.next("answer", "Oxtavia is a fine name.")

    async def die_unchecked(*arguments):
        monkeypatch.undo()
        await erased.wait()
        await put(*arguments)
        raise RuntimeError

    monkeypatch.setattr(memories, "put", die_unchecked)
    ana.say("my fern is Oxtavia")
    await until(lambda: bot.database.jobs.find_one({"answer": {"$exists": True}}))
    assert counts(await forget(ana, "all"))["messages"] == 1
    erased.set()
    await bot.idle()
    assert "Oxtavia" not in await bot.dump()


async def test_forgetting_something_else_leaves_a_half_sent_reply_to_be_finished(
    bot, telegram, model, ana, club
):
    await ana.ask("my fern is Oxtavia", club, mention=True)
    await bot.idle()
    model.next("answer", "\n\n".join(f"Part {n}. {'word ' * 700}end." for n in (1, 2, 3)))
    telegram.fail("sendMessage", 429, chat=club, after=1, retry_after=25)
    ana.say("write an essay", club, mention=True)
    await until(lambda: bot.database.jobs.find_one({"parts_sent": {"$gte": 1}}))
    await forget(ana, "Oxtavia", club)
    await bot.restart()  # Which forgets the pause.
    await bot.idle()
    assert [text[:6] for text in club.bot_texts[1:]] == ["Part 1", "Part 2", "Part 3"]


STORING = {
    "/import": lambda ana, _: ana.send_document("mine.txt", b"My fern is Oxtavia", "/import"),
    "/remind": lambda ana, _: ana.say("/remind in 2 hours water Oxtavia"),
    "/settings": lambda ana, _: ana.say("/settings instructions call me Oxtavia"),
    "an edit": lambda ana, told: ana.edit(told, "/remember my fern is Oxtavia"),
    "a document": lambda ana, _: ana.send_document("a.txt", b"My fern is Oxtavia. " * 3000, ""),
}


@pytest.mark.parametrize("dies", [False, True], ids=["and lives", "and dies"])
@pytest.mark.parametrize("action", STORING)
async def test_what_is_stored_just_behind_an_erasure_does_not_stay(
    bot, ana, monkeypatch, action, dies
):
    memories, put = bot.services.memories, bot.services.memories.put
    writing, erased = asyncio.Event(), asyncio.Event()

    async def late(*arguments):
        monkeypatch.undo()
        writing.set()
        await erased.wait()
        await put(*arguments)
        if dies:
            raise RuntimeError

    told = ana.say("/remember I have a fern")
    await ana.chat.next_message()
    question = await privately(ana, "/forget all")
    monkeypatch.setattr(memories, "put", late)
    STORING[action](ana, told)
    await writing.wait()
    await press(ana, question)
    erased.set()
    await bot.idle()
    assert "Oxtavia" not in await bot.dump()
