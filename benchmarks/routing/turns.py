"""Model-written, model-labelled turns.

One model wrote the router and the turns, so real traffic may differ. Adjust the router on
`tuning` only; `held_out` was written after the last adjustment, with hard turns that look simple.
"""

import json
from pathlib import Path

from bot.models.routing import is_simple


def load(name):
    lines = Path(__file__).with_name(f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def routed(turns, label):
    """How many turns with this label go to the light model, and out of how many."""
    light = [
        is_simple(turn["text"], turn.get("previous_reply", ""))
        for turn in turns
        if turn["label"] == label
    ]
    return sum(light), len(light)
