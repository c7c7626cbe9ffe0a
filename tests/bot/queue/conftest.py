from datetime import UTC, datetime

import pytest

from bot.queue import contact, worker


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    """Copies in this process look for work often, and take a lease as soon as it has run out."""
    monkeypatch.setattr(worker, "SWEEP_SECONDS", 0.05)
    monkeypatch.setattr(contact, "SETTLE_SECONDS", 0)


@pytest.fixture
def expire_leases(database):
    """As if their time had passed."""

    async def expire():
        now = datetime.now(UTC)
        await database.jobs.update_many({"claim": {"$exists": True}}, {"$set": {"held_until": now}})
        await database.leases.update_many({}, {"$set": {"until": now}})

    return expire
