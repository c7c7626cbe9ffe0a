import itertools
from datetime import UTC, datetime, timedelta

import pytest

from memory.audience import Scope
from memory.memories import Memories
from memory.recall.question import Question
from memory.recall.search import Recall
from memory.records import Kind, Memory
from memory.store import MongoStore
from tests.fakes.embedder import FakeEmbedder


class World:
    """Stores memories and asks for them, as Ann in her private chat unless told otherwise."""

    now = datetime(2026, 6, 17, 12, tzinfo=UTC)

    def __init__(self, memories):
        self.memories = memories
        self.embedder = memories.store.embedder
        self.recall = Recall(memories)
        self._orders = itertools.count(1)

    def memory(self, text, kind=Kind.MESSAGE, owner="ann", audience=None, days_ago=1, **fields):
        """Each is in a thread of its own unless given one, so that it has no neighbours."""
        order = next(self._orders)
        defaults = {"thread": f"thread {order}", "at": self.now - timedelta(days=days_ago)}
        place = {"owner": owner, "audience": audience or owner, "key": str(order), "order": order}
        return Memory(kind=kind, text=text, **place, **defaults | fields)

    async def add(self, *texts, embedded=True, **fields):
        memories = [self.memory(text, **fields) for text in texts]
        vectors = {m.id: self.embedder.vector(m.text) for m in memories if embedded}
        return await self.memories.add(memories, vectors)

    async def add_chatter(self, count=30, **fields):
        return await self.add(*(f"errand{n} chore{n % 7} done" for n in range(count)), **fields)

    async def view(self, scope=None):
        return await self.recall.view(scope or Scope.private("ann"))

    async def ask(self, text, scope=None, *, embedded=True, exclude=(), characters=2000, **fields):
        vector = self.embedder.vector(text) if embedded and text else None
        question = Question(text, vector, **{"askers": ("ann",), "now": self.now} | fields)
        view = await self.view(scope)
        found = await view.search(question, exclude=exclude, characters=characters)
        return [memory.text for memory in found]


@pytest.fixture
async def world(database):
    return World(Memories(MongoStore(database, FakeEmbedder())))
