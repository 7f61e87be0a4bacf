"""The live display of a search: time, best score, and each island."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table

from distbn.cli.output import SECONDS_BETWEEN_LINES
from distbn.history import HistoryRow

MOST_ISLANDS_SHOWN = 16

Best = Callable[[Iterable[float]], float]


@contextmanager
def island_progress(
    quiet: bool, best: Best = max
) -> Iterator[Callable[[Sequence[HistoryRow]], None] | None]:
    """A table that redraws itself on a terminal, and a line now and then in a log."""
    console = Console(stderr=True, highlight=False)
    if quiet or not console.is_terminal:
        yield None if quiet else _Log(best).show
        return
    board = _Board(best)
    with Live(board, console=console, redirect_stdout=False, transient=True):
        yield board.show


class _Board:
    def __init__(self, best: Best) -> None:
        self._best = best
        self._rows: Sequence[HistoryRow] = ()
        self._start = time.perf_counter()

    def show(self, rows: Sequence[HistoryRow]) -> None:
        self._rows, self._start = rows, time.perf_counter() - rows[0].seconds

    def __rich__(self) -> RenderableType:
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


class _Log:
    def __init__(self, best: Best) -> None:
        self._best = best
        self._due = 0.0

    def show(self, rows: Sequence[HistoryRow]) -> None:
        if rows[0].seconds >= self._due:
            self._due = rows[0].seconds + SECONDS_BETWEEN_LINES
            islands = "  ".join(f"{row.best:,.1f}" for row in rows[:MOST_ISLANDS_SHOWN])
            best = self._best(row.best for row in rows)
            print(f"{rows[0].seconds:.1f} s  best {best:,.1f}  islands {islands}", file=sys.stderr)
