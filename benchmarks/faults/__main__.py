"""Kill the bot and its database under load. Exits with 1 if a promise was broken."""

import argparse
import asyncio
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults.databases import DEPLOYMENTS
from benchmarks.faults.run import run

NUMBERS = {
    "seed": (1, "for the messages, the provider errors and the faults"),
    "messages": (10_000, "in all"),
    "people": (200, "who write in private and in groups"),
    "rate": (40, "messages a second, at most"),
    "processes": (2, "of the bot"),
    "kills": (50, "of a bot process, with SIGKILL"),
    "errors": (0.1, "the share of model calls that fail"),
    "restarts": (1, "of the database, or its primary, or one shard, with SIGKILL"),
    "downtime": (15, "seconds until that server is started again"),
}


def parse(arguments=None):
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.faults",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    for name, (default, meaning) in NUMBERS.items():
        parser.add_argument(f"--{name}", type=type(default), default=default, help=meaning)
    parser.add_argument("--database", choices=DEPLOYMENTS, default="standalone", help="its kind")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the logs and data files")
    parser.add_argument(
        "--pytest",
        nargs=argparse.REMAINDER,
        help="run the test suite on that database instead, with these arguments",
    )
    return parser.parse_args(arguments)


async def run_tests(options, folder):
    async with DEPLOYMENTS[options.database](folder).running() as deployment:
        pytest = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "pytest", *options.pytest),
            env=os.environ | {"TEST_MONGODB_URI": deployment.uri},
        )
        return await pytest.wait()


async def main(options, folder):
    if options.pytest is not None:
        return await run_tests(options, folder)
    report = await run(options, folder)
    for name, value in report.figures.items():
        print(f"{name}: {value}")
    for name, count in report.violations.items():
        print(f"{name}: {count}" + (" (must be 0)" if count else ""))
    return int(any(report.violations.values()))


if __name__ == "__main__":
    options = parse()
    with TemporaryDirectory(prefix="remembot-faults-") as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=not options.keep)
        sys.exit(asyncio.run(main(options, folder)))
