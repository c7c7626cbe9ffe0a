"""The pieces that time phrases are made of, and what each one says.

General date parsers guess where they should refuse: dateparser 1.5 reads "30 phút nữa" (in 30
minutes) as half an hour ago, and drops the hour from "tomorrow at 7".
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from re import Match
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from bot.reminders import vocabulary
from bot.reminders.clues import Clock, Clues, DayPart
from bot.reminders.vocabulary import (
    DURATION,
    FULL_WEEKDAY,
    MONTH,
    NUMBER,
    PART,
    PARTS,
    RANGE,
    UNIT,
    UNITS,
    WEEKDAY,
    look_up,
    number,
    pattern,
)


class Rule(NamedTuple):
    source: str
    read: Callable[[Match[str]], Clues]
    weak: bool = False  # Also ordinary words, so a time only in the right company.


_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
_NTH = {"first|1st": 1, "second|2nd": 2, "third|3rd": 3, "fourth|4th": 4, "last": -1}
_ADVERBS = {"hourly": "hours", "daily|everyday": "days", "weekly": "weeks"}
_ADVERBS |= {"monthly": "months", "yearly|annually": "years"}
_DAYS_AHEAD = {
    "yesterday|hôm qua": -1,
    "today|hôm nay|bữa nay": 0,
    "tomorrow|tomorow|tommorr?ow|tmrw?|ngày mai|mai": 1,
    "(?:the )?day after tomorrow|ngày kia|ngày mốt": 2,
    "ngày kìa": 3,
}

_AT = "(?:(?:at|around|about|vào|lúc|khoảng|tầm|đúng) |@ ?)"
_ON = "(?:(?:on|vào) )?"
_MERIDIEM = r"(?: ?(?P<meridiem>a|p)\.?m\b\.?)"
_NOT_COUNTED = r"(?! ?(?:%|k\b|(?:cups?|kg|ml|viên|cái|người|lần|ly|cốc|chén|trang|triệu)\b))"
_NOT_A_TIME = r"(?! ?(?:[:/.h]\d|(?:h|g|giờ|rưỡi|am|pm)\b))"
_MINUTES = (
    rf"(?:\d\d(?!\d|/)|{NUMBER}(?= ?(?:phút|p)\b| {PART}\b| ?$)|(?=\w+ (?:mươi|lăm)){NUMBER})"
    rf"{_NOT_A_TIME}{_NOT_COUNTED}(?! tháng)"
)
_SPOKEN_MINUTES = rf"(?:\d\d|(?=fif|twen|thir|for|ten){NUMBER}){_NOT_COUNTED}"
_ORDINAL = r"(?P<day>\d\d?)(?:st|nd|rd|th)"
_YEAR = r"(?:,? (?:năm )?(?P<year>20\d\d))?"
_MORE_DAYS = rf"(?:(?:,? (?:and|và|&) |{RANGE}| ?[,/] ?| )(?:{WEEKDAY}|[2-7](?! {PART})\b"
_MORE_DAYS += rf"{_NOT_A_TIME}(?:(?<=,.)|(?<=,\s.)|(?<=và\s.)|(?<=-.)|(?<=\d\s.)){_NOT_COUNTED}))*"
_ONCE = "(?: (?:một|1) |/)lần"


def _offset(match: Match[str]) -> Clues:
    amounts = vocabulary.duration(match[1])
    if amounts.keys() & {"months", "years"} or amounts.keys() <= {"days", "weeks"}:
        whole = {unit: int(amount) for unit, amount in amounts.items()}
        if whole == amounts:
            return Clues(later=relativedelta(**whole))  # type: ignore[arg-type]
    return Clues(delay=timedelta(seconds=_seconds(amounts)))


def _seconds(amounts: dict[str, float]) -> float:
    if amounts.keys() - _SECONDS.keys():
        raise ValueError("months have no fixed length")
    return sum(_SECONDS[unit] * amount for unit, amount in amounts.items())


def _period(match: Match[str]) -> Clues:
    amounts = vocabulary.duration(match[1])
    (unit, amount), *others = amounts.items()
    if others or amount % 1 or unit == "seconds":
        unit, amount = "minutes", _seconds(amounts) // 60
    return Clues(every=True, period=(unit, int(amount)))


def _each_unit(match: Match[str]) -> Clues:
    count = 2 if "other" in match[0] else 1
    return Clues(every=True, period=(look_up(UNITS, match[1]), count))


def _clock(match: Match[str]) -> Clues:
    found = match.groupdict()
    hour, minutes = number(found["hour"]), number(found.get("minutes") or "0")
    if fraction := found.get("fraction"):
        minutes = 15 if "quarter" in fraction else 30
    if minutes > 59 or hour > 24:
        raise ValueError("no such time")
    exact = hour > 12 or found["hour"].startswith("0")
    if meridiem := found.get("meridiem"):
        if hour > 12 and meridiem == "a":
            raise ValueError("no such time")
        hour, exact = hour % 12 + (12 if meridiem == "p" else 0), True
    return Clues(clock=Clock(hour, -minutes if found.get("to") else minutes, exact))


def _date(match: Match[str]) -> Clues:
    found = {name: words for name, words in match.groupdict().items() if words}
    if name := found.pop("name", None):
        found["month"] = str(vocabulary.month(name))
    day, month, year = (number(found[k]) if k in found else None for k in ("day", "month", "year"))
    return Clues(day=day, month=month, year=year)


def _slashed(match: Match[str]) -> Clues:
    year = 2000 + int(match[3]) % 2000 if match[3] else None
    return Clues(slashed=(int(match[1]), int(match[2])), year=year)


def _weekdays(match: Match[str]) -> Clues:
    return Clues(weekdays=vocabulary.weekdays(match[1]), every="days" in match[1] or None)


def _part(match: Match[str]) -> Clues:
    return Clues(part=look_up(PARTS, match[1]))


def _ahead(match: Match[str]) -> int:
    return 0 if pattern("this|này").search(match[0]) else 1


def _says(clues: Clues) -> Callable[[Match[str]], Clues]:
    return lambda _: clues


_OFFSETS = [
    Rule(rf"(?:in|after|sau|còn) (?:about |khoảng )?({DURATION})(?: nữa|'? time)?", _offset),
    Rule(rf"(?:khoảng |tầm )?({DURATION}) (?:nữa|from now|later)", _offset),
    Rule(rf"({DURATION}) sau(?! khi| đó| bữa| ăn)", _offset, weak=True),
    Rule(rf"^(?!{NUMBER} ?(?:h|giờ|tháng)(?:\b|\d))(?=\d)({DURATION})", _offset),
    Rule(rf"(?:for|trong(?: vòng)?) ({DURATION})", lambda m: Clues(lasts=_offset(m).later), True),
    Rule(rf"trong(?: vòng)? ({DURATION}) nữa", _offset),
]
_CLOCKS = [
    Rule(rf"{_AT}*(?P<hour>\d\d?):(?P<minutes>\d\d)(?::00)?{_MERIDIEM}?h?", _clock),
    Rule(
        rf"{_AT}*(?P<hour>{NUMBER})(?:(?:\.| )(?P<minutes>{_SPOKEN_MINUTES}))?{_MERIDIEM}", _clock
    ),
    Rule(rf"{_AT}*(?P<hour>\d\d?)(?P<minutes>\d\d){_MERIDIEM}", _clock),
    Rule(rf"{_AT}*(?P<hour>{NUMBER}) ?o'?clock", _clock),
    Rule(
        rf"{_AT}*(?P<hour>{NUMBER}) ?(?:giờ|h|g(?=\d| {PART}))"
        rf"(?: ?(?:(?P<to>kém) (?={NUMBER}))?(?P<minutes>{_MINUTES}|(?(to){NUMBER}|(?!)))"
        rf"(?: ?(?:phút|ph|p)\b|')?| (?P<fraction>rưỡi))?{_MERIDIEM}?",
        _clock,
    ),
    Rule(rf"{_AT}*(?P<hour>{NUMBER}) (?P<fraction>rưỡi)", _clock),
    Rule(
        rf"{_AT}*(?:(?P<fraction>half|(?:a )?quarter)|(?P<minutes>{NUMBER})(?: minutes)?)"
        rf" (?:past|(?P<to>to)(?<!\d\sto)) (?P<hour>{NUMBER}){_MERIDIEM}?",
        _clock,
    ),
    Rule(
        rf"{_AT}*(?:at |lúc |around |@ ?)(?P<hour>{NUMBER})"
        rf"(?:(?:\.| )(?P<minutes>{_SPOKEN_MINUTES}))?{_NOT_COUNTED}",
        _clock,
        weak=True,
    ),
    Rule(rf"{_AT}*(?P<hour>\d\d?)g", _clock, weak=True),
    Rule(rf"{_AT}*(?:12 )?(?:noon|midday)", _says(Clues(clock=Clock(12, exact=True)))),
    Rule(rf"{_AT}*(?:12 )?(?:midnight|nửa đêm)", _says(Clues(clock=Clock(24, exact=True)))),
]
_DAY_PARTS = [
    Rule(rf"(?:in the|at|(?:vào )?(?:buổi|ban)|vào) ({PART})", _part),
    Rule(rf"(?!toi\b)({PART})", _part, weak=True),
    # Without accents "toi" is also "me", so it must touch an hour or lead into a day.
    Rule(r"(?:(?<=[\dhgp]\s)|(?<=gio\s)|(?<=oi\s)|(?<=phut\s))(toi)", _part, weak=True),
    Rule(rf"(toi)(?= (?:\d|lúc|mai|ngày|hôm|{WEEKDAY}))", _part, weak=True),
    Rule(rf"{_ON}({PART}) nay", lambda m: _part(m) | Clues(days_ahead=0)),
    Rule(rf"{_ON}({PART}) mốt", lambda m: _part(m) | Clues(days_ahead=2)),
    Rule(rf"this ({PART})", lambda m: _part(m) | Clues(days_ahead=0)),
    Rule("tonight|tonite", _says(Clues(part=DayPart.NIGHT, days_ahead=0))),
]
_DAYS = [
    *(
        Rule(f"(?:vào )?(?:{words})", _says(Clues(days_ahead=n)))
        for words, n in _DAYS_AHEAD.items()
    ),
    Rule("nay", _says(Clues(days_ahead=0)), weak=True),
    Rule(rf"{_ON}(?:this )?(?:coming |ngày )?({FULL_WEEKDAY}{_MORE_DAYS})(?: này)?", _weekdays),
    Rule(rf"{_ON}(?:this )?({WEEKDAY}{_MORE_DAYS})", _weekdays, weak=True),
    Rule(rf"{_ON}next ({WEEKDAY})", lambda m: _weekdays(m) | Clues(says_next=True)),
    Rule(rf"{_ON}({WEEKDAY}) (?!toi)tới(?= ?$|,| lúc| \d)", _weekdays),
    Rule(
        rf"{_ON}(?:(?:this|next) week|tuần (?:này|sau|tới))", lambda m: Clues(weeks_ahead=_ahead(m))
    ),
    Rule(
        rf"{_ON}(?:(?:of )?(?:this|next) month|tháng (?:này|sau|tới))",
        lambda m: Clues(months_ahead=_ahead(m)),
    ),
    Rule(rf"{_ON}(?:(?:this|the) weekend|cuối tuần(?: này)?)", _says(Clues(weekdays=(5,)))),
    Rule(
        rf"{_ON}(?:the )?({'|'.join(_NTH)}) ({WEEKDAY})(?: of the month)?",
        lambda m: Clues(nth=look_up(_NTH, m[1]), weekdays=vocabulary.weekdays(m[2])),
    ),
]
_DATES = [
    Rule(
        r"(?:(?:on|at) )?(\d{4}-\d\d-\d\dt\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d(?::?\d\d)?)?"
        r"|\d{4}-\d\d-\d\d\s\d\d:\d\d:\d\d(?:z|[+-]\d\d(?::?\d\d)?)?)",
        lambda m: Clues(moment=datetime.fromisoformat(m[1].upper())),
    ),
    Rule(rf"{_ON}(?:ngày )?(?P<year>\d{{4}})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)", _date),
    Rule(rf"{_ON}(?:ngày )?(\d\d?)[-/.](\d\d?)[-/.](20\d\d|\d\d)", _slashed),
    Rule(r"(?:on|vào|(?:vào )?(?:ngày|mùng|mồng|hôm)) (\d\d?)[-/.](\d\d?)()", _slashed),
    Rule(rf"(\d\d?)/(\d\d?)(){_NOT_COUNTED}", _slashed, weak=True),
    Rule(rf"{_ON}(?:the )?{_ORDINAL}? ?(?:of )?(?P<name>{MONTH}){_YEAR}", _date),
    Rule(rf"{_ON}(?P<name>{MONTH})\.? (?:the )?{_ORDINAL}?{_NOT_A_TIME}{_YEAR}", _date),
    Rule(rf"(?:on )?(?:the )?{_ORDINAL}(?: of the month)?(?! floor)", _date, weak=True),
    Rule(rf"{_ON}(?:ngày )?(?:mùng |mồng )?(?P<day>\d\d?) tháng (?P<month>{NUMBER}){_YEAR}", _date),
    Rule(rf"{_ON}(?:ngày |mùng |mồng )+(?P<day>\d\d?){_NOT_A_TIME}{_NOT_COUNTED}", _date),
    Rule(
        r"(?:at |on |vào )?(?:(?:the )?(?:last day|end)(?: of (?:the )?month|(?= of \w+ month))"
        r"|(?:ngày )?cuối(?: cùng)?(?: tháng(?! (?:sau|này|tới|\d))|(?= (?:mỗi |hàng )?tháng)))",
        _says(Clues(day=-1)),
    ),
]
_REPEATS = [
    Rule(
        rf"(?:of )?(?:every|each|once an?|mỗi|hàng|hằng) (?:other )?(?=\w{{3}})({UNIT})(?:{_ONCE})?",
        _each_unit,
    ),
    Rule(rf"({UNIT}) nào cũng", _each_unit),
    Rule(
        rf"(?:every|each|(?:cứ )?mỗi|cứ(?: sau| cách)?) ({DURATION})(?! {PART})(?:{_ONCE})?",
        _period,
    ),
    Rule(rf"({DURATION}){_ONCE}", _period),
    Rule(
        rf"({'|'.join(_ADVERBS)})",
        lambda m: Clues(every=True, period=(look_up(_ADVERBS, m[1]), 1)),
        weak=True,
    ),
    Rule(
        rf"every other(?= {WEEKDAY})|fortnightly|every fortnight",
        _says(Clues(every=True, period=("weeks", 2))),
    ),
    Rule(
        rf"{_ON}(?:every|each|mỗi|các|hàng)"
        rf"(?= (?:{WEEKDAY}|{PART}\b|{MONTH}|buổi|mùng|\d\d?(?:st|nd|rd|th| {MONTH})|{'|'.join(_NTH)}))",
        _says(Clues(every=True)),
    ),
    Rule(rf"({PART}) nào cũng", lambda m: _part(m) | Clues(every=True)),
    Rule(
        rf"{_ON}(?:(?:every|each) (?:week|work|working |business )day|weekdays|workdays"
        r"|(?:các|mỗi|những) ngày (?:trong tuần|thường|làm việc))",
        _says(Clues(every=True, weekdays=(0, 1, 2, 3, 4))),
    ),
    Rule(
        rf"{_ON}(?:(?:every|each) weekend|weekends|(?:mỗi|các) cuối tuần)",
        _says(Clues(every=True, weekdays=(5, 6))),
    ),
    Rule(
        r"(?:starting|beginning)(?: from)?|from|bắt đầu từ|kể từ|từ",
        _says(Clues(starting=True)),
        True,
    ),
]
# Words that change the meaning of a time beside them, in ways that are not understood.
_UNSUPPORTED = Rule(
    r"every|until|till|except|excluding|but not|twice|\w+ times|\d+ lần|ago|after next|next year"
    r"|(?:the )?(?:day|week|night) (?:before|after)|next weekend|(?:bi-?weekly|quarterly)"
    r"|utc|gmt|[ecmp][sd]?t|cest|bst|ict|ist|jst|aest|(?!(?:on|in|it|the) )\w+ time"
    r"|âm lịch|âm|al|tết|trừ|ngoại trừ|cách ngày|năm (?:sau|tới)|(?:tuần|tháng) (?:trước|sau nữa)"
    rf"|giờ (?:mỹ|nhật|hàn|việt nam|vn)|đầu (?:tuần|tháng)|tháng \d\d?|kém|qua(?= lúc| ?$)"
    rf"|in (?:{MONTH}|20\d\d)|(?:{DURATION}) (?:before|after|ago|from|trước)"
    rf"|(?:or|and|to|hoặc|hay|và|đến) (?=\d|at \d|noon|{WEEKDAY}|tomorrow)\w+",
    _says(Clues(unsupported=True)),
    weak=True,
)

RULES = [*_OFFSETS, *_CLOCKS, *_DAY_PARTS, *_DAYS, *_DATES, *_REPEATS, _UNSUPPORTED]
