"""Counting tokens by day (UTC), in the database so that the budgets hold across processes."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from pymongo import UpdateOne

from bot.config.settings import Settings
from bot.models.failures import OverBudgetError
from bot.monitoring.metrics import TOKENS
from memory.batching import Batcher, Reader
from memory.database import Database, Document, through_outages

HISTORY = timedelta(days=90)
WHOLE_BOT = "*"
_SHARE_OF_NON_OWNERS = 0.9
_FLUSH_SECONDS = 0.05


@dataclass(frozen=True)
class Payer:
    """Whom a call is made for."""

    id: str
    owner: bool = False


@dataclass(frozen=True)
class Spend:
    payer: str
    model: str
    purpose: str
    input: int
    output: int


def today() -> date:
    return datetime.now(UTC).date()


class Usage:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._days = database["usage"]
        self._read = Reader(self._days)
        self._settings = settings
        self._noted: list[Spend] = []
        self._flushes = Batcher(self._write_noted)

    async def create_indexes(self) -> None:
        await self._days.create_index("expires", expireAfterSeconds=0)
        await self._days.create_index("model", sparse=True)

    async def spent_today(self, payer: str) -> tuple[int, int]:
        """By this payer, and by the whole bot."""
        keys = [f"{today()} {payer}", f"{today()} {WHOLE_BOT}"]
        spent = {day["_id"]: day["tokens"] for day in await self._read.many(keys)}
        return spent.get(keys[0], 0), spent.get(keys[1], 0)

    async def check(self, payer: Payer) -> None:
        own, everyone = await self.spent_today(payer.id)
        if not payer.owner and own >= self._settings.tokens_per_day:
            raise OverBudgetError("limits.own_budget")
        share = 1 if payer.owner else _SHARE_OF_NON_OWNERS
        if everyone >= self._settings.bot_tokens_per_day * share:
            raise OverBudgetError("limits.bot_budget")

    async def by_model(self, days: int) -> list[Document]:
        """Rows of `day`, `model`, `purpose`, `input` and `output`, for the latest days."""
        since = str(today() - timedelta(days=days - 1))
        return await self._days.find({"model": {"$exists": True}, "day": {"$gte": since}}).to_list()

    def cost(self, model: str, tokens_in: int, tokens_out: int) -> float | None:
        prices = self._settings.model_prices.get(model)
        return (tokens_in * prices[0] + tokens_out * prices[1]) / 1e6 if prices else None

    def note(self, spend: Spend) -> None:
        """It counts from the next `flush`, which comes by itself in a moment."""
        self._noted.append(spend)
        asyncio.get_running_loop().call_later(_FLUSH_SECONDS, self._flushes, None)

    async def flush(self) -> None:
        await self._flushes(None)

    async def _write_noted(self, flushes: list[None]) -> list[None]:
        spends, self._noted = self._noted, []
        if spends:
            await self._write(spends)
        return flushes

    async def _write(self, spends: list[Spend]) -> None:
        day = str(today())
        totals: dict[str, Counter[str]] = {}
        labels: dict[str, Document] = {}
        for spend in spends:
            for payer in (spend.payer, WHOLE_BOT):
                totals.setdefault(payer, Counter()).update(tokens=spend.input + spend.output)
            row = f"{spend.purpose} {spend.model}"
            totals.setdefault(row, Counter()).update(input=spend.input, output=spend.output)
            labels[row] = {"day": day, "model": spend.model, "purpose": spend.purpose}
            TOKENS.labels(spend.model, spend.purpose, "input").inc(spend.input)
            TOKENS.labels(spend.model, spend.purpose, "output").inc(spend.output)
        expiry = {"expires": datetime.now(UTC) + HISTORY}
        writes = [
            UpdateOne(
                {"_id": f"{day} {key}"},
                {"$inc": counts, "$setOnInsert": expiry | labels.get(key, {})},
                upsert=True,
            )
            for key, counts in totals.items()
        ]
        await through_outages(self._days.bulk_write)(writes)
