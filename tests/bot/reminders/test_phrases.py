import unicodedata
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.reminders.phrases import TimeError, understand
from bot.reminders.schedule import Schedule

NOW = datetime(2027, 1, 6, 10, 0, tzinfo=ZoneInfo("Asia/Ho_Chi_Minh"))
LINES = Path(__file__).with_name("phrases.txt").read_text(encoding="utf-8").splitlines()
CASES = [
    [cell.strip() for cell in f"{line}||".split("|")[:4]]
    for line in LINES
    if line and not line.startswith("#")
]


def decomposed(text):
    return unicodedata.normalize("NFD", text)


def unaccented(text):
    return decomposed(text).replace("đ", "d").encode("ascii", "ignore").decode()


def reading(text, now=NOW):
    try:
        understood = understand(text, now)
    except TimeError as error:
        return error.reason, "", ""
    first = understood.schedule.next_after(now).astimezone(now.tzinfo)
    when = f"{first:%Y-%m-%d %H:%M}".removeprefix("2027-")
    return when, understood.what, understood.schedule.rule or ""


@pytest.mark.parametrize(("text", "when", "what", "rule"), CASES, ids=[case[0] for case in CASES])
def test_a_phrase_reads_the_same_however_it_is_typed(text, when, what, rule):
    for typed in (str, decomposed, unaccented):
        assert reading(typed(text)) == (when, typed(what), rule)


@pytest.mark.parametrize(
    ("text", "when", "what"),
    [
        ("3 giờ sang nhà bà", "01-06 15:00", "sang nhà bà"),
        ("11h tôi đi họp", "01-06 11:00", "tôi đi họp"),
        ("7h toi nay uống thuốc", "01-06 19:00", "uống thuốc"),
    ],
)
def test_accents_count_where_they_are_typed(text, when, what):
    assert reading(text) == (when, what, "")


@pytest.mark.parametrize(
    ("text", "repeats", "needs_zone"),
    [
        ("in 10 minutes", "", False),
        ("3 ngày nữa", "", False),
        ("in 3 days at 5pm", "", True),
        ("2027-03-14T02:30", "", True),
        ("Every 2 hours drink", "Every 2 hours", False),
        ("every Monday 9:00 stand-up", "every Monday", True),
        ("every morning at 7", "every morning", True),
        ("mỗi ngày 6 giờ sáng", "mỗi ngày", True),
    ],
)
def test_it_reports_the_recurrence_and_whether_the_zone_matters(text, repeats, needs_zone):
    understood = understand(text, NOW)
    assert (understood.repeats, understood.needs_zone) == (repeats, needs_zone)


@pytest.mark.parametrize("day", [(2027, 3, 14), (2027, 11, 7)])
def test_minutes_are_real_minutes_when_the_clocks_change(day):
    now = datetime(*day, 1, 55, tzinfo=ZoneInfo("America/New_York"))
    stored = understand("in 10 minutes", now).schedule.model_dump(mode="json")
    assert Schedule(**stored).next_after(now) == now.astimezone(UTC) + timedelta(minutes=10)


def test_tonight_has_not_ended_just_after_midnight():
    assert reading("tonight at 1", NOW.replace(hour=0, minute=30))[0] == "01-06 01:00"


WORDS = sorted({word for case in CASES for word in case[0].split()} | {"0", "9999", "İ", "\u0301"})


@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join))
def test_any_text_gives_a_future_time_or_a_reason(text):
    when, _, _ = reading(text)
    refused = when in {"no_time", "past", "ambiguous", "too_often"}
    assert refused or understand(text, NOW).schedule.next_after(NOW) > NOW
