"""MESSAGES_PER_MINUTE. It goes by when things were sent, so a backlog is not taken for a flood."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum, auto

from cachetools import TTLCache

_MINUTE = timedelta(minutes=1)


class Pace(Enum):
    FINE = auto()
    JUST_TOO_FAST = auto()
    STILL_TOO_FAST = auto()


@dataclass
class _Recent:
    admitted: dict[str, datetime] = field(default_factory=dict)
    warned_at: datetime | None = None


class Floodgate:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._senders: TTLCache[str, _Recent] = TTLCache(maxsize=100_000, ttl=120)

    def pace(self, sender: str, event: str, sent_at: datetime) -> Pace:
        recent = self._senders[sender] = self._senders.get(sender) or _Recent()
        admitted = recent.admitted
        while admitted and admitted[oldest := next(iter(admitted))] <= sent_at - _MINUTE:
            del admitted[oldest]
        if event in admitted or len(admitted) < self._per_minute:
            admitted[event] = sent_at
            return Pace.FINE
        if recent.warned_at and recent.warned_at > sent_at - _MINUTE:
            return Pace.STILL_TOO_FAST
        recent.warned_at = sent_at
        return Pace.JUST_TOO_FAST
