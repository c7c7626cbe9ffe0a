"""Jobs that fail, and replies that Telegram will not take."""

import asyncio

import pytest

from bot import dispatch
from bot.queue.claims import Claim
from bot.texts import Texts
from memory.records import Kind
from tests.fakes.model import Respond
from tests.harness import until

APOLOGY = Texts("en")("failures.general")


@pytest.fixture(autouse=True)
def retry_at_once(monkeypatch):
    """Returns the waits that were asked for."""
    release, waits = Claim.release, []

    async def without_wait(claim, wait=0, **options):
        waits.append(wait)
        await release(claim, **options)

    monkeypatch.setattr(Claim, "release", without_wait)
    return waits


async def failed_jobs(bot):
    await bot.idle()
    return await bot.database.jobs.count_documents({"failed": True})


async def test_a_job_that_always_fails_ends_in_an_apology(bot, ana, monkeypatch):
    attempts = []

    async def broken(*_):
        attempts.append(1)
        raise RuntimeError

    monkeypatch.setattr(dispatch, "run_command", broken)
    ana.say("/help")
    ana.say("hello")
    assert await failed_jobs(bot) == 1
    assert ana.chat.bot_texts == [APOLOGY, "Noted."]
    assert len(attempts) == dispatch.MAX_FAILURES


async def test_the_apology_needs_nothing_of_what_is_broken(bot, ana, monkeypatch):
    monkeypatch.setattr(dispatch.Caller, "of", None)
    assert (await ana.ask("hello")).text == APOLOGY


async def test_a_reply_that_gave_way_to_an_apology_is_not_remembered(bot, ana, monkeypatch):
    async def broken(*_, **__):
        raise RuntimeError

    monkeypatch.setattr(Claim, "save", broken)  # As if each attempt died just there.
    assert (await ana.ask("hello")).text == APOLOGY
    assert [memory.text for memory in await bot.stored()] == ["hello"]


@pytest.mark.parametrize(
    ("damage", "texts"),
    [
        ({"task.event.content.type": "from a later version"}, [APOLOGY, "Noted."]),
        ({"task.type": 7, "attempts": "many", "answer": []}, [APOLOGY, "Noted."]),
        ({"attempts": dispatch.MAX_CRASHES}, [APOLOGY, "Noted."]),
        ({"task": "nobody to apologise to"}, ["Noted."]),
        ({"task.event.address.thread": "not a chat"}, ["Noted."]),
    ],
)
async def test_a_damaged_job_blocks_nothing(bot, model, ana, damage, texts):
    model.next("answer", Respond([asyncio.Event()]))
    ana.say("first")
    await until(model.asked)
    await bot.stop()
    await bot.database.jobs.update_one({"lane": ana.key}, {"$set": damage})
    ana.say("second")
    await bot.start()
    assert await failed_jobs(bot) == 1
    assert ana.chat.bot_texts == texts


async def test_half_an_emoji_blocks_nothing(stopped_bot, telegram, bao):
    ana = telegram.person("Ana \ud83d")
    ana.say("hello")
    bao.say("hello")
    await stopped_bot.start()
    await stopped_bot.idle()
    assert ana.chat.bot_texts == bao.chat.bot_texts == ["Noted."]


async def test_server_errors_are_waited_out_in_order(bot, telegram, model, ana, retry_at_once):
    telegram.fail("sendMessage", 502, times=3)
    model.next("answer", "First", "Second")
    ana.say("one")
    await until(model.asked)
    ana.say("two")
    assert await failed_jobs(bot) == 0
    assert ana.chat.bot_texts == ["First", "Second"]
    assert retry_at_once == [0.5, 1, 2]


async def test_a_reply_that_alone_is_always_refused_ends_in_an_apology(bot, telegram, ana):
    telegram.fail("sendMessage", 500, times=dispatch.SETBACKS_BEFORE_APOLOGY + 1)
    assert (await ana.ask("hello")).text == APOLOGY
    assert await failed_jobs(bot) == 1


async def test_a_long_rate_limit_holds_up_one_chat_for_as_long_as_asked(
    bot, telegram, model, ana, bao, retry_at_once
):
    telegram.fail("sendMessage", 429, chat=ana.chat, retry_after=300)
    ana.say("hello")
    await until(lambda: len(retry_at_once) > dispatch.SETBACKS_BEFORE_APOLOGY + 1)
    assert (await bao.ask("hello")).text == "Noted."
    assert retry_at_once[0] == 300
    await bot.restart()  # Which forgets the pause.
    assert (await ana.chat.next_message()).text == "Noted."
    assert len(model.asked()) == 2


async def test_a_blocked_bot_tries_once_and_moves_on(bot, telegram, ana):
    ana.chat.blocked = True
    ana.say("hello")
    assert await failed_jobs(bot) == 1
    assert len(telegram.calls_to("sendMessage")) == 1
    ana.chat.blocked = False
    assert (await ana.ask("back again")).text == "Noted."


async def test_a_run_of_crashes_is_not_held_against_a_job(bot, model, ana):
    model.next("answer", Respond([asyncio.Event()]))
    ana.say("hello")
    await until(model.asked)
    await bot.stop()
    await bot.database.jobs.update_many({"platform": "telegram"}, {"$set": {"attempts": 10}})
    await bot.start()
    assert (await ana.chat.next_message()).text == "Noted."


async def test_no_reply_is_stored_without_its_message(bot, database, club, ana):
    """In a room the two have different owners, so one shard can fail while the other works."""
    await database.command("collMod", "memories", validator={"value.kind": {"$ne": "message"}})
    ana.say("my fern is Oxtavia", club, mention=True)
    await until(lambda: database.jobs.find_one({"failures": {"$gte": 1}}))
    await database.command("collMod", "memories", validator={})
    await club.next_message()
    await bot.idle()
    assert [memory.kind for memory in await bot.stored()] == [Kind.MESSAGE, Kind.REPLY]
