"""A long past, written straight into the Store in the shape that real turns leave."""

import random
import time
from datetime import UTC, datetime, timedelta

from memory.memories import Memories
from memory.records import Kind, Memory
from memory.store import MongoStore

NEEDLE = "my locker code is Quennelly"


async def write_history(bot, users, messages, *, thread=None, embedder_name="embedder"):
    """For each user: half messages and half replies, with a digest and a fact to each dozen."""
    embedder = bot.model.embedder
    embedder.name = embedder_name
    memories = Memories(MongoStore(bot.database, embedder))
    await memories.create_indexes()
    page = []
    for user in users:
        for memory in _past(bot.prose, user, thread or user, messages):
            page.append(memory)
            if len(page) == 2000:
                await _add(memories, embedder, page)
    await _add(memories, embedder, page)


async def _add(memories, embedder, page):
    await memories.add(page, {memory.id: embedder.vector(memory.text) for memory in page})
    page.clear()


def _past(prose, user, thread, messages):
    chance, ids = random.Random(user), []
    now, first_order = datetime.now(UTC), time.time_ns() - 10**12

    def memory(kind, number, text, **fields):
        at = now - timedelta(minutes=5 * (messages - number))
        place = {"owner": user, "audience": user, "thread": thread, "at": at}
        return Memory(
            kind=kind,
            key=f"{kind}:{number}",
            text=text,
            order=first_order + number,
            **place | fields,
        )

    for number in range(messages):
        named = {"message": f"{user}:past:{number}"}
        if number % 2:
            links = {"cites": ids[-1:], "saw": ids[-21:-1], "recalled": chance.choices(ids, k=12)}
            episode = memory(Kind.REPLY, number, prose(), **named, **links)
        else:
            text = NEEDLE if number == messages // 4 * 2 else prose()
            episode = memory(Kind.MESSAGE, number, text, speaker="Ana", **named)
        ids.append(episode.id)
        yield episode
        if episode.text == NEEDLE or number % 12 == 0:
            yield memory(Kind.FACT, number, episode.text[:60], cites=ids[-1:], importance=5)
        if number % 12 == 11:
            yield memory(Kind.DIGEST, number - 11, prose(), cites=ids[-12:])
