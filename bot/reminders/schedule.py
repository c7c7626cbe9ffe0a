"""When a reminder fires: a wall-clock start, its time zone and an optional RFC 5545 rule."""

import re
from collections.abc import Iterator
from datetime import MAXYEAR, UTC, datetime, timedelta
from itertools import pairwise
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil.parser import isoparse
from dateutil.rrule import rrulestr
from dateutil.tz import datetime_exists
from pydantic import BaseModel, NaiveDatetime, field_validator, model_validator

SHORTEST_INTERVAL = timedelta(minutes=5)
CALENDAR_CYCLE_YEARS = 400  # Dates and weekdays repeat exactly after this long.

_REAL_PERIODS = {"MINUTELY": timedelta(minutes=1), "HOURLY": timedelta(hours=1)}
_WALL_PERIODS = {"DAILY": timedelta(days=1), "WEEKLY": timedelta(weeks=1)}
_PART = re.compile(
    r"FREQ=(MINUTELY|HOURLY|DAILY|WEEKLY|MONTHLY|YEARLY)|(INTERVAL|COUNT)=[1-9]\d{0,3}"
    r"|UNTIL=\d{8}(T\d{6}Z?)?|WKST=\w\w"
    r"|BY(MONTH|WEEKNO|YEARDAY|MONTHDAY|DAY|HOUR|MINUTE|SETPOS)=[-+,\w]+"
)


class Schedule(BaseModel, frozen=True):
    """Hourly and minutely rules count real time; all others follow the wall clock.

    One departure from RFC 5545, which skips them: in a month too short for the day, a monthly
    or yearly reminder fires on the last day.
    """

    start: NaiveDatetime
    zone: str
    rule: str | None = None

    def next_after(self, moment: datetime) -> datetime | None:
        """The first firing later than `moment`, in UTC, or None if there is no other."""
        moment = moment.astimezone(UTC)  # Python compares times in one zone by their wall clock.
        if self.rule is None:
            firings = iter([self._instant(self.start)])
        elif self._parts["FREQ"] in _REAL_PERIODS:
            firings = self._real_time_firings(moment)
        else:
            firings = map(self._instant, self._wall_times(moment))
        firing = next((firing for firing in firings if firing > moment), None)
        return firing if firing and firing <= self._end else None

    @field_validator("zone")
    @classmethod
    def _check_zone(cls, zone: str) -> str:
        try:
            return ZoneInfo(zone).key
        except (ZoneInfoNotFoundError, OSError) as error:
            raise ValueError("unknown time zone") from error

    @model_validator(mode="after")
    def _check_rule(self) -> Self:
        if self.rule is None:
            return self
        if not all(map(_PART.fullmatch, self.rule.split(";"))) or "FREQ" not in self._parts:
            raise ValueError("not a supported RRULE")
        if self._parts["FREQ"] in _REAL_PERIODS and self._filters:
            raise ValueError("an hourly or minutely rule cannot have BY parts; use FREQ=DAILY")
        rrulestr(self.rule, dtstart=self.start, ignoretz=True)
        if self._shortest_gap() < SHORTEST_INTERVAL:
            raise ValueError("repeats too often")
        return self

    @property
    def _parts(self) -> dict[str, str]:
        return dict(re.findall(r"(\w+)=([^;]+)", self.rule or ""))

    @property
    def _filters(self) -> set[str]:
        return {name for name in self._parts if name.startswith("BY")}

    @property
    def _interval(self) -> int:
        return int(self._parts.get("INTERVAL", 1))

    @property
    def _end(self) -> datetime:
        until = self._parts.get("UNTIL")
        if until is None:
            return datetime.max.replace(tzinfo=UTC)
        end = isoparse(until if "T" in until else f"{until}T235959")
        return end if end.tzinfo else self._instant(end)

    def _shortest_gap(self) -> timedelta:
        if period := _REAL_PERIODS.get(self._parts["FREQ"]):
            return period * self._interval
        times = sorted(
            {
                timedelta(hours=int(hour), minutes=int(minute))
                for hour in self._parts.get("BYHOUR", "0").split(",")
                for minute in self._parts.get("BYMINUTE", "0").split(",")
            }
        )
        return min(b - a for a, b in pairwise([*times, times[0] + timedelta(days=1)]))

    def _instant(self, wall_time: datetime) -> datetime:
        """A skipped time becomes the end of its gap, and a repeated one its first pass."""
        local = wall_time.replace(tzinfo=ZoneInfo(self.zone), fold=0)
        while not datetime_exists(local):
            local = local.replace(second=0) + timedelta(minutes=1)
        return local.astimezone(UTC)

    def _real_time_firings(self, moment: datetime) -> Iterator[datetime]:
        first, step = self._instant(self.start), self._shortest_gap()
        done = max(0, (moment - first) // step + 1)
        if "COUNT" not in self._parts or done < int(self._parts["COUNT"]):
            yield first + done * step

    def _wall_times(self, moment: datetime) -> Iterator[datetime]:
        """The rule's times, from some point no later than `moment`."""
        parts = self._parts | self._short_month_parts()
        parts.pop("UNTIL", None)
        start = self.start
        if (period := _WALL_PERIODS.get(parts["FREQ"])) and "COUNT" not in parts:
            step = period * self._interval
            elapsed = moment - self._instant(start)
            start += max(0, elapsed // step - 2) * step  # The margin covers changes of offset.
        # dateutil gives up on a rule that never matches only in the year 9999, which takes
        # seconds to reach. So the rule runs in the last calendar cycle that has room for it.
        room = max(0, MAXYEAR - 50 - max(start.year, moment.year))
        shift = room - room % CALENDAR_CYCLE_YEARS
        rule = ";".join(map("=".join, parts.items()))
        for time in rrulestr(rule, dtstart=start.replace(year=start.year + shift)):
            yield time.replace(year=time.year - shift)

    def _short_month_parts(self) -> dict[str, str]:
        """Whichever comes first: the day asked for, or the month's last."""
        day = self._parts.get("BYMONTHDAY", str(self.start.day))
        if day not in {"29", "30", "31"}:
            return {}
        earlier = {"BYMONTHDAY": f"{day},-1", "BYSETPOS": "1"}
        if self._parts["FREQ"] == "MONTHLY" and self._filters <= {"BYMONTHDAY"}:
            return earlier
        if self._parts["FREQ"] == "YEARLY" and not self._filters:
            return earlier | {"BYMONTH": str(self.start.month)}
        return {}
