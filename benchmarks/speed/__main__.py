"""Times the real process, and prints Markdown tables."""

import argparse
import tempfile
from pathlib import Path

import uvloop

from benchmarks.speed.cost import cost
from benchmarks.speed.features import features
from benchmarks.speed.footprint import footprint
from benchmarks.speed.turns import long_chat, slow_model, throughput
from bot.embedded.mongod import embedded_mongod

PARTS = {
    part.__name__: part for part in (throughput, long_chat, slow_model, footprint, cost, features)
}


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seed", type=int, default=1, help="chooses the made-up text")
    options = parser.parse_args(arguments)
    for name in options.only:
        with tempfile.TemporaryDirectory() as folder, embedded_mongod(Path(folder)) as uri:
            uvloop.run(PARTS[name](uri, options.seed))


if __name__ == "__main__":
    main()
