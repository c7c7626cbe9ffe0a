"""A short `python -m benchmarks.faults`, and proof that its judge sees each kind of fault."""

import pytest

from benchmarks.faults.__main__ import parse
from benchmarks.faults.crowd import ENDING
from benchmarks.faults.run import run
from benchmarks.faults.verdict import judge_chats
from tests.fakes.telegram_chats import BOT

SHORT = "--messages 200 --people 20 --rate 200 --kills 1 --downtime 0"


async def test_a_short_fault_run_breaks_no_promise(tmp_path):
    report = await run(parse(SHORT.split()), tmp_path)
    del report.violations["processes that grew"]  # Only a long run can tell.
    assert report.violations == dict.fromkeys(report.violations, 0)
    assert report.figures["process starts"] > 2
    assert report.figures["answered"] > 190


@pytest.mark.parametrize(
    ("replies", "faults"),
    [
        (["note0 note1.", "note2."], {}),
        (["note0.", "note2."], {"lost": 1}),
        (["note0.", "Sorry", "note2."], {"apologised": 1}),
        (["Sorry", "note1."], {"apologised": 1, "lost": 1}),
        (["note1.", "note0.", "note2."], {"out_of_order": 1}),
        (["note0.", "note0 note1 note2."], {"repeated": 1, "unexcused": 1}),
        (["half of note0", "note0 note1 note2."], {"repeated": 1, "unexcused": 1}),
    ],
)
def test_the_judge(ana, replies, faults):
    sent = [ana.say(f"note{number}") for number in range(3)]
    for reply in replies:
        ana.chat.add(BOT, {"text": reply.replace(".", f". {ENDING}")})
    counts = vars(judge_chats(sent, in_flight=set()))
    del counts["replies"], counts["answered"]
    assert {name: count for name, count in counts.items() if count} == faults
