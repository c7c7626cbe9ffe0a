"""One way to drive each interface. Every action returns once its whole answer has been shown."""

import asyncio
import os
import sys
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.speed.probe import beat
from tests.fakes.discord import TOKEN, fake_discord

PATIENCE = 600
BEATS = "beats"


@asynccontextmanager
async def _probed(bot, folder, *arguments):
    """The real command as a process, with the probe writing to `folder`."""
    async with bot.process(folder, BEATS, *arguments, module="benchmarks.speed.probe") as child:
        try:
            yield child
        except Exception:
            print((folder / "log").read_text()[-3000:], file=sys.stderr)
            raise


class Telegram:
    def __init__(self, bot, folder):
        self.bot, self.folder, self.person = bot, folder, bot.telegram.person()
        self.user = self.thread = self.person.key

    @asynccontextmanager
    async def started(self):
        """Like the others, it yields the id of the bot's process."""
        telegram = self.bot.telegram
        async with _probed(self.bot, self.folder) as child:
            await telegram.until(lambda: telegram.calls_to("getUpdates"), PATIENCE)
            yield child.pid

    async def _until(self, expected):
        while expected not in (answer := await self.person.chat.next_message(PATIENCE)).text:
            assert len(answer.text) > 1000, answer.text  # Only a long answer has more to come.
        self._last = answer

    async def say(self, text, expected, file=None):
        self.person.send_document(*file, text) if file else self.person.say(text)
        await self._until(expected)

    async def command(self, name, expected, file=None, **option):
        await self.say(" ".join([f"/{name}", *option.values()]), expected, file)

    async def confirm(self, expected):
        self.person.press(self._last)
        await self._until(expected)

    def file(self):
        return self._last.file_name, self._last.file

    def shown(self):
        return self.person.chat.preview or ""


class Discord:
    """In this process, since simcord has no server of its own."""

    def __init__(self, bot, folder, world):
        self.bot, self.folder, self.world = bot, folder, world
        self.person = world.create_user("ana")
        self.user, self.thread = f"discord:{self.person.id}", f"discord:{self.person.dm_channel.id}"

    @asynccontextmanager
    async def started(self):
        await self.bot.start(discord_bot_token=TOKEN)
        await self.world.connected()
        beating = asyncio.create_task(beat(self.folder / BEATS))
        try:
            yield os.getpid()
        finally:
            beating.cancel()
            await self.bot.stop()

    def _latest(self):
        return self.world.said(self.person.dm_channel, self.person)[-1]

    async def _until(self, expected):
        await self.world.until(lambda: expected in self._latest().content, PATIENCE)

    async def say(self, text, expected, file=None):
        await self.command("chat", expected, file, message=text)

    async def command(self, name, expected, file=None, **option):
        await self.person.slash(name, **option | ({"file": file} if file else {}))
        await self._until(expected)

    async def confirm(self, expected):
        first = self._latest().components[0].children[0]
        await self.person.click(self._latest(), custom_id=first.custom_id)
        await self._until(expected)

    def file(self):
        attachment = self._latest().attachments[0]
        return attachment.filename, self.world.backend.cdn.get(attachment.url)

    def shown(self):
        return self._latest().content


class Terminal:
    """With piped lines, so there are no drafts."""

    user = thread = "terminal:local"
    shown = None

    def __init__(self, bot, folder):
        self.bot, self.folder = bot, folder

    @asynccontextmanager
    async def started(self):
        async with _probed(self.bot, self.folder, "chat") as self._child:
            await self.command("start", "/help")
            yield self._child.pid

    async def _type(self, line, expected):
        self._child.stdin.write(f"{line}\n".encode())
        await self._child.stdout.readuntil(expected.encode())

    def _saved(self, file):
        (self.folder / file[0]).write_bytes(file[1])
        return file[0]

    async def say(self, text, expected, file=None):
        await self._type(f"/chat {self._saved(file)} {text}" if file else text, expected)

    async def command(self, name, expected, file=None, **option):
        argument = [self._saved(file)] if file else option.values()
        await self._type(" ".join([f"/{name}", *argument]), expected)
        endings = {"export": b"Saved as", "memories": b"to choose.", "forget": b"to choose."}
        if name in endings:
            await self._child.stdout.readuntil(endings[name])

    async def confirm(self, expected):
        await self._type("1", expected)

    def file(self):
        (path,) = self.folder.glob("remembot-export*")
        return path.name, path.read_bytes()


@asynccontextmanager
async def interface(name, bot):
    with fake_discord() as world, tempfile.TemporaryDirectory() as folder:
        if name == "Discord":
            yield Discord(bot, Path(folder), world)
        else:
            yield (Telegram if name == "Telegram" else Terminal)(bot, Path(folder))
