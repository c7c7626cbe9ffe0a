import pytest

from tests.fakes.model import learn_everything
from tests.harness import forget

# These hold only what is in use just now, or a handful of documents.
SMALL = {"incognito", "link_codes", "leases", "meta"}


async def test_no_query_of_a_chat_scans_a_collection(bot, model, club, ana):
    if await bot.database.client.is_mongos:
        pytest.skip("mongos has no profiler")
    model.scripts["learning"] = learn_everything
    await bot.database.command("profile", 2)
    message = ana.say("my fern is Oxtavia")
    await ana.chat.next_message()
    await ana.ask("my bike is Pellam", club, mention=True)
    for thread in (ana.key, club.key):
        await bot.services.jobs.learn_now(thread)
    await bot.idle()
    ana.edit(message, "my fern is Brindle")
    commands = "summary|summary 7d|memories|memories fern|why|export|import a list|usage|new"
    for command in (*commands.split("|"), "remind in 5 minutes rest", "reminders", "settings"):
        await ana.ask(f"/{command}")
    for what in ("Pellam", "last", "all"):
        await forget(ana, what)
    await bot.idle()
    await bot.database.command("profile", 0)

    plans = await bot.database["system.profile"].find({"planSummary": {"$exists": True}}).to_list()
    scans = [plan for plan in plans if "COLLSCAN" in plan["planSummary"]]
    assert len(plans) > 100
    assert [plan["command"] for plan in scans if plan["ns"].partition(".")[2] not in SMALL] == []
