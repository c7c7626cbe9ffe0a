from datetime import UTC, datetime, timedelta

from memory.records import Kind
from tests.harness import until

LONG_AGO = datetime.now(UTC) - timedelta(days=400)


async def test_old_conversation_and_trivia_go_only_when_asked(bot, ana, bao):
    await ana.ask("an old message", date=LONG_AGO)
    await bao.ask("a new message")
    await bot.seed(ana.key, ["trivial"], at=LONG_AGO, importance=3)
    await bot.seed(ana.key, ["important"], at=LONG_AGO, importance=9)
    await bot.seed(ana.key, ["pinned"], at=LONG_AGO, importance=3, pinned=True)
    await bot.seed(ana.key, ["in use"], at=LONG_AGO, importance=3, used_at=datetime.now(UTC))
    await bot.restart()
    await bao.ask("/help")
    assert len(await bot.stored()) == 8

    async def threads_left():
        return await bot.database.checkpoints.distinct("thread_id") == [bao.key]

    await bot.restart(retention_days=365)
    await until(threads_left)
    assert sorted(await bot.facts()) == ["important", "in use", "pinned"]
    assert [message.text for message in await bot.stored(Kind.MESSAGE)] == ["a new message"]
