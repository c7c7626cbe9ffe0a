"""A progress bar on standard error. In a log file it leaves one line."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import Progress


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function that moves it on by so many."""
    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task(title, total=total)
        yield partial(bar.advance, task)
        bar.update(task, total=1, completed=1)  # The total may have been an estimate.
