from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from tests.harness import counts, forget, press, privately


async def make_due(bot, ago=timedelta(0)):
    await bot.database.reminders.update_many({}, {"$set": {"due": datetime.now(UTC) - ago}})


async def test_it_asks_for_the_zone_and_shows_the_time_understood(bot, ana):
    said_at = datetime(2031, 3, 9, 18, 30, tzinfo=UTC)
    assert "Which time zone" in (await ana.ask("/remind 7 giờ sáng mai uống thuốc")).text
    await ana.ask("/settings zone Hà Nội")
    answer = await ana.ask("/remind 7 giờ sáng mai uống thuốc", date=said_at)
    assert answer.text == "⏰ Tue 2031-03-11 07:00 (Asia/Ho_Chi_Minh): uống thuốc"
    assert (await bot.database.reminders.find_one())["due"] == datetime(2031, 3, 11, tzinfo=UTC)


async def test_a_request_that_it_cannot_read_is_refused(bot, ana):
    assert "when and what" in (await ana.ask("/remind stretch")).text
    assert "when and what" in (await ana.ask("/remind in 5 minutes")).text
    assert await bot.stored() == []


async def test_it_fires_late_after_a_restart_and_once_with_two_processes(bot, ana):
    await ana.ask("/remind in 10 minutes stretch")
    await bot.stop()
    await make_due(bot, timedelta(hours=2))
    await bot.start()
    await bot.start()
    fired = await ana.chat.next_message()
    for copy in bot.copies:
        await copy.services.reminders.queue_due(copy.services.jobs)
    await bot.idle()

    assert fired.text == "⏰ Reminder: stretch\n(This is late, as I was away.)"
    assert len(ana.chat.bot_texts) == 2
    assert (await ana.ask("/reminders")).text == "You have no reminders."


async def test_a_repeating_one_skips_what_was_missed_and_keeps_its_wall_time(bot, ana):
    await ana.ask("/settings zone Europe/Paris")
    await ana.ask("/remind every day at 9am water the fern")
    await make_due(bot, timedelta(days=3))
    assert "water the fern" in (await ana.chat.next_message()).text
    await bot.idle()

    due = (await bot.database.reminders.find_one())["due"]
    assert timedelta(0) < due - datetime.now(UTC) <= timedelta(hours=25)
    assert f"{due.astimezone(ZoneInfo('Europe/Paris')):%H:%M}" == "09:00"


async def test_one_set_in_a_room_fires_there_and_does_not_tell_the_zone(bot, club, ana):
    await ana.ask("/settings zone Hanoi")
    assert (
        "Ho_Chi_Minh" not in (await ana.ask("/remind tomorrow at 9am meeting", club, topic=7)).text
    )
    await make_due(bot)
    fired = await club.next_message()
    assert (fired.text, fired.topic) == ("⏰ Reminder for Ana: meeting", 7)


async def test_they_can_be_listed_cancelled_and_forgotten(bot, ana):
    for request in ("in 1 hour feed Oxtavia", "in 2 hours oil Pellam", "in 3 hours stretch"):
        await ana.ask(f"/remind {request}")
    listed = await press(ana, await ana.ask("/reminders"), "Cancel 2")
    assert [line.rpartition(": ")[2] for line in listed.text.splitlines()] == [
        "feed Oxtavia",
        "stretch",
    ]

    assert counts(await forget(ana, "Oxtavia"))["reminders"] == 1
    await bot.idle()
    assert "Oxtavia" not in await bot.dump()
    assert "Pellam" not in await bot.dump()
    assert await bot.database.reminders.count_documents({}) == 1


async def test_cancelling_one_takes_the_replies_that_repeat_it(bot, model, club, ana, bao):
    await ana.ask("/remind in 3 hours collect Vantrell pills", club)
    model.next("answer", "Ana collects Vantrell.")
    await bao.ask("who has to collect pills?", club, mention=True)
    await press(ana, await privately(ana, "/reminders"))
    assert "Vantrell" not in await bot.dump()


async def test_a_denied_persons_reminders_fall_silent(stopped_bot, club, ana, bao):
    bot = await stopped_bot.start(owners=ana.key)
    await bao.ask("/remind in 5 minutes buy my coin", club)
    await ana.ask(f"/deny {bao.key}")
    await make_due(bot)
    await bot.services.reminders.queue_due(bot.services.jobs)
    await bot.idle()
    assert len(club.bot_texts) == 1
