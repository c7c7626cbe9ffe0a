"""How many hard and simple turns go to the light model: `python -m benchmarks.routing`."""

from benchmarks.routing.turns import load, routed


def main():
    print("| turns | language | hard turns sent to the light model | simple turns sent to it |")
    print("|---|---|---|---|")
    for name in ("held_out", "tuning"):
        for language in ("en", "vi", "both"):
            turns = [turn for turn in load(name) if language in {turn["language"], "both"}]
            counts = (routed(turns, label) for label in ("hard", "simple"))
            cells = [f"{light} of {total} ({light / total:.1%})" for light, total in counts]
            print(f"| {name} | {language} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
