"""The whole bot on Discord, and across both platforms."""

import asyncio
import re
from datetime import UTC, datetime, timedelta
from functools import partial

import discord
import pytest

from adapters.discord.menu import slash_commands
from bot.commands.menu import menu
from bot.commands.table import COMMANDS, Rule
from bot.people.alerts import tell_owners
from bot.upkeep import reminding
from memory.records import Kind
from tests.fakes.model import Respond, call, learn_everything, repeat_everything
from tests.harness import counts, forget, press

INTRODUCTION = "Tôi tên là Linh, 28 tuổi, thích đọc sách và cà phê, sống ở TP.HCM"


@pytest.fixture
def bot(world, stopped_bot):
    return stopped_bot


@pytest.fixture
def guild(world):
    return world.create_guild()


@pytest.fixture
def general(guild):
    return guild.create_text_channel("general")


@pytest.fixture
def linh(world, guild):
    return guild.add_member(world.create_user("linh"))


@pytest.fixture
def minh(world, guild):
    return guild.add_member(world.create_user("minh"))


@pytest.fixture
def done(bot):
    """Carry out an action, and wait for the bot to finish with it."""

    async def done(action):
        result = await action
        await bot.idle()
        return result

    return done


async def test_it_still_knows_after_new_and_a_restart(bot, world, done, model, linh, minh):
    await done(linh.send_dm(INTRODUCTION))
    assert "New conversation" in (await done(linh.user.slash("new"))).response.content
    await bot.restart()
    await world.connected()

    asked = await done(linh.user.slash("chat", message="Tôi là ai nhỉ?"))
    assert asked.response.content == "Noted."
    assert INTRODUCTION in model.prompt
    assert len(model.asked()[-1].messages) == 2
    await done(minh.send_dm("Tôi là ai nhỉ?"))
    assert "Linh" not in model.prompt


async def test_every_command_is_a_slash_command_that_answers(bot, done, general, linh):
    assert set(linh.available_commands(general)) == {*COMMANDS, "chat"}
    for name, command in COMMANDS.items():
        options = {command.argument: [*command.choices, "x"][0]} if command.required else {}
        result = await done(linh.slash(general, name, **options))
        assert result.response.content, name
        assert result.response.ephemeral == (Rule.ANSWERS_PRIVATELY in command.rules), name
    assert await bot.database.jobs.count_documents({"failed": True}) == 0


def test_the_slash_commands_fit_discords_limits():
    for command in slash_commands(menu(), user_install=True):
        required = [option.get("required", False) for option in command["options"]]
        assert required == sorted(required, reverse=True)
        for item in (command, *command["options"]):
            assert re.fullmatch(r"[a-z_-]{1,32}", item["name"])
            texts = [item["description"], *item["description_localizations"].values()]
            assert all(1 <= len(text) <= 100 for text in texts)
            assert len(item.get("choices", ())) <= 25


async def test_a_stranger_is_never_left_waiting(bot, world, done, model, general, linh):
    await bot.restart(allowed=None)
    await world.connected()
    for _ in range(2):
        await done(linh.slash(general, "chat", message="Zorvex"))
    assert [f"discord:{linh.id}" in message.content for message in world.said(general)] == [True]
    assert "Zorvex" not in await bot.dump()


async def test_allowing_a_server(bot, world, done, guild, general, linh, minh):
    await bot.restart(allowed=None, owners=f"discord:{linh.id}")
    await world.connected()
    await done(linh.slash(general, "allow", id="server"))
    assert (await done(minh.slash(general, "chat", message="hi"))).response.content == "Noted."
    await done(linh.slash(general, "deny", id=minh.mention))
    assert "private" in (await done(minh.slash(general, "chat", message="hi"))).response.content


async def test_a_channel_recalls_those_that_everyone_can_read_now(
    world, done, model, guild, general, linh
):
    lounge = guild.create_text_channel("lounge")
    staff = guild.create_text_channel("staff")
    world.hide(guild, staff)
    private = discord.ChannelType.private_thread.value
    world.backend.create_thread(lounge.id, "aside", linh.id, type=private)
    boss = guild.create_role("boss", permissions=discord.Permissions(administrator=True))
    admin = guild.add_member(world.create_user("an"), roles=[boss])
    for channel, word in ((lounge, "Snorrel"), (staff, "Vexley"), (lounge.threads[0], "Grimbold")):
        await done(admin.send(channel, f"{world.mention} the password is {word}"))

    async def recalled():
        await done(admin.slash(general, "new"))
        await done(admin.send(general, f"{world.mention} what is the password?"))
        return set(re.findall("Snorrel|Vexley|Grimbold", model.prompt))

    assert await recalled() == {"Snorrel"}
    world.hide(guild, lounge, True)
    assert await recalled() == set()
    world.hide(guild, staff, False)
    assert await recalled() == {"Vexley"}


