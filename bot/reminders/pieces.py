"""Finding the words of a text that say when, and telling them from those that say what."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from bot.reminders.clues import Clock, Clues, TimeError
from bot.reminders.grammar import RULES, Rule
from bot.reminders.vocabulary import pattern

_BETWEEN_PIECES = r"[\s,(]*"
_PIECE_START = re.compile(r"(?<![\w/.:#$])\w|(?<=[^\d][.:])\w|@")
_PIECE_END = r"(?![\w/]|'s|[:.]\d)"
_CLAUSE_END = r"[\s.!?]*$|[,:;]| (?:to|that|about|please|nhé|nha)\b"
# "Book a table for Friday": a time after one of these belongs to the subject.
_SUBJECT_WORD = r"\b(?:for|about|of|by|before|after|is|are|was|the|cho|về|của|trước|là|hạn) $"
_NAME = re.compile(r"(?<=\w )Mai\b")
_NOT_A_NAME = r"(?:ngày|sáng|trưa|chiều|tối|đêm) $"
_LOOKALIKE = re.compile(r"(?<=giờ )(?:sang|dem)\b(?! mai| nay)|(?<=\b(?:chị|anh|bạn|hoa) )mai\b")


@dataclass(frozen=True)
class Piece:
    start: int
    end: int
    clues: Clues
    weak: bool


Run = list[Piece]  # Pieces with nothing between them.


def readable(text: str) -> tuple[str, list[int]]:
    """The text as the grammar reads it, and where each of its characters starts in `text`."""
    starts = [i for i, char in enumerate(text) if not unicodedata.combining(char)]
    letters = "".join(
        unicodedata.normalize("NFC", text[start:end])[0]
        for start, end in zip(starts, [*starts[1:], len(text)], strict=False)
    )
    lower = "".join(letter.lower()[0] for letter in letters).replace("’", "'").replace("–", "-")
    # Mai is "tomorrow" and a common name; with accents typed, "sang" is "go over", not "sáng".
    names = [m for m in _NAME.finditer(letters) if not _follows(_NOT_A_NAME, lower, m.start())]
    for word in [*names, *_LOOKALIKE.finditer(lower)]:
        lower = lower[: word.start()] + "x" * len(word[0]) + lower[word.end() :]
    return lower, [*starts, len(text)]


def time_pieces(text: str) -> list[Piece]:
    """The pieces that say when to remind, in a `readable` text."""
    runs = [_with_bare_hour(run, text) for run in _runs(text)]
    runs = [run for run in runs if _is_time(run, text)]
    if not runs:
        raise TimeError("no_time")
    chosen, *others = runs
    leads = chosen[0].start == 0
    for run in others:
        so_far, said = clues_of(chosen).said, set().union(*(piece.clues.said for piece in run))
        complete = "delay" in so_far or "moment" in so_far or ("clock" in so_far and so_far - _HOUR)
        if "every" not in said:
            if leads and complete:
                continue
            if "clock" in so_far and said - _HOUR:  # "At 5pm tell Bob I'm off tomorrow."
                raise TimeError("ambiguous")
        chosen = chosen + run
    if "every" not in clues_of(chosen).said:  # Else "from" and "for a week" are the subject's.
        chosen = [piece for piece in chosen if piece.clues.said - {"starting", "lasts"}]
    return chosen


_HOUR = {"clock", "part"}


def clues_of(pieces: list[Piece]) -> Clues:
    return reduce(or_, (piece.clues for piece in pieces), Clues())


def _follows(source: str, text: str, position: int) -> bool:
    return bool(pattern(source).search(text, max(0, position - 20), position))


def _pieces(text: str) -> Iterator[Piece]:
    """From the left, the longest match of any rule."""
    position = 0
    while word := _PIECE_START.search(text, position):
        matches = [
            (match, rule)
            for rule in RULES
            if (match := pattern(f"(?:{rule.source}){_PIECE_END}").match(text, word.start()))
        ]
        position = word.end()
        if matches:
            match, rule = max(matches, key=lambda found: found[0].end())
            position = match.end()
            yield Piece(match.start(), match.end(), _read(rule, match), rule.weak)


def _read(rule: Rule, match: re.Match[str]) -> Clues:
    try:
        return rule.read(match)
    except (ValueError, OverflowError):  # 25:70, which matters only if it is the time.
        return Clues(unsupported=True)


def _runs(text: str) -> list[Run]:
    runs: list[Run] = []
    for piece in _pieces(text):
        gap = text[runs[-1][-1].end : piece.start] if runs else None
        if gap is not None and re.fullmatch(rf"{_BETWEEN_PIECES}(\d\d?\s+)?", gap):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return runs


def _with_bare_hour(run: Run, text: str) -> Run:
    """A bare number is the hour in "7 tomorrow" and "tomorrow 7 in the evening"."""
    completed: Run = []
    for piece in run:
        gap_start = completed[-1].end if completed else 0
        gap = re.compile(rf"{_BETWEEN_PIECES}(\d\d?)\s+").fullmatch(text, gap_start, piece.start)
        if gap:
            clock = Clock(int(gap[1]), exact=int(gap[1]) > 12)
            completed.append(Piece(*gap.span(1), Clues(clock=clock), weak=True))
        completed.append(piece)
    has_hour = any(piece.clues.said & {"clock", "delay", "moment"} for piece in completed)
    if not has_hour and re.match(rf"{_BETWEEN_PIECES}\d", text[run[-1].end :]):
        # "Tomorrow 7 call mum" or "tomorrow 7 eggs"?
        completed[-1] = replace(run[-1], clues=run[-1].clues | Clues(unsupported=True))
    return completed


def _is_time(run: Run, text: str) -> bool:
    start, end = run[0].start, run[-1].end
    if start > 0 and _follows(_SUBJECT_WORD, text, start):
        return False
    if not all(piece.weak for piece in run):
        return True
    said = set().union(*(piece.clues.said for piece in run))
    stands_apart = start == 0 or bool(pattern(_CLAUSE_END).match(text, end))
    telling = said & {"clock", "delay", "later", "every", "slashed", "day", "weekdays"}
    return (bool(telling) and (stands_apart or len(run) > 1)) or (start == 0 and said == {"part"})
