"""Runs the benchmarks that need no real chat model. Name one to run it alone, with its options."""

import subprocess
import sys

USUAL = ("speed", "recall", "routing")
ON_REQUEST = ("faults", "learning")


def main():
    name, *options = sys.argv[1:] or [None]
    if name not in (None, *USUAL, *ON_REQUEST):
        sys.exit(f"{__doc__}\nThe names: {', '.join(USUAL + ON_REQUEST)}.")
    for each in [name] if name else USUAL:
        if subprocess.run([sys.executable, "-m", f"benchmarks.{each}", *options]).returncode:
            sys.exit(f"benchmarks.{each} failed.")


if __name__ == "__main__":
    main()
