"""One run: a storm of kills, and then a calm in which a leak has time to show."""

import asyncio
import math
import time
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from random import Random

from benchmarks.faults.crowd import Crowd, TimedTelegram, script
from benchmarks.faults.databases import DEPLOYMENTS
from benchmarks.faults.processes import Supervised
from benchmarks.faults.verdict import judge_chats, judge_store
from memory.database import connect, through_outages
from memory.records import Kind
from tests.fakes.model import FakeModel
from tests.harness import Bot, until

STORM_SHARE = 0.6
IN_FLIGHT_SECONDS = 2
"""A message written longer than this before a kill should have been recorded as sent."""
PATIENCE_SECONDS = 120
GROWTH_MEGABYTES = 3
GROWTH_MEGABYTES_PER_MESSAGE = 0.004
"""A process may grow by these two together, as its caches fill."""


@dataclass
class Report:
    figures: dict = field(default_factory=dict)
    violations: dict = field(default_factory=dict)
    """Each must be 0."""


async def run(options, folder):
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        deployment = await enter(DEPLOYMENTS[options.database](folder).running())
        database = connect(deployment.uri, "faults")
        await enter(database.client)
        await deployment.prepare(database)
        telegram, model = await enter(TimedTelegram()), await enter(FakeModel())
        script(model, options.errors, Random(f"model {options.seed}"))
        bot = Bot(deployment.uri, database, telegram, model)
        processes = [
            await enter(Supervised(bot, folder / f"process-{n}").running())
            for n in range(options.processes)
        ]
        return await Trial(options, deployment, bot, processes).run()


class Trial:
    def __init__(self, options, deployment, bot, processes):
        self._options, self._deployment, self._processes = options, deployment, processes
        self._telegram, self._model, self._database = bot.telegram, bot.model, bot.database
        self._crowd = Crowd(bot.telegram, options.people, Random(f"crowd {options.seed}"))
        self._chance = Random(f"faults {options.seed}")
        self._in_flight = set()
        self._outages = []
        """When each began, and when the bot should have caught up with its end."""

    async def run(self):
        options, started = self._options, time.monotonic()
        storm = int(options.messages * STORM_SHARE)
        warm = (storm + options.messages) // 2
        await self._all_ready()
        await self._storm(storm)
        await self._all_ready()
        await self._talk_until(warm)
        before = await self._sizes_at_rest()
        await self._talk_until(options.messages)
        after = await self._sizes_at_rest()
        allowed = GROWTH_MEGABYTES + GROWTH_MEGABYTES_PER_MESSAGE * (options.messages - warm)
        sizes = list(zip(before, after, strict=True))
        report = await self._judge()
        report.violations["processes that grew"] = sum(new - old > allowed for old, new in sizes)
        report.figures |= {
            f"MB before and after the last {options.messages - warm} messages": ", ".join(
                f"{old:.0f} to {new:.0f}" for old, new in sizes
            ),
            "MB of growth allowed": round(allowed),
            "seconds": round(time.monotonic() - started),
        }
        return report

    async def _all_ready(self):
        await until(lambda: all(p.is_ready for p in self._processes), PATIENCE_SECONDS)

    async def _talk_until(self, count):
        while len(self._crowd.sent) < count:
            self._crowd.speak()
            await asyncio.sleep(1 / self._options.rate)

    async def _storm(self, messages):
        faults = ["kill"] * self._options.kills + ["crash"] * self._options.restarts
        self._chance.shuffle(faults)
        crash = None
        for done, fault in enumerate(faults, start=1):
            await self._talk_until(messages * done // (len(faults) + 1))
            await self._next_model_call()
            if fault == "kill":
                await self._kill()
            else:
                crash = asyncio.create_task(self._crash_database(after=crash))
        await self._talk_until(messages)
        if crash:
            await crash

    async def _next_model_call(self):
        """A fault that strikes an idle bot proves nothing."""
        calls = len(self._model.requests)
        self._crowd.speak()
        with suppress(TimeoutError):
            await until(lambda: len(self._model.requests) > calls, PATIENCE_SECONDS)
        await asyncio.sleep(self._chance.uniform(0, 0.3))

    async def _kill(self):
        ready = await until(lambda: [p for p in self._processes if p.is_ready], PATIENCE_SECONDS)
        await ready[int(self._chance.random() * len(ready))].kill()
        await asyncio.sleep(0.05)  # For what it had already put on the wire.
        now = time.monotonic()
        # Nothing can be recorded while the database is away.
        since = min([now, *(start for start, end in self._outages if now < end)])
        for chat in self._telegram.chats.values():
            for last in chat.bot_messages[-1:]:
                if self._telegram.written_at[chat.id, last.id] > since - IN_FLIGHT_SECONDS:
                    self._in_flight.add(last)

    async def _crash_database(self, after):
        if after:
            await after
        self._outages.append(outage := [time.monotonic(), math.inf])
        await self._deployment.crash(self._options.downtime)
        await through_outages(self._database.jobs.find_one)()
        outage[1] = time.monotonic() + IN_FLIGHT_SECONDS

    @through_outages
    async def _backlog(self):
        unconfirmed = len(self._telegram.updates)
        return unconfirmed + await self._database.jobs.count_documents({"platform": "telegram"})

    async def _sizes_at_rest(self):
        """Waits while the backlog shrinks. What is stuck at the end counts as lost."""
        least, shrank_at = math.inf, time.monotonic()
        while least and time.monotonic() - shrank_at < PATIENCE_SECONDS:
            await asyncio.sleep(0.2)
            if (backlog := await self._backlog()) < least:
                least, shrank_at = backlog, time.monotonic()
        return [process.megabytes for process in self._processes]

    async def _judge(self):
        delivery = judge_chats(self._crowd.sent, self._in_flight)
        twice, missing = await judge_store(self._database, delivery.answered)
        figures = {
            "messages": len(self._crowd.sent),
            "answered": len(delivery.answered),
            "replies": delivery.replies,
            "still queued": await self._backlog(),
            "apologised for": delivery.apologised,
            "repeated replies": delivery.repeated,
            "model calls": len(self._model.requests),
            "facts learnt": await self._database.memories.count_documents(
                {"value.kind": Kind.FACT}
            ),
            "process starts": sum(process.starts for process in self._processes),
        }
        violations = {
            "lost": delivery.lost,
            "out of order": delivery.out_of_order,
            "stored twice": twice,
            "answered but not stored": missing,
            "repeats not in flight at a kill": delivery.unexcused,
            "processes that crashed": sum(process.crashes for process in self._processes),
        }
        return Report(figures | await self._deployment.figures(self._database), violations)
