import asyncio

import pytest

from adapters.telegram.outlet import TelegramOutlet
from tests.fakes.model import Fail, Respond
from tests.harness import forget, until


@pytest.fixture
def quick_drafts(monkeypatch):
    make = TelegramOutlet.__init__

    def hurried(outlet, *arguments):
        make(outlet, *arguments)
        outlet.draft_seconds = 0.02

    monkeypatch.setattr(TelegramOutlet, "__init__", hurried)


def calls_after_start(telegram):
    return [call.method for call in telegram.calls if "chat_id" in call.parameters]


async def test_a_fast_answer_is_just_one_message(bot, model, telegram, ana):
    await ana.ask("warm up")
    telegram.calls.clear()
    model.next("answer", Respond(["One ", "two ", "three."]))
    await ana.ask("hello")
    assert [m for m in calls_after_start(telegram) if m != "sendChatAction"] == ["sendMessage"]


async def test_a_slow_one_shows_typing_then_a_draft(bot, model, telegram, ana):
    begin, finish = asyncio.Event(), asyncio.Event()
    model.next("answer", Respond([begin, "**First** words", finish, " and the rest."]))
    ana.say("hello")
    await telegram.until(lambda: telegram.calls_to("sendChatAction"))
    begin.set()
    await telegram.until(lambda: ana.chat.preview == "First words")
    finish.set()
    await bot.idle()
    assert ana.chat.bot_texts == ["First words and the rest."]


@pytest.mark.parametrize(
    ("then", "shown"), [("Whole answer.", "Whole answer."), (Fail(400), "Sorry")]
)
async def test_a_failure_mid_stream_leaves_one_whole_message(bot, model, club, ana, then, shown):
    cut = asyncio.Event()
    model.next("answer", Respond(["Half an", cut], finished=False))
    model.scripts["answer"] = then
    assert (await ana.ask("hello", club, mention=True)).text.startswith("Half an")
    cut.set()
    await bot.idle()
    (text,) = club.bot_texts
    assert text.startswith(shown)


async def test_forgetting_mid_stream_removes_the_draft(bot, model, club, ana):
    model.next("answer", Respond(["O Vantrell", asyncio.Event()]))
    await ana.ask("rhyme on Vantrell", club, mention=True)
    await forget(ana, "all")
    await until(lambda: club.bot_texts == [])


async def test_a_rate_limit_mid_stream_holds_up_only_that_chat(
    bot, model, telegram, club, ana, bao, quick_drafts
):
    telegram.fail("editMessageText", 429, chat=club, after=2, retry_after=2)
    words = [f"word{number} " for number in range(200)]
    model.next("answer", Respond([piece for word in words for piece in (word, 0.004)]))
    ana.say("go", club, mention=True)
    refused = await telegram.until(lambda: [call for call in telegram.calls if call.status == 429])
    await bao.ask("hello")
    assert club.bot_texts != ["".join(words).strip()]
    await bot.idle()

    to_club = [call for call in telegram.calls if call.parameters.get("chat_id") == club.id]
    assert min(call.at for call in to_club if call.at > refused[0].at) - refused[0].at >= 2
    assert club.bot_texts == ["".join(words).strip()]


async def test_a_long_answer_keeps_its_code_block(bot, model, ana):
    code = "".join(f"print({number})\n" for number in range(480))
    model.next("answer", "Before. " * 280 + f"\n\n```python\n{code}```\n\n" + "After. " * 320)
    ana.say("go")
    await bot.idle()
    in_blocks = [
        message.text[entity["offset"] :][: entity["length"]]
        for message in ana.chat.bot_messages
        for entity in message.entities
        if entity["type"] == "pre"
    ]
    assert len(in_blocks) > 1
    assert "\n".join(in_blocks).split() == code.split()


@pytest.mark.parametrize("refuses_formatting", [False, True])
async def test_every_character_arrives(bot, model, telegram, ana, refuses_formatting):
    telegram.refuses_formatting = refuses_formatting
    model.next("answer", "**Do** set max_speed when a<b & 2*3 [draft")
    assert (await ana.ask("go")).text == "Do set max_speed when a<b & 2*3 [draft"
    assert len(model.asked()) == 1
