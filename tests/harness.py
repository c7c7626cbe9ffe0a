"""The whole bot, wired as in production, against stand-in servers and a real MongoDB."""

import asyncio
import os
import re
import sys
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot import app
from bot.config.settings import Settings
from bot.queue.jobs import NO_PLATFORM
from bot.resources import Resources, embedder_for
from memory.records import Kind, Memory

ROOT = Path(__file__).parents[1]


async def until(condition, seconds=20, pause=0.01):
    """Wait for `condition()`, which may be a coroutine, to be true, and return it."""
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := await result if asyncio.iscoroutine(result) else result:
                return result
            await asyncio.sleep(pause)


class Running:
    """One copy of the bot in this process."""

    def __init__(self, settings):
        self.settings = Settings(**settings)
        self._stack = AsyncExitStack()

    async def start(self):
        uri = self.settings.mongodb_uri.get_secret_value()
        resources = Resources(self.settings, uri, embedder_for(self.settings))
        self.services = await self._stack.enter_async_context(app.open_services(resources))
        platforms = app.chat_platforms(self.settings)
        self.task = asyncio.create_task(app.serve(self.services, platforms))
        await until(lambda: self.task.done() or self.services.platforms)
        return self

    async def stop(self):
        self.task.cancel()
        try:
            with suppress(asyncio.CancelledError):
                await self.task
        finally:
            await self._stack.aclose()


class Bot:
    def __init__(self, mongodb_uri, database, telegram, model):
        self.database, self.telegram, self.model = database, telegram, model
        self.settings = {
            "telegram_bot_token": telegram.token,
            "telegram_api_url": telegram.url,
            "openai_api_key": model.key,
            "openai_base_url": model.url,
            "chat_model": "big",
            "embedding_model": "embedder",
            "mongodb_uri": mongodb_uri,
            "mongodb_database": database.name,
            "allowed": "*",
            "messages_per_minute": 100_000,
            "tokens_per_day": 10**12,
            "bot_tokens_per_day": 10**12,
        }
        self.copies: list[Running] = []

    @property
    def services(self):
        return self.copies[-1].services

    async def start(self, **settings):
        """Start one more copy. The settings stay for later ones; None unsets one."""
        self.settings = {k: v for k, v in (self.settings | settings).items() if v is not None}
        self.copies.append(await Running(self.settings).start())
        return self

    async def stop(self):
        while self.copies:
            await self.copies.pop().stop()

    async def restart(self, **settings):
        await self.stop()
        await self.start(**settings)

    async def idle(self, seconds=20):
        """Until every update is stored, and every job that is due is done."""
        await self.telegram.confirmed()
        await until(self._has_no_due_job, seconds)

    async def _has_no_due_job(self):
        # A turn may make its learning due, and end, while this query is on its way.
        soon = datetime.now(UTC) + timedelta(seconds=1)
        due = await self.database.jobs.find({"due": {"$lte": soon}}).to_list()
        learning = [job["lane"] for job in due if job["platform"] == NO_PLATFORM]
        for lane in learning if self.copies else ():
            self.services.jobs._announce(lane, NO_PLATFORM)  # Sooner than the next sweep.
        return not due

    async def learn(self):
        """Learn now what would be learnt after some quiet minutes."""
        await self.idle()
        for thread in await self.database.memories.distinct(
            "value.thread", {"value.unlearnt": True}
        ):
            await self.services.jobs.learn_now(thread)
        await self.idle()

    async def embedded(self, seconds=20):
        name = self.settings["embedding_model"]
        others = {"$or": [{"model": {"$lt": name}}, {"model": {"$gt": name}}]}

        async def is_done():
            return await self.database.memories.find_one(others, ["_id"]) is None

        await until(is_done, seconds)

    async def stored(self, kind=None, **fields):
        await self.telegram.confirmed()
        documents = self.database.memories.find(sort=[("value.order", 1), ("value.part", 1)])
        memories = [Memory.from_document(document) async for document in documents]
        fields |= {"kind": kind} if kind else {}
        return [m for m in memories if all(getattr(m, k) == v for k, v in fields.items())]

    async def facts(self, **fields):
        return [fact.text for fact in await self.stored(Kind.FACT, **fields)]

    async def seed(self, owner, texts, kind=Kind.FACT, **fields):
        usual = {"audience": owner, "thread": owner, "at": datetime.now(UTC), "importance": 5}
        memories = [
            Memory(
                owner=owner, key=f"seed:{text}", kind=kind, text=text, order=order, **usual | fields
            )
            for order, text in enumerate(texts, start=1)
        ]
        return await self.services.memories.add(memories)

    async def dump(self):
        """Every collection as text. Checkpoints are MessagePack, in which text stands as it is."""
        found = []
        for name in await self.database.list_collection_names():
            found += [
                repr(_decoded(d)) async for d in self.database[name].find({}, {"vector": False})
            ]
        return "\n".join(found)

    def environment(self, **settings):
        """For the real command, with nothing from the environment that the tests run in."""
        inherited = {k: v for k, v in os.environ.items() if k.lower() not in Settings.model_fields}
        given = {k.upper(): str(v) for k, v in (self.settings | settings).items() if v is not None}
        return inherited | given | {"PYTHONPATH": str(ROOT)}

    @asynccontextmanager
    async def process(self, folder, *arguments, module="bot", **settings):
        """The real command as a process. Its standard error goes to `folder`/log."""
        with (folder / "log").open("ab") as log:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", module, *arguments),
                env=self.environment(**settings),
                cwd=folder,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
            )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def command(self, folder, *arguments, typed="", **settings):
        """Run the real command to its end: its exit status, output and standard error."""
        (folder / "log").unlink(missing_ok=True)
        async with self.process(folder, *arguments, **settings) as process:
            output, _ = await process.communicate(typed.encode())
        return process.returncode, output.decode(), (folder / "log").read_text()


def _decoded(value):
    if isinstance(value, dict):
        return {key: _decoded(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_decoded(each) for each in value]
    return value.decode(errors="ignore") if isinstance(value, bytes) else value


async def press(person, message, button=0):
    """Press a button, and return the bot's answer to it."""
    person.press(message, button)
    return await message.chat.next_message()


async def privately(person, text, chat=None, **options):
    """Say something anywhere, and return the bot's next message in the private chat."""
    person.chat.started = True
    person.say(text, chat, **options)
    return await person.chat.next_message()


async def forget(person, what, chat=None):
    """Ask to forget, confirm, and return the receipt."""
    return (await press(person, await privately(person, f"/forget {what}", chat))).text


def counts(receipt):
    return {name.lower(): int(n) for name, n in re.findall(r"(\w+): (\d+)", receipt)}
