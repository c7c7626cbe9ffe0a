"""Real `remembot` processes, started again whenever they end, as a supervisor would."""

import asyncio
import signal
from contextlib import asynccontextmanager

import psutil


class Supervised:
    def __init__(self, bot, folder):
        self._bot, self._folder = bot, folder
        folder.mkdir()
        self._log = folder / "log"
        self._log.touch()
        self._earlier_log = 0
        self._process = None
        self.starts = 0
        self.crashes = 0
        """Exits that nobody asked for. One at the start, for want of a database, is not one."""

    @asynccontextmanager
    async def running(self):
        supervisor = asyncio.create_task(self._supervise())
        try:
            yield self
        finally:
            supervisor.cancel()
            await asyncio.wait([supervisor])

    async def _supervise(self):
        while True:
            self._earlier_log = self._log.stat().st_size
            async with self._bot.process(self._folder) as self._process:
                self.starts += 1
                status = await self._process.wait()
            self.crashes += status != -signal.SIGKILL and self._has_logged_in()

    def _has_logged_in(self):
        with self._log.open("rb") as log:
            log.seek(self._earlier_log)
            return b'"Ready"' in log.read()

    @property
    def is_ready(self):
        return self._process and self._process.returncode is None and self._has_logged_in()

    @property
    def megabytes(self):
        return psutil.Process(self._process.pid).memory_info().rss / 2**20

    async def kill(self):
        process = self._process
        process.kill()
        await process.wait()
