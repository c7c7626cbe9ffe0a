"""Real processes that are killed, stopped and paused. Each takes seconds, so chats share one."""

import asyncio
import signal

from bot.queue.contact import SAFE_SECONDS
from memory.records import Kind
from tests.fakes.model import Respond
from tests.harness import until

LONG_ANSWER = "\n\n".join(f"Part {n}. " + "word " * 700 + "end." for n in (1, 2, 3))


def asked_about(model, word):
    return [request for request in model.asked() if word in request.new_message]


def hold_first_answers(model, **held):
    """The first answer to a message with one of these words is the one given. Others echo."""

    def answer(request):
        word = next((word for word in held if word in request.new_message), None)
        return held.pop(word) if word else f"Echo {request.new_message.split()[-1]}"

    model.scripts["answer"] = answer


async def test_what_waited_and_what_sigkill_interrupted_is_all_answered_once(
    stopped_bot, telegram, model, ana, club, tmp_path, expire_leases
):
    bot, never = stopped_bot, asyncio.Event()
    thinking, unsent, halfway = (telegram.person(name) for name in ("Bao", "Chi", "Dan"))
    hold_first_answers(
        model,
        thinking=Respond([never]),
        unsent="Stored before the kill",
        halfway=LONG_ANSWER,
        streaming=Respond(["The first half", never]),
    )
    telegram.fail("sendMessage", 429, chat=unsent.chat, retry_after=25)
    telegram.fail("sendMessage", 429, chat=halfway.chat, after=1, retry_after=25)
    for text in ("one", "two", "/new", "three"):
        ana.say(text)
    for person, text in ((thinking, "thinking"), (unsent, "unsent"), (halfway, "halfway")):
        person.say(text)
    ana.say("streaming", club, mention=True)

    async with bot.process(tmp_path) as process:
        await telegram.until(lambda: sum(call.status == 429 for call in telegram.calls) == 2, 60)
        await until(lambda: bot.database.jobs.find_one({"draft": {"$exists": True}}))
        await until(lambda: asked_about(model, "thinking") and len(ana.chat.bot_texts) == 3)
        await until(lambda: lacks(bot.database.jobs, {"lane": ana.key}))
        process.kill()
    assert club.bot_texts == ["The first half"]
    thinking.say("meanwhile")
    await expire_leases()
    await bot.start()
    await bot.idle()

    first, _, last = ana.chat.bot_texts
    assert (first, last) == ("Echo two", "Echo three")
    assert "one" in asked_about(model, "two")[0].new_message
    assert len(asked_about(model, "three")[0].messages) == 2  # /new emptied the window.
    assert len(asked_about(model, "thinking")) == 2
    assert thinking.chat.bot_texts[-1] == "Echo meanwhile"
    assert unsent.chat.bot_texts == ["Stored before the kill"]
    assert [text[:6] for text in halfway.chat.bot_texts] == ["Part 1", "Part 2", "Part 3"]
    assert len(asked_about(model, "unsent")) == len(asked_about(model, "halfway")) == 1
    assert club.bot_texts == ["Echo streaming"]
    assert len(await bot.stored(Kind.REPLY, thread=unsent.key)) == 1


async def test_sigterm_finishes_what_it_can_and_hands_back_the_rest(
    stopped_bot, model, ana, bao, tmp_path
):
    bot, soon = stopped_bot, asyncio.Event()
    hold_first_answers(model, quick=Respond([soon, "Finished"]), stuck=Respond([asyncio.Event()]))
    ana.say("quick")
    bao.say("stuck")
    async with bot.process(tmp_path) as process:
        await until(lambda: len(model.asked()) == 2, 60)
        process.terminate()
        await until(lambda: lacks(bot.database.leases, {"_id": "receive:telegram"}))
        soon.set()
        assert await process.wait() == 0

    assert (ana.chat.bot_texts, bao.chat.bot_texts) == (["Finished"], [])
    (handed_back,) = await bot.database.jobs.find({"platform": "telegram"}).to_list()
    assert "claim" not in handed_back
    assert handed_back["attempts"] == 0
    await bot.start()
    assert (await bao.chat.next_message()).text == "Echo stuck"


async def test_a_process_paused_past_its_lease_does_no_harm(
    stopped_bot, telegram, model, ana, club, tmp_path, expire_leases
):
    bot, resumed = stopped_bot, asyncio.Event()
    hold_first_answers(
        model, private=Respond([resumed, "Stale"]), public=Respond(["Half", resumed, " stale"])
    )
    ana.say("private")
    ana.say("public", club, mention=True)
    async with bot.process(tmp_path) as process:
        await until(lambda: bot.database.jobs.find_one({"draft": {"$exists": True}}), 60)
        await until(lambda: len(model.asked()) == 2)
        process.send_signal(signal.SIGSTOP)
        its_clock_shows_the_pause = asyncio.create_task(asyncio.sleep(SAFE_SECONDS))
        resumed.set()
        await expire_leases()
        await bot.start()
        await ana.chat.next_message()
        await ana.ask("later")
        await bot.idle()
        await its_clock_shows_the_pause
        process.send_signal(signal.SIGCONT)
        process.terminate()  # It first finishes what it has begun.
        assert await process.wait() == 0

    await ana.ask("last")
    assert ana.chat.bot_texts == ["Echo private", "Echo later", "Echo last"]
    assert club.bot_texts == ["Echo public"]
    stored = [reply.text for reply in await bot.stored(Kind.REPLY)]
    assert stored == ["Echo private", "Echo public", "Echo later", "Echo last"]
    window = [m["content"] for m in model.asked()[-1].messages if m["role"] == "assistant"]
    assert window == ["Echo private", "Echo later"]


async def test_with_its_only_token_revoked_the_process_ends_with_one_line(
    stopped_bot, telegram, tmp_path
):
    telegram.fail("getUpdates", 401, times=None)
    status, _, errors = await stopped_bot.command(tmp_path, owners="telegram:1", log_level="error")
    assert status == 1
    assert errors.splitlines() == [
        "remembot: Telegram rejects TELEGRAM_BOT_TOKEN: get the current one from @BotFather."
    ]


async def lacks(collection, query):
    return await collection.find_one(query) is None
