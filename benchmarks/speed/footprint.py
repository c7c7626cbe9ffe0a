"""Memory, start-up and idling, with 10,000 people stored."""

import asyncio
import subprocess
import sys
import tempfile
import time
from statistics import median

from benchmarks.speed.history import write_history
from benchmarks.speed.stage import megabytes, processor_seconds, running, stage, turn
from benchmarks.tables import heading, row
from memory.embedding.local import LocalEmbedder

PEOPLE, ACTIVE, IDLE_SECONDS = 10_000, 2000, 15


async def footprint(uri, seed):
    heading(
        f"{PEOPLE:,} people stored with 12 messages each, of whom {ACTIVE:,} then write",
        ["embedder", "ready, s", "MB", "idle, % of a core"],
    )
    for name, model, dimensions in (("hosted", "embedder", 1536), ("local", None, 384)):
        async with stage(uri, seed) as bot:
            bot.model.embedder.dimensions = dimensions
            people = [bot.telegram.person() for _ in range(PEOPLE)]
            await write_history(
                bot, [p.key for p in people], 12, embedder_name=model or LocalEmbedder.name
            )
            async with running(bot, embedding_model=model) as process:
                for start in range(0, ACTIVE, 50):
                    await asyncio.gather(
                        *(turn(bot, person) for person in people[start : start + 50])
                    )
                await bot.database.jobs.delete_many({"task.type": "learn"})
                await _embedded(bot)
                before = processor_seconds(process)
                await asyncio.sleep(IDLE_SECONDS)
                idle = (processor_seconds(process) - before) / IDLE_SECONDS * 100
                row(name, [process.ready_seconds, megabytes(process), idle])

    heading("Start-up, median of 5, in seconds", ["command", "time"])
    row("`remembot --help`", [f"{median(_help_seconds() for _ in range(5)):.2f}"])
    row(
        "ready, with the embedded MongoDB and the local embedder",
        [f"{await _warm_start(uri, seed):.2f}"],
    )


async def _embedded(bot):
    while await bot.database.memories.find_one({"model": ""}):
        await asyncio.sleep(0.5)


def _help_seconds():
    started = time.perf_counter()
    subprocess.run([sys.executable, "-m", "bot", "--help"], check=True, capture_output=True)
    return time.perf_counter() - started


async def _warm_start(uri, seed):
    times = []
    with tempfile.TemporaryDirectory() as folder:
        async with stage(uri, seed) as bot:
            for _ in range(6):
                async with running(
                    bot, mongodb_uri=None, data_dir=folder, embedding_model=None
                ) as process:
                    times.append(process.ready_seconds)
    return median(times[1:])
