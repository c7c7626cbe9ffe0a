"""Measures recall beside its baselines, and prints Markdown tables."""

import argparse
import asyncio
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.recall import baselines, locomo, mem0_baseline, product, speed, xquad
from benchmarks.tables import heading, row
from bot.embedded.mongod import embedded_mongod
from memory.embedding.local import LocalEmbedder

DATA = Path(__file__).parents[3] / "shared" / "data"
PARTS = ("locomo", "xquad", "speed")
BUDGETS = (2000, 4000, 8000)
SIZES = (10_000, 100_000)


async def report_locomo(conversations, systems):
    first_person = [conversation.in_first_person() for conversation in conversations]
    count = sum(len(conversation.queries) for conversation in conversations)
    budgets = [f"{budget:,}" for budget in BUDGETS]
    heading(
        f"LoCoMo: evidence recall (%) within so many characters, {count} questions",
        ["system", *budgets, *(f"{budget}, first person" for budget in budgets)],
    )
    for name, system in systems.items():
        as_written, as_i = [], []
        try:
            for plain, personal in zip(conversations, first_person, strict=True):
                both = locomo.Conversation(plain.turns, plain.queries + personal.queries)
                rankings = await system(both)
                as_written.append(rankings[: len(plain.queries)])
                as_i.append(rankings[len(plain.queries) :])
        except mem0_baseline.UnavailableError as reason:
            print(f"\n{name} was skipped: {reason}. See --mem0-python.")
            continue
        scores = [
            locomo.evidence_recall(conversations, r, b) for r in (as_written, as_i) for b in BUDGETS
        ]
        row(name, scores)


async def report_xquad(forms, systems):
    heading("XQuAD Vietnamese: the right paragraph first (%)", ["system", *forms])
    for name, system in systems.items():
        row(name, [xquad.first_place(form, await system(form)) for form in forms.values()])


async def report_speed(conversations, uri, embedder):
    heading(
        "Recall time (ms), embedding included",
        ["messages", "first, with nothing cached", "median", "95th percentile", "longest stall"],
    )
    for size in SIZES:
        row(f"{size:,}", await speed.measure(conversations, size, uri, embedder))


async def run(options, uri, embedder):
    conversations = locomo.read(options.locomo or options.data / "locomo-dev.json")
    ours = partial(product.rankings, characters=max(BUDGETS), uri=uri, embedder=embedder)
    systems = {
        "remembot": ours,
        "dense": partial(baselines.dense, embedder=embedder),
        "BM25": baselines.bm25,
    }
    if "locomo" in options.parts:
        mem0 = partial(mem0_baseline.rankings, embedder=embedder, python=options.mem0_python)
        await report_locomo(conversations, systems if options.no_mem0 else systems | {"mem0": mem0})
    if "xquad" in options.parts:
        at_once = {"remembot, all in one sitting": lambda c: ours(xquad.in_one_sitting(c))}
        await report_xquad(xquad.read(options.data), systems | at_once)
    if "speed" in options.parts:
        await report_speed(conversations, uri, embedder)


def main(arguments=()):
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recall", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder with the data sets")
    parser.add_argument("--locomo", type=Path, help="other conversations in LoCoMo's format")
    parser.add_argument("--mem0-python", help="an interpreter with mem0 (default: uv makes one)")
    parser.add_argument("--no-mem0", action="store_true", help="leave out the slowest baseline")
    options = parser.parse_args(arguments)
    if not options.data.is_dir():
        parser.error(f"There are no data sets in {options.data}.")
    embedder = LocalEmbedder()
    embedder.prepare()
    with tempfile.TemporaryDirectory() as folder, embedded_mongod(Path(folder)) as uri:
        asyncio.run(run(options, uri, speed.RememberingEmbedder(embedder)))


if __name__ == "__main__":
    main(sys.argv[1:])
