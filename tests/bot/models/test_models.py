"""Failing and lacking providers, routing and budgets, as the person meets them."""

import asyncio

import pytest

from bot.models import models
from bot.models.reasoning import without_reasoning
from memory.records import Kind
from tests.fakes.model import Fail, Respond
from tests.harness import counts, forget, until


@pytest.mark.parametrize(
    "failure",
    [
        Fail(500),
        Fail(429),
        Fail(408),
        "",
        Respond(["Half an ans"], finished=False),
        Respond([5, "late"]),
    ],
    ids=["500", "429", "408", "empty", "cut off", "silent"],
)
async def test_a_passing_failure_is_retried(stopped_bot, model, ana, failure):
    bot = await stopped_bot.start(model_timeout=0.5)
    model.next("answer", failure)
    assert (await ana.ask("hello")).text == "Noted."
    assert [reply.text for reply in await bot.stored(Kind.REPLY)] == ["Noted."]


async def test_a_lasting_one_is_an_apology_that_stays_out_of_history(bot, model, ana, caplog):
    model.scripts["answer"] = Fail(503, "overloaded while reading Zorvex")
    assert (await ana.ask("my kite is Zorvex")).text.startswith("Sorry")
    assert len(model.asked()) == models.MAX_ATTEMPTS
    assert "HTTP 503" in caplog.records[0].cause
    assert not any("Zorvex" in str(vars(record)) for record in caplog.records)

    model.next("answer", "Noted.")
    await ana.ask("try again")
    assert model.asked()[-1].texts[1].startswith("my kite is Zorvex")
    assert "Sorry" not in model.prompt + await bot.dump()


async def test_retry_after_is_waited_out_by_everyone(bot, model, ana, bao):
    model.next("answer", Fail(429, retry_after=1))
    ana.say("hello")
    await until(lambda: bot.services.models._resting)
    bao.say("hello")
    await bot.idle()
    refused, *later = model.asked()
    assert min(request.at for request in later) - refused.at >= 1
    assert ana.chat.bot_texts + bao.chat.bot_texts == ["Noted.", "Noted."]


async def test_a_long_wait_is_an_apology_at_once(bot, model, ana):
    model.next("answer", Fail(429, retry_after=models.MAX_WAIT_SECONDS + 1))
    assert (await ana.ask("hello")).text.startswith("Sorry")


async def test_no_attempt_starts_late(bot, model, ana, monkeypatch):
    monkeypatch.setattr(models, "GIVE_UP_SECONDS", 0)
    model.next("answer", Fail(500))
    assert (await ana.ask("hello")).text.startswith("Sorry")


async def test_spares_are_tried_in_order(stopped_bot, model, ana):
    await stopped_bot.start(fallback_models="second, third")
    model.next("answer", Fail(500), Fail(404, code="model_not_found"))
    assert (await ana.ask("hello")).text == "Noted."
    assert [request.model for request in model.asked()] == ["big", "second", "third"]


@pytest.mark.parametrize(
    ("failure", "told"),
    [
        (Fail(401), "OPENAI_API_KEY"),
        (Fail(402), "credit"),
        (Fail(429, code="insufficient_quota"), "credit"),
    ],
)
async def test_an_account_fault_is_not_retried_and_the_owner_hears_once(
    stopped_bot, model, ana, bao, failure, told
):
    bot = await stopped_bot.start(owners=ana.key)
    ana.chat.started = True
    model.scripts["answer"] = failure
    for _ in range(2):
        assert "my owner" in (await bao.ask("hello")).text
    await bot.idle()
    assert len(model.asked()) == 2
    (alert,) = ana.chat.bot_texts
    assert told in alert


@pytest.mark.parametrize(
    "overflow",
    [
        Fail(400, "Bad", "context_length_exceeded"),
        Fail(400, "the request exceeds the available context size, try increasing it"),
    ],
)
async def test_on_overflow_the_prompt_is_trimmed_and_history_kept(bot, model, ana, overflow):
    model.scripts |= {"learning": Fail(500), "summary": Fail(500)}
    model.scripts["answer"] = lambda request: overflow if len(request.text) > 6000 else "Noted."
    for number in range(60):
        assert (await ana.ask(f"Note {number}: " + "the beans need water " * 8)).text == "Noted."
    ana.send_document("big.txt", b"All about beans. " * 1200)
    assert "too long for my model" in (await ana.chat.next_message()).text
    assert (await ana.ask("hi")).text == "Noted."
    assert len(await bot.stored(Kind.MESSAGE)) == 61
    assert (
        "".join(part.text for part in await bot.stored(Kind.SHARED)) == "All about beans. " * 1200
    )


