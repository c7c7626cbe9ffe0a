"""Pacing logins across restarts: Discord resets the token of a bot that logs in too often."""

import asyncio
import logging
from datetime import UTC, datetime, timedelta

from memory.database import Database

# Slow enough for a crash loop to stay under Discord's 1,000 a day, at 820.
_BURST = 100
_REFILL = timedelta(minutes=2)

log = logging.getLogger(__name__)


async def reserve_login(database: Database, platform: str) -> None:
    logins, entry, now = database["leases"], {"_id": f"logins:{platform}"}, datetime.now(UTC)
    repaid_at = max((await logins.find_one(entry) or {}).get("repaid_at", now), now)
    wait = (repaid_at - now - _BURST * _REFILL).total_seconds()
    if wait > 0:
        log.warning("Too many logins; waiting", extra={"platform": platform, "seconds": wait})
        await asyncio.sleep(wait)
    await logins.update_one(entry, {"$set": {"repaid_at": repaid_at + _REFILL}}, upsert=True)
