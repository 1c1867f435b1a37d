"""Messages, progress bars and timings. Bars appear on a terminal only, so logs stay plain."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wordtide.text import printable

LONG_SECONDS = 5


class Progress:
    def __init__(self, is_quiet: bool = False) -> None:
        self.is_quiet = is_quiet
        self.seconds: dict[str, float] = {}  # by step

    def say(self, message: str) -> None:
        if not self.is_quiet:
            print(printable(message), file=sys.stderr, flush=True)

    @contextmanager
    def step(
        self, name: str, total: float | None = None, estimate: float = 0
    ) -> Iterator[Callable[[float], None]]:
        """Time a step. It may call what this yields with each amount done of `total`."""
        if estimate >= LONG_SECONDS:
            self.say(f"{name}: an estimated {_duration(estimate)} or less to go")
        start = time.perf_counter()
        if self.is_quiet or not sys.stderr.isatty():
            yield lambda amount: None
        else:
            with _bar(name, total) as advance:
                yield advance
        seconds = time.perf_counter() - start
        self.seconds[name] = round(self.seconds.get(name, 0) + seconds, 3)
        if seconds >= 1:
            self.say(f"{name}: {seconds:,.1f} s")


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.0f} hours"


@contextmanager
def _bar(name: str, total: float | None) -> Iterator[Callable[[float], None]]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        task = bars.add_task(printable(name), total=total)
        yield lambda amount: bars.advance(task, amount)