async def test_reasoning_is_never_shown_or_stored(bot, model, telegram, ana):
    model.next(
        "answer", Respond(["<thi", 0.1, "nk>plan Krellic", 0.1, "</think>Chào ", 0.1, "bạn"])
    )
    assert (await ana.ask("chào")).text == "Chào bạn"
    model.scripts["answer"] = Respond(["<thi", "nk>plan Krellic"])
    assert (await ana.ask("chào")).text.startswith("Sorry")
    assert "Krellic" not in str(telegram.calls) + await bot.dump()
    assert "<" not in str([call.parameters for call in telegram.calls_to("sendMessageDraft")])


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("plan</think>Hi", "Hi"),
        ("<thinking>a</thinking>\n<think>b</think> Hi", "Hi"),
        ("Hi <think>plan</think>there", "Hi there"),
        ("Use `<think>` and `</think>` tags", "Use `<think>` and `</think>` tags"),
        ("a < b, List<String>", "a < b, List<String>"),
    ],
)
def test_only_reasoning_is_removed(written, shown):
    assert without_reasoning(written) == shown


async def test_an_endpoint_that_cannot_stream_or_count(bot, model, ana):
    model.streams = model.reports_usage = False
    assert [(await ana.ask(text)).text for text in ("hi", "hi again")] == ["Noted.", "Noted."]
    assert "stream_options" not in model.asked()[-1].body
    await bot.idle()
    assert (await bot.services.usage.spent_today(ana.key))[0] > 200


async def test_an_endpoint_that_rejects_stream_options(bot, model, ana):
    unknown = Fail(422, "Extra inputs are not permitted: stream_options")
    model.scripts["answer"] = lambda request: unknown if "stream_options" in request.body else "Hi."
    assert (await ana.ask("hi")).text == "Hi."
    assert "tools" in model.asked()[-1].body


async def test_a_busy_room_starves_no_one(stopped_bot, model, telegram, club, ana):
    bot = await stopped_bot.start(concurrent_calls=4)
    release = asyncio.Event()
    model.scripts["answer"] = lambda r: (
        Respond([release, "Busy."]) if "group chat" in r.text else "Hi."
    )
    for topic in range(1, 21):
        telegram.person().say("hello", club, mention=True, topic=topic)
    await until(model.asked)
    assert (await ana.ask("hello")).text == "Hi."
    assert len(model.asked()) == 2
    release.set()
    await bot.idle()
    assert len(club.bot_texts) == 20


async def test_calls_at_once_are_bounded(stopped_bot, model, telegram):
    bot = await stopped_bot.start(concurrent_calls=3)
    running, most = set(), []

    async def slowly(request):
        running.add(id(request))
        most.append(len(running))
        await asyncio.sleep(0.1)
        running.remove(id(request))
        return "Hi."

    model.scripts["answer"] = slowly
    for _ in range(9):
        telegram.person().say("hello")
    await bot.idle()
    assert (len(most), max(most)) == (9, 3)


async def test_simple_turns_go_to_the_light_model(stopped_bot, model, ana):
    bot = await stopped_bot.start(light_model="small")
    await ana.ask("thanks!")
    await ana.ask("Prove that the square root of 2 is irrational.")
    await ana.send_document("a.txt", b"notes", "thanks!").chat.next_message()
    await bot.learn()
    assert [request.model for request in model.requests] == ["small", "big", "big", "small"]


async def test_a_persons_budget_counts_learning_and_holds_across_processes(bot, model, ana, bao):
    await ana.ask("my fern is Oxtavia")
    await bot.idle()
    answered, _ = await bot.services.usage.spent_today(ana.key)
    await bot.learn()
    await bot.restart(tokens_per_day=answered + 1)

    assert "today's allowance" in (await ana.ask("hello")).text
    assert "today's allowance" in (await ana.ask("/summary")).text
    assert len(model.requests) == 2
    assert (await bao.ask("hello")).text == "Noted."
    assert f"of {answered + 1:,} tokens" in (await ana.ask("/usage")).text
    assert "Oxtavia" in (await ana.ask("/memories fern")).text
    assert counts(await forget(ana, "all"))["messages"] == 1


async def test_the_whole_bots_cap_keeps_a_share_for_its_owner(bot, model, ana, bao):
    await bao.ask("hello")
    await bot.idle()
    _, spent = await bot.services.usage.spent_today(bao.key)
    await bot.restart(owners=ana.key, bot_tokens_per_day=spent + 1)
    assert "I have used today's" in (await bao.ask("hello")).text
    assert (await ana.ask("hello")).text == "Noted."
    assert "I have used today's" in (await ana.ask("hello")).text


async def test_an_owner_sees_totals_in_money(stopped_bot, model, ana, bao):
    bot = await stopped_bot.start(owners=ana.key, model_prices="big=1000/2000")
    await bao.ask("I grow basil")
    await bot.learn()
    row = next(row for row in await bot.services.usage.by_model(1) if row["purpose"] == "answer")
    cost = row["input"] / 1000 + row["output"] / 500

    totals = (await ana.ask("/usage")).text
    assert f"big, answers: {row['input']} in, {row['output']} out ≈ ${cost:.4f}" in totals
    assert "big, learning" in totals
    assert "big" not in (await bao.ask("/usage")).text
