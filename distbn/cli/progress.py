"""Progress on stderr: redrawn on a terminal, and a line now and then in a log."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

    from distbn.history import HistoryRow

ISLANDS_IN_A_LINE = 4
MOST_ISLANDS_SHOWN = 16
SECONDS_BETWEEN_LINES = 5

Best = Callable[[Iterable[float]], float]


@contextmanager
def island_progress(best: Best = max) -> Iterator[Callable[[Sequence[HistoryRow]], None]]:
    console, islands = _terminal(), _IslandTable(best)
    if console is None:
        yield _throttled(islands.line)
        return
    from rich.live import Live

    with Live(islands, console=console, redirect_stdout=False, transient=True):
        yield islands.show


@contextmanager
def count_progress() -> Iterator[Callable[[str, int, int | None], None]]:
    """Yield a function of a description, the items that are done, and all items if known."""
    if (console := _terminal()) is None:
        yield _throttled(lambda text, *_: text)
        return
    from rich.progress import Progress

    with Progress(console=console, redirect_stdout=False, transient=True) as bars:
        bar = bars.add_task("starting", total=None)
        yield lambda text, done, total: bars.update(
            bar, description=text, completed=done, total=total
        )


@contextmanager
def member_progress() -> Iterator[Callable[[Any], None]]:
    with count_progress() as show:
        yield lambda now: show(str(now), now.finished + now.failed, now.members)


@contextmanager
def sampling_progress() -> Iterator[Callable[[Any], None]]:
    """Without a total, since most runs end long before their limit."""
    with count_progress() as show:
        yield lambda now: show(str(now), now.sweeps, None)


def _terminal() -> Console | None:
    """Rich decides, but is slow to import, so it is not asked about a plain file or pipe."""
    forced = {"FORCE_COLOR", "TTY_COMPATIBLE"} & os.environ.keys()
    if not (forced or (sys.stderr and sys.stderr.isatty())):
        return None
    from rich.console import Console

    console = Console(stderr=True, highlight=False)
    return console if console.is_terminal else None


def _throttled(line: Callable[..., str]) -> Callable[..., None]:
    due = 0.0

    def show(*arguments: Any) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + SECONDS_BETWEEN_LINES
            print(line(*arguments), file=sys.stderr)

    return show


class _IslandTable:
    def __init__(self, best: Best) -> None:
        self._best = best
        self._rows: Sequence[HistoryRow] = ()
        self._start = time.perf_counter()

    def show(self, rows: Sequence[HistoryRow]) -> None:
        self._rows, self._start = rows, time.perf_counter() - rows[0].seconds

    def __rich__(self) -> RenderableType:
        from rich.console import Group
        from rich.table import Table

        clock, rows = f"{time.perf_counter() - self._start:.1f} s", self._rows
        if not rows:
            return f"{clock}  starting"
        table = Table(box=None, pad_edge=False)
        for title in ("island", "algorithm", "generation", "best", "evaluations", "immigrants"):
            table.add_column(title, justify="left" if title == "algorithm" else "right")
        for row in rows[:MOST_ISLANDS_SHOWN]:
            numbers = f"{row.best:,.1f}", f"{row.evaluations:,}", str(row.immigrants)
            table.add_row(str(row.island), row.algorithm, str(row.generation), *numbers)
        hidden = len(rows) - MOST_ISLANDS_SHOWN
        rest = [f"and {hidden} more islands"] if hidden > 0 else []
        return Group(f"{clock}  best {self._best(row.best for row in rows):,.1f}", table, *rest)

    def line(self, rows: Sequence[HistoryRow]) -> str:
        islands = "  ".join(f"{row.best:,.1f}" for row in rows[:ISLANDS_IN_A_LINE])
        rest = f"  and {len(rows) - ISLANDS_IN_A_LINE} more" if rows[ISLANDS_IN_A_LINE:] else ""
        best = self._best(row.best for row in rows)
        return f"{rows[0].seconds:.1f} s  best {best:,.1f}  islands {islands}{rest}"
