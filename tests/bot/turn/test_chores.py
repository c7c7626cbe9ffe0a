"""What a turn does while its reply is on the way, and what it leaves behind."""

import asyncio
import gc

import pytest

from bot.turn.state import Turn
from memory.records import Kind
from tests.fakes.model import Respond, call
from tests.harness import until


@pytest.fixture
def no_collections():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


async def test_a_turn_is_freed_as_it_ends(bot, model, ana, no_collections):
    model.next("answer", "Noted.", call("search_memory", words="fern"))
    for text in ("my fern is Oxtavia", "what is my fern called?"):
        await ana.ask(text)
    await bot.idle()

    def is_ours(each):
        return type(each) is Turn and each.caller.services is bot.services

    await until(lambda: not any(map(is_ours, gc.get_objects())), seconds=5, pause=0.2)


async def test_a_retry_makes_up_for_chores_that_were_cut_off_and_sends_nothing(
    bot, model, ana, monkeypatch
):
    async def die(_):
        monkeypatch.undo()
        await until(lambda: bot.database.jobs.find_one({"parts_sent": {"$gt": 0}}))
        raise RuntimeError

    monkeypatch.setattr("bot.turn.conversation._do_chores", die)
    await ana.ask("my fern is Oxtavia")
    await bot.idle()
    assert (len(model.asked()), ana.chat.bot_texts) == (1, ["Noted."])
    assert (await bot.database.jobs.find_one({"_id": f"learn/{ana.key}"}))["waiting"] == 2

    await ana.ask("and my bike?")
    assert model.asked()[-1].messages[1]["content"] == "my fern is Oxtavia"
    await ana.ask("/new")
    await ana.ask("what is my fern called?")
    assert "my fern is Oxtavia" in model.prompt


async def test_a_chore_that_fails_repeats_no_reply_and_stops_no_other(bot, model, ana, monkeypatch):
    async def broken(_):
        raise RuntimeError

    monkeypatch.setattr(bot.services.usage, "_write", broken)
    for text in ("my fern is Oxtavia", "and my bike?"):
        await ana.ask(text)
    await bot.idle()
    assert ana.chat.bot_texts == ["Noted."] * 2
    assert model.asked()[-1].messages[1]["content"] == "my fern is Oxtavia"


async def test_tokens_are_counted_though_a_turn_never_ends(bot, model, ana):
    model.next("answer", call("search_memory", words="fern"), Respond([asyncio.Event()]))
    ana.say("what is my fern called?")
    await until(lambda: bot.database.usage.find_one({"purpose": "answer"}), seconds=5)
    assert ana.chat.bot_texts == []


async def test_what_is_said_is_learnt_though_its_reply_has_to_wait(bot, telegram, ana):
    telegram.fail("sendMessage", 500, chat=ana.chat, times=None)
    ana.say("my fern is Oxtavia")
    await until(lambda: bot.database.jobs.find_one({"setbacks": 1}))
    assert await bot.database.jobs.find_one({"_id": f"learn/{ana.key}"})


async def test_a_reply_stored_after_its_claim_was_lost_is_taken_back(bot, model, ana, monkeypatch):
    memories, put = bot.services.memories, bot.services.memories.put
    model.next("answer", "Late.", "In time.")

    async def slowly(*arguments):
        monkeypatch.setattr(memories, "put", put)
        job = await until(lambda: bot.database.jobs.find_one({"answer": {"$exists": True}}))
        await bot.services.jobs.discard_answers(job["answer"]["reply"])
        await put(*arguments)

    monkeypatch.setattr("bot.queue.claims.Claim.is_fresh", False)
    monkeypatch.setattr("bot.turn.earlier.discard_reply", lambda *_: asyncio.sleep(0))
    monkeypatch.setattr(memories, "put", slowly)
    assert (await ana.ask("hello there")).text == "In time."
    assert [reply.text for reply in await bot.stored(Kind.REPLY)] == ["In time."]
