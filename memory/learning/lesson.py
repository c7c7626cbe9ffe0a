"""Reading the model's answer. JSON is asked for in the prompt, as not every endpoint has a mode."""

import json
import re
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from memory.learning.prompt import INSTRUCTIONS
from memory.records import FactKind, Trait

_LEARNT_TRAITS = set(get_args(Trait)) - {"instructions"}
_TALK_OF_LABELS = re.compile(r"\b(?:same|replaces) F\d|\bF\d+ (?:same|replaces)\b")


class MalformedLessonError(Exception):
    def __init__(self) -> None:
        super().__init__("the model's answer held no whole lesson in JSON")


def _numbers(value: Any) -> list[int]:
    """Models write 2, [2], "2" and ["F2"] for the same thing."""
    return [int(digits) for digits in re.findall(r"\d{1,6}", str(value))]


def _unless_parroted(text: str) -> str:
    """What merely repeats the instructions, as "..." or "Ana replaces F1" does, says nothing."""
    words = text.strip(". ").casefold()
    is_copy = not words or (len(words.split()) > 3 and words in INSTRUCTIONS.casefold())
    return "" if is_copy or _TALK_OF_LABELS.search(text) else text


OwnText = Annotated[str, AfterValidator(_unless_parroted)]
Numbers = Annotated[list[int], BeforeValidator(_numbers)]


class Proposal(BaseModel):
    """A fact as the model offers it, not yet checked."""

    text: OwnText
    sources: Numbers = Field(default=[], alias="from")
    kind: Annotated[
        FactKind, BeforeValidator(lambda kind: kind if kind in get_args(FactKind) else "event")
    ] = "event"
    importance: Annotated[
        int, BeforeValidator(lambda value: min(10, max(1, next(iter(_numbers(value)), 5))))
    ] = 5
    same: Numbers = []
    replaces: Numbers = []
    trait: Annotated[
        Trait | None, BeforeValidator(lambda name: name if str(name) in _LEARNT_TRAITS else None)
    ] = None
    value: Annotated[str | None, BeforeValidator(lambda value: str(value) if value else None)] = (
        None
    )


class Lesson(BaseModel):
    digest: Annotated[OwnText, BeforeValidator(lambda text: text or "")] = ""
    facts: list[Proposal]


def parse_lesson(answer: str) -> Lesson:
    """Takes JSON amid prose or in a code fence, but never JSON that was cut off."""
    decoder = json.JSONDecoder(strict=False)
    for brace in re.finditer(r"\{", answer):
        try:
            return Lesson.model_validate(decoder.raw_decode(answer, brace.start())[0])
        except (json.JSONDecodeError, ValidationError):
            continue
    raise MalformedLessonError
