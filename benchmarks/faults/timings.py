"""How long recovery takes, in real time: `python -m benchmarks.faults.timings`."""

import asyncio
import time
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults.databases import Standalone
from memory.database import connect
from tests.fakes.model import FakeModel, Respond
from tests.fakes.telegram import FakeTelegram
from tests.harness import Bot, until

PEOPLE = 10
PATIENCE_SECONDS = 120


class Scene:
    """Ten people wait for a model that answers only once `answering` is set."""

    async def open(self, stack):
        self._enter = enter = stack.enter_async_context
        self._folder = Path(stack.enter_context(TemporaryDirectory(prefix="remembot-faults-")))
        deployment = await enter(Standalone(self._folder).running())
        (self.mongod,), database = deployment.servers, connect(deployment.uri, "timings")
        await enter(database.client)
        self.telegram, model = await enter(FakeTelegram()), await enter(FakeModel())
        self._bot = Bot(deployment.uri, database, self.telegram, model)
        self.answering = asyncio.Event()
        model.scripts["answer"] = lambda _: Respond([self.answering, "Noted."])
        self.people = [self.telegram.person() for _ in range(PEOPLE)]
        self.process = await self.start_process()
        self.all_speak()
        await until(lambda: len(model.asked()) == PEOPLE, PATIENCE_SECONDS)
        return self

    async def start_process(self):
        return await self._enter(self._bot.process(self._folder))

    async def start_standby(self):
        await self.start_process()
        log = self._folder / "log"
        await until(lambda: log.read_text().count('"Ready"') == 2, PATIENCE_SECONDS)

    def all_speak(self):
        for person in self.people:
            person.say("hello")

    async def all_answered(self):
        self.answering.set()
        await until(lambda: all(p.chat.bot_texts for p in self.people), PATIENCE_SECONDS)

    async def all_done(self):
        await self.telegram.confirmed(PATIENCE_SECONDS)
        await self._bot.idle()
        await self.all_answered()


async def seconds_for(*steps):
    started = time.monotonic()
    await asyncio.gather(*steps)
    return time.monotonic() - started


async def restart_after_sigkill(scene):
    scene.process.kill()
    await scene.process.wait()
    return await seconds_for(scene.start_process(), scene.all_answered())


async def takeover_after_sigkill(scene):
    await scene.start_standby()
    scene.process.kill()
    await scene.process.wait()
    newcomer = scene.telegram.person()
    newcomer.say("hello")
    return await seconds_for(scene.all_answered(), newcomer.chat.next_message(PATIENCE_SECONDS))


async def sigterm(scene):
    scene.process.terminate()
    return await seconds_for(scene.all_answered(), scene.process.wait())


async def sigterm_with_a_stuck_model(scene):
    scene.process.terminate()
    return await seconds_for(scene.process.wait())


async def sigterm_with_mongodb_down(scene):
    await scene.mongod.kill()
    return await sigterm_with_a_stuck_model(scene)


async def catching_up_after_a_minute_without_mongodb(scene):
    await scene.start_standby()
    await scene.mongod.kill()
    scene.answering.set()
    scene.all_speak()
    await asyncio.sleep(60)
    if len(scene.telegram.updates) != PEOPLE:
        raise SystemExit("An update was confirmed that cannot have been stored.")
    await scene.mongod.start()
    return await seconds_for(scene.all_done())


async def main():
    for measure in (
        restart_after_sigkill,
        takeover_after_sigkill,
        sigterm,
        sigterm_with_a_stuck_model,
        sigterm_with_mongodb_down,
        catching_up_after_a_minute_without_mongodb,
    ):
        async with AsyncExitStack() as stack:
            seconds = await measure(await Scene().open(stack))
        print(f"{measure.__name__.replace('_', ' ')}: {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