async def test_a_private_chat_in_a_channel_is_private(bot, world, done, model, general, linh, minh):
    model.scripts |= {"answer": repeat_everything, "learning": learn_everything}
    await done(linh.send_dm("The cake is durian flavour."))
    await done(linh.slash(general, "chat", message="Is the cake from Vexley?", private=True))
    assert "durian" in model.prompt
    await bot.learn()

    await done(minh.send(general, f"{world.mention} what cake?"))
    await done(linh.slash(general, "chat", message="what cake?"))
    await done(linh.slash(general, "summary"))
    listed = await done(linh.slash(general, "memories"))
    assert "durian" in listed.response.content
    assert not re.search("durian|Vexley", "".join(m.content for m in world.said(general, minh)))


async def test_forget_is_confirmed_by_a_button_that_survives_a_restart(
    bot, world, done, model, general, linh
):
    model.scripts["answer"] = repeat_everything
    await done(linh.send(general, f"{world.mention} our word is Snorrel"))
    preview = await done(linh.slash(general, "forget", what="Snorrel"))
    await bot.restart()
    await world.connected()
    await done(linh.click(preview.response, label="Delete"))

    assert counts(world.said(general, linh)[-1].content)["messages"] == 1
    assert "Snorrel" not in await bot.dump()


async def test_a_preview_asked_for_in_plain_words_is_not_posted(
    bot, world, done, model, general, linh
):
    await done(linh.send_dm("my address is 12 Fennwick Road"))
    model.next("answer", call("propose_forget", words="address"))
    await done(linh.slash(general, "chat", message="forget my address"))
    assert not any("Fennwick" in message.content for message in world.said(general))
    assert "Fennwick" in world.said(general, linh)[-1].content


async def test_edits_and_deletions_are_followed(bot, world, done, model, general, linh):
    model.scripts |= {"answer": repeat_everything, "learning": learn_everything}
    message = await done(linh.send(general, f"{world.mention} our word is Snorrel"))
    await bot.learn()
    await done(linh.edit(message, f"{world.mention} our word is Vexley"))
    await bot.learn()
    assert "Snorrel" not in await bot.dump()
    assert await bot.facts() == ["our word is Vexley"]

    await done(linh.delete(message))
    assert await bot.stored() == []


async def test_what_was_sent_while_it_was_down_is_answered(bot, world, done, general, linh):
    await done(linh.slash(general, "chat", message="hello"))
    await done(linh.send_dm("hello"))
    await bot.stop()
    await linh.send(general, f"{world.mention} anyone there?")
    await linh.send_dm("anyone there?")
    await bot.start()
    await world.until(lambda: len(world.said(general) + world.said(linh.user.dm_channel)) == 4)


async def test_a_long_streamed_answer_arrives_whole(bot, world, model, general, linh):
    code, rest = "".join(f"print({n})\n" for n in range(480)), asyncio.Event()
    model.next("answer", Respond(["Here: ", rest, f"\n```python\n{code}```\n" + "After. " * 600]))
    await linh.slash(general, "chat", message="go")
    await world.until(lambda: any(m.content.startswith("Here") for m in world.said(general)))
    rest.set()
    await bot.idle()

    parts = [message.content for message in world.said(general)]
    assert all(len(part) <= 2000 and part.count("```") % 2 == 0 for part in parts)
    assert re.findall(r"print\(\d+\)", "".join(parts)) == code.split()
    assert "".join(parts).count("After.") == 600


async def test_chat_with_a_file_then_export_and_a_reminder(bot, world, done, model, general, linh):
    await done(linh.slash(general, "chat", message="read", file=("n.md", b"Boiler: Quennelly")))
    assert "Quennelly" in model.prompt
    exported = (await done(linh.slash(general, "export"))).response
    assert (exported.ephemeral, exported.attachments[0].filename) == (True, "remembot-export.json")

    await done(linh.slash(general, "remind", request="in 1 hour stretch"))
    await bot.database.reminders.update_many({}, {"$set": {"due": datetime.now(UTC)}})
    await world.until(lambda: "Reminder for linh: stretch" in general.last_message.content)


async def test_a_reminder_set_where_the_bot_only_visits_comes_in_private(
    bot, world, done, general, linh
):
    world.install_only_for(linh)
    await done(linh.slash(general, "remind", request="in 1 hour stretch"))
    await bot.database.reminders.update_many({}, {"$set": {"due": datetime.now(UTC)}})
    await world.until(lambda: world.said(linh.user.dm_channel, linh.user))
    assert "stretch" in world.said(linh.user.dm_channel, linh.user)[-1].content


async def fall_due(bot, world):
    """Fire the reminders, and lose Discord's first answer."""
    world.answers_to_lose = 1
    await bot.database.reminders.update_many({}, {"$set": {"due": datetime.now(UTC)}})
    await world.until(lambda: not world.answers_to_lose)


