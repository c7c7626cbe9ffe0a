"""Every feature, through each interface, at three lengths of history."""

import asyncio
import sys
import tempfile
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import aiohttp

from benchmarks.speed.history import write_history
from benchmarks.speed.interfaces import interface
from benchmarks.speed.stage import megabytes, stage, timed
from benchmarks.tables import heading, row
from tests.fakes.model import Respond
from tests.fakes.pdf import pdf, words
from tests.harness import until

INTERFACES = ("Telegram", "Discord", "terminal")
SIZES = (100, 10_000, 100_000)
END = "That is all"


async def features(uri, seed, interfaces=INTERFACES, sizes=SIZES):
    for name in interfaces:
        columns = [await _measure(uri, seed, name, size) for size in sizes]
        heading(f"{name}: ms, by messages stored", ["feature", *(f"{size:,}" for size in sizes)])
        for feature in columns[0]:
            row(feature, [column[feature] for column in columns])


async def _measure(uri, seed, name, size):
    async with stage(uri, seed) as bot, interface(name, bot) as chat:
        bot.model.scripts |= dict.fromkeys(("answer", "summary"), lambda _: f"{bot.prose()} {END}")
        await write_history(bot, [chat.user], size, thread=chat.thread)
        figures = await _backup_and_restore(bot) if name == "terminal" else {}
        async with chat.started():
            async for feature, action in _actions(bot, chat):
                async with _watching(chat) as worst:
                    took = f"{await timed(action):,.0f}"
                    await bot.idle(600)
                figures[feature] = (
                    f"{took} ({worst['stall']:.0f} ms, {worst['MB']:.0f} MB)" if chat.port else took
                )
                print(name, size, feature, figures[feature], file=sys.stderr)
                await bot.embedded(600)
                bot.model.requests.clear()
            if chat.shown:
                figures["from the model's first words to the person's"] = (
                    f"{await _first_words(bot, chat):.0f}"
                )
    return figures


async def _actions(bot, chat):
    yield "first reply after a restart", chat.say(bot.prose(), END)
    yield "the next reply", chat.say(bot.prose(), END)
    bot.model.next("answer", Respond([*(f"{bot.prose(8)} " for _ in range(2000)), END]))
    yield "an answer of 2,000 chunks", chat.say(bot.prose(), END)
    yield "`/summary` of it all", chat.command("summary", END)
    yield "`/memories`", chat.command("memories", "What I remember")
    yield "`/memories <word>`", chat.command("memories", "Quennelly", words="locker")
    yield "`/forget <word>`: the preview", chat.command("forget", "Quennelly", what="Quennelly")
    yield "`/forget <word>`: erasing", chat.confirm("Messages: 1, facts: 1")
    yield "`/export`", chat.command("export", "All your data")
    exported = chat.file()
    await chat.command("forget", "cannot be undone", what="all")
    yield "`/forget all`", chat.confirm("Deleted for good")
    yield "`/import` of the export", chat.command("import", "Already known: 0", exported)
    pages = [b"".join(words(bot.prose(80), line) for line in range(35)) for _ in range(200)]
    yield "a 200-page PDF", chat.say("What is this about?", END, ("manual.pdf", pdf(*pages)))


async def _first_words(bot, chat):
    written, rest = [], asyncio.Event()

    def begin(_):
        written.append(time.perf_counter())
        return Respond(["First words", rest, f" {END}"])

    bot.model.next("answer", begin)
    await bot.idle()
    saying = asyncio.create_task(chat.say(bot.prose(), END))
    await until(lambda: written and "First words" in chat.shown(), pause=0.001)
    shown = time.perf_counter()
    rest.set()
    await saying
    return (shown - written[0]) * 1000


@asynccontextmanager
async def _watching(chat):
    """The longest that the bot's event loop took to refuse a request, and its peak memory."""
    worst = {"stall": 0, "MB": 0}

    async def watch():
        async with aiohttp.ClientSession() as session:
            while True:
                took = await timed(_get(session, f"http://127.0.0.1:{chat.port}/nothing"))
                worst.update(
                    stall=max(worst["stall"], took), MB=max(worst["MB"], megabytes(chat.process))
                )
                await asyncio.sleep(0.01)

    watcher = asyncio.create_task(watch() if chat.port else asyncio.sleep(0))
    yield worst
    watcher.cancel()
    with suppress(asyncio.CancelledError):
        await watcher


async def _get(session, url):
    async with session.get(url) as response:
        await response.read()


async def _backup_and_restore(bot):
    figures, copy = {}, f"{bot.database.name}_copy"
    with tempfile.TemporaryDirectory() as folder:
        for command, database in (("backup", bot.database.name), ("restore", copy)):
            started = time.perf_counter()
            status, _, log = await bot.command(
                Path(folder), command, "file", mongodb_database=database
            )
            assert status == 0, log
            figures[f"`remembot {command}`"] = f"{(time.perf_counter() - started) * 1000:,.0f}"
    await bot.database.client.drop_database(copy)
    return figures
