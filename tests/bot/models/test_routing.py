import unicodedata

import pytest

from benchmarks.routing.turns import load, routed
from bot.models.routing import is_simple

OFFER = "Want me to work out the full table?"
CODE = "```python\nprint(1)\n```"


@pytest.mark.parametrize(
    ("text", "previous_reply"),
    [
        ("Good morning!", ""),
        ("thanks", CODE),
        ("ok", "Saved."),
        ("cam on ban", ""),
        (unicodedata.normalize("NFD", "Thủ đô Lào là gì?"), ""),
        ("who invented the telephone?", ""),
    ],
)
def test_simple(text, previous_reply):
    assert is_simple(text, previous_reply)


@pytest.mark.parametrize(
    ("text", "previous_reply"),
    [
        ("ok", OFFER),
        ("yes, go on", CODE),
        ("ừ", "Mình có thể viết lại nếu bạn cần."),
        ("hi, remember that I am vegan", ""),
        ("nhac minh uong thuoc", ""),
        ("where is my passport?", ""),
        ("what is 12 * 37?", ""),
        ("为什么天是蓝的", ""),
    ],
)
def test_not_simple(text, previous_reply):
    assert not is_simple(text, previous_reply)


def test_few_hard_turns_go_to_the_light_model():
    light, total = routed(load("held_out"), "hard")
    assert light / total < 0.05