@pytest.mark.parametrize("private", [False, True])
async def test_each_firing_of_a_reminder_is_posted_once(bot, world, done, general, linh, private):
    await done(linh.user.slash("settings", setting="zone Hanoi"))
    slash = linh.user.slash if private else partial(linh.slash, general)
    await done(slash("remind", request="every day at 9am stretch"))
    channel = linh.user.dm_channel if private else general
    before = len(world.said(channel))
    for firings in (1, 2):
        await fall_due(bot, world)
        await bot.idle()
        assert len(world.said(channel)) == before + firings


async def test_a_reminder_that_turns_late_before_its_retry_is_posted_once(
    bot, world, done, general, linh, monkeypatch
):
    await done(linh.slash(general, "remind", request="in 1 hour stretch"))
    await fall_due(bot, world)
    monkeypatch.setattr(reminding, "_LATE", timedelta(0))
    await bot.idle()
    assert sum("Reminder for linh" in message.content for message in world.said(general)) == 1


async def test_each_owner_gets_each_alert_once(bot, world, linh, minh):
    await bot.restart(owners=f"discord:{linh.id},discord:{minh.id}")
    await world.connected()
    services = bot.services
    for cause in ("no credit", "a bad key"):
        world.answers_to_lose = 1
        await tell_owners(services.jobs, services.access, services.platforms, cause)
        await bot.idle()
    assert [len(world.said(owner.user.dm_channel)) for owner in (linh, minh)] == [2, 2]


async def test_the_notice_of_a_link_is_posted_once(bot, world, done, ana, linh):
    issued = (await done(linh.user.slash("link"))).response
    question = await ana.ask(re.search(r"/link \w+", issued.content)[0])
    world.answers_to_lose = 1
    await done(press(ana, question, "Link them"))
    assert sum("Linked with" in m.content for m in world.said(linh.user.dm_channel)) == 1


async def code_for(person):
    return re.search(r"/link (\w+)", (await person.ask("/link")).text)[1]


@pytest.fixture
async def linked(done, ana, linh):
    question = await done(linh.user.slash("link", code=await code_for(ana)))
    await done(linh.user.click(question.response, label="Link them"))
    assert f"Linked with discord:{linh.id}" in (await ana.chat.next_message()).text


async def test_linked_accounts_recall_each_others_words_in_private_only(
    bot, world, done, linked, model, general, ana, linh
):
    model.next("answer", "Plimsworth would like that fern.")
    await ana.ask("my fern is Oxtavia")
    await done(linh.send_dm("what is my fern called?"))
    assert "Oxtavia" in model.prompt
    assert "Plimsworth" not in model.prompt
    await done(linh.send(general, f"{world.mention} what is my fern called?"))
    assert "Oxtavia" not in model.prompt

    await ana.ask("/link off")
    await done(linh.send_dm("what is my fern called?"))
    assert "Oxtavia" not in model.prompt
    assert {m.owner for m in await bot.stored(Kind.MESSAGE, text="my fern is Oxtavia")} == {ana.key}


async def test_forget_all_covers_both_accounts(bot, done, linked, ana, linh):
    await ana.ask("my fern is Oxtavia")
    await done(linh.send_dm("my bike is Pellam"))
    assert counts(await forget(ana, "all"))["messages"] == 2
    assert await bot.stored() == []


async def test_a_link_grants_no_access(bot, world, done, linked, ana, linh):
    await bot.restart(allowed=None, owners=ana.key)
    await world.connected()
    await done(linh.send_dm("hello"))
    assert "private" in linh.user.dm_channel.last_message.content


async def test_a_code_is_for_one_use_and_a_short_time(bot, done, ana, linh, minh):
    async def answer_to(person, code):
        return (await done(person.user.slash("link", code=code))).response.content

    code = await code_for(ana)
    assert code not in await bot.dump()
    assert "wrong, used or expired" in await answer_to(linh, "A" * 16)
    assert "Link with" in await answer_to(linh, code)
    assert "wrong, used or expired" in await answer_to(minh, code)
    assert (await bot.services.people.get(ana.key)).linked is None

    code = await code_for(ana)
    await bot.database.link_codes.update_many({}, {"$set": {"expires": datetime.now(UTC)}})
    assert "wrong, used or expired" in await answer_to(linh, code)


async def test_a_code_shown_to_a_room_is_cancelled(done, club, ana, general, linh):
    issued = (await done(linh.slash(general, "link"))).response
    code = re.search(r"/link (\w+)", issued.content)[1]
    assert issued.ephemeral
    assert "cancelled" in (await ana.ask(f"/link {code}", club)).text
    assert "wrong, used or expired" in (await ana.ask(f"/link {code}")).text


async def test_a_code_typed_where_only_they_see_it_is_good(done, ana, general, linh):
    question = await done(linh.slash(general, "link", code=await code_for(ana)))
    assert (question.response.ephemeral, question.response.content[:9]) == (True, "Link with")
