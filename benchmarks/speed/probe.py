"""Watches a bot's event loop from inside, since the terminal chat has no port to ask.

`python -m benchmarks.speed.probe FILE [COMMAND]` is `remembot [COMMAND]` with the probe in it.
"""

import asyncio
import sys
import time
from pathlib import Path

from bot import app, cli

BEAT_SECONDS = 0.002
"""A stall that begins during a sleep is understated by up to this much."""


async def beat(path):
    """Append a line for each sleep: how many milliseconds late it ended."""
    with path.open("a", buffering=1) as file:
        while True:
            due = time.perf_counter() + BEAT_SECONDS
            await asyncio.sleep(BEAT_SECONDS)
            file.write(f"{max(0, time.perf_counter() - due) * 1000:.1f}\n")


def main():
    path, serve = Path(sys.argv.pop(1)), app.serve

    async def probed(*arguments):
        beating = asyncio.create_task(beat(path))
        try:
            await serve(*arguments)
        finally:
            beating.cancel()

    app.serve = probed
    cli.main()


if __name__ == "__main__":
    main()
