from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr

from bot.reminders.schedule import Schedule

NEW_YORK = "America/New_York"


def firings(start, rule, count, after=datetime(2027, 1, 1, tzinfo=UTC)):
    schedule = Schedule(start=start, zone=NEW_YORK, rule=rule)
    found = []
    while len(found) < count and (after := schedule.next_after(after)):
        after = after.astimezone(ZoneInfo(NEW_YORK))
        found.append(f"{after:%m-%d %H:%M %Z}")
    return ", ".join(found)


@pytest.mark.parametrize(
    ("start", "rule", "expected"),
    [
        ("2027-03-13T09:00", "FREQ=DAILY", "03-13 09:00 EST, 03-14 09:00 EDT, 03-15 09:00 EDT"),
        ("2027-03-13T02:30", "FREQ=DAILY", "03-13 02:30 EST, 03-14 03:00 EDT, 03-15 02:30 EDT"),
        ("2027-11-06T01:30", "FREQ=DAILY", "11-06 01:30 EDT, 11-07 01:30 EDT, 11-08 01:30 EST"),
        ("2027-11-07T00:30", "FREQ=HOURLY", "11-07 00:30 EDT, 11-07 01:30 EDT, 11-07 01:30 EST"),
        ("2027-03-14T01:30", "FREQ=HOURLY", "03-14 01:30 EST, 03-14 03:30 EDT, 03-14 04:30 EDT"),
        ("2027-03-14T02:30", None, "03-14 03:00 EDT"),
        ("2027-01-31T09:00", "FREQ=MONTHLY", "01-31 09:00 EST, 02-28 09:00 EST, 03-31 09:00 EDT"),
        (
            "2027-02-01T09:00",
            "FREQ=MONTHLY;BYMONTHDAY=30;COUNT=2",
            "02-28 09:00 EST, 03-30 09:00 EDT",
        ),
        ("2028-02-29T09:00", "FREQ=YEARLY;COUNT=2", "02-29 09:00 EST, 02-28 09:00 EST"),
        ("2027-01-02T09:00", "FREQ=HOURLY;COUNT=2", "01-02 09:00 EST, 01-02 10:00 EST"),
        ("2027-01-02T09:00", "FREQ=DAILY;UNTIL=20270103", "01-02 09:00 EST, 01-03 09:00 EST"),
        ("2027-01-02T09:00", "FREQ=DAILY;UNTIL=20270103T135900Z", "01-02 09:00 EST"),
        ("2027-01-02T09:00", "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", ""),
        ("2027-01-02T09:00", "FREQ=DAILY;INTERVAL=7;BYDAY=MO", ""),
    ],
)
def test_first_firings(start, rule, expected):
    assert firings(start, rule, 3) == expected


@pytest.mark.parametrize(
    "rule",
    ["FREQ=DAILY;INTERVAL=3", "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,FR", "FREQ=MONTHLY;BYDAY=-1FR"],
)
def test_skipping_ahead_agrees_with_counting_from_the_start(rule):
    schedule = Schedule(start="2027-01-06T09:00", zone="UTC", rule=rule)
    counted = rrulestr(rule, dtstart=schedule.start.replace(tzinfo=UTC), cache=True)
    for days in range(3650, 3680):
        moment = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(days=days)
        assert schedule.next_after(moment) == counted.after(moment)


def test_a_frequent_rule_is_not_counted_through_the_centuries():
    moment = datetime(4000, 1, 1, 17, tzinfo=UTC)
    assert firings("2027-01-01T00:00", "FREQ=MINUTELY;INTERVAL=5", 1, moment) == "01-01 12:05 EST"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rule": "FREQ=MINUTELY;INTERVAL=4"}, "too often"),
        ({"rule": "FREQ=DAILY;BYMINUTE=0,1"}, "too often"),
        ({"rule": "FREQ=SECONDLY"}, "supported"),
        ({"rule": "FREQ=DAILY;INTERVAL=0"}, "supported"),
        ({"rule": "FREQ=HOURLY;BYDAY=MO"}, "BY parts"),
        ({"rule": "FREQ=WEEKLY;BYDAY=XX"}, "BYDAY"),
        ({"zone": "Mars/Olympus"}, "time zone"),
        ({"start": "2027-01-01T09:00Z"}, "timezone"),
    ],
)
def test_refusals(change, cause):
    with pytest.raises(ValueError, match=cause):
        Schedule(**{"start": "2027-01-01T09:00", "zone": NEW_YORK} | change)


def test_it_survives_json():
    schedule = Schedule(start="2027-01-01T09:00", zone=NEW_YORK, rule="FREQ=DAILY")
    assert Schedule(**schedule.model_dump(mode="json")) == schedule
