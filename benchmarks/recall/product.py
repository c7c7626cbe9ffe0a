"""The product's own path: MongoDB, `Memories`, `Embeddings` and `Recall`, in a room."""

import uuid
from contextlib import asynccontextmanager
from datetime import timedelta

from memory.audience import Scope
from memory.database import connect
from memory.embedding.service import Embeddings
from memory.memories import Memories
from memory.recall.question import Question
from memory.recall.search import Recall
from memory.records import Kind, Memory
from memory.store import MongoStore

ROOM = "room"
WRITE_BATCH = 1000


class Room:
    def __init__(self, store):
        self._memories = Memories(store)
        self._embeddings = Embeddings(store)
        self._recall = Recall(self._memories)
        self._now = None

    async def hear(self, turns):
        await self._memories.create_indexes()
        messages = [_message(number, turn) for number, turn in enumerate(turns)]
        for start in range(0, len(messages), WRITE_BATCH):
            await self._memories.add(messages[start : start + WRITE_BATCH])
        while await self._embeddings.fill():
            pass
        self._now = turns[-1].at + timedelta(days=1)

    async def add(self, number, turn):
        await self._memories.add([_message(number, turn)])

    async def ranking(self, query, characters):
        """The numbers of the turns that it recalls, best first."""
        vector = await self._embeddings.promptly(query.text)
        view = await self._recall.view(Scope.room(ROOM))
        question = Question(query.text, vector, (query.asker,), self._now)
        return [memory.order for memory in await view.search(question, characters=characters)]


@asynccontextmanager
async def room_with(turns, uri, embedder):
    database = connect(uri, f"bench_{uuid.uuid4().hex}")
    try:
        room = Room(MongoStore(database, embedder))
        await room.hear(turns)
        yield room
    finally:
        await database.client.drop_database(database.name)
        await database.client.close()


async def rankings(conversation, characters, uri, embedder):
    async with room_with(conversation.turns, uri, embedder) as room:
        return [await room.ranking(query, characters) for query in conversation.queries]


def _message(number, turn):
    return Memory(
        owner=turn.speaker,
        audience=ROOM,
        key=str(number),
        kind=Kind.MESSAGE,
        text=turn.text,
        speaker=turn.speaker,
        thread=ROOM,
        at=turn.at,
        order=number,
    )
