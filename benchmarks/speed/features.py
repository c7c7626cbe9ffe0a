"""Every feature, through each interface, at three lengths of history."""

import asyncio
import gc
import multiprocessing
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress

import psutil
import uvloop

from benchmarks.speed.history import write_history
from benchmarks.speed.interfaces import BEATS, interface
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
        columns = [await _in_new_process(uri, seed, name, size) for size in sizes]
        title = f"{name}: ms (longest stall, peak memory), by messages stored"
        if name == "Discord":
            title += ". Stalls and memory include the stand-ins', so are upper bounds"
        heading(title, ["feature", *(f"{size:,}" for size in sizes)])
        for feature in columns[0]:
            row(feature, [column[feature] for column in columns])


async def _in_new_process(*arguments):
    """Or a Discord bot would be charged with the memory that earlier measurements left."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return await asyncio.wrap_future(pool.submit(_run, *arguments))


def _run(*arguments):
    return uvloop.run(_measure(*arguments))


async def _measure(uri, seed, name, size):
    async with stage(uri, seed) as bot, interface(name, bot) as chat:
        bot.model.scripts |= dict.fromkeys(("answer", "summary"), lambda _: f"{bot.prose()} {END}")
        await write_history(bot, [chat.user], size, thread=chat.thread)
        figures = await _backup_and_restore(bot, chat.folder) if name == "terminal" else {}
        async with chat.started() as pid:
            gc.collect()
            gc.freeze()  # As `remembot` does, and so that the stand-ins do not pause either.
            async for feature, action in _actions(bot, chat):
                async with watching(pid, chat.folder / BEATS) as worst:
                    took = await timed(action)
                    await bot.idle(600)
                figures[feature] = f"{took:,.0f} ({worst['stall']:.0f} ms, {worst['MB']:.0f} MB)"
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
async def watching(pid, beats):
    """The longest stall that the probe writes to `beats` meanwhile, and the peak memory."""

    async def new_beats():
        # A stall is written only once it is over, so wait for one more beat.
        return (file.read() + await until(file.read, 600, pause=0.001)).split()

    await until(beats.exists)
    with beats.open() as file:
        await new_beats()
        with _peak_memory(pid) as worst:
            yield worst
        worst["stall"] = max(map(float, await new_beats()))


@contextmanager
def _peak_memory(pid):
    """Sampled by a thread, which goes on while this process's event loop is stalled."""
    process, done = psutil.Process(pid), threading.Event()
    peak = {"MB": megabytes(process)}

    def sample():
        with suppress(psutil.NoSuchProcess):
            while not done.is_set():
                done.wait(0.01)
                peak["MB"] = max(peak["MB"], megabytes(process))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peak
    finally:
        done.set()
        sampler.join()


async def _backup_and_restore(bot, folder):
    figures, copy = {}, f"{bot.database.name}_copy"
    for command, database in (("backup", bot.database.name), ("restore", copy)):
        async with bot.process(folder, command, "file", mongodb_database=database) as child:
            with _peak_memory(child.pid) as peak:
                took = await timed(child.communicate())
        assert child.returncode == 0, (folder / "log").read_text()
        figures[f"`remembot {command}`"] = f"{took:,.0f} ({peak['MB']:.0f} MB)"
    await bot.database.client.drop_database(copy)
    return figures
