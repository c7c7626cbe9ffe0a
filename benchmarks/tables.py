"""Printing results as Markdown tables."""


def heading(title, columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(name, cells):
    shown = [f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print(f"| {name} | {' | '.join(shown)} |", flush=True)
