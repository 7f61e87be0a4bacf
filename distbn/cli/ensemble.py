"""`distbn ensemble`."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import distbn
from distbn.cli.options import DataArgument, JsonFlag, with_options
from distbn.cli.output import SECONDS_BETWEEN_LINES, keep_only_warnings
from distbn.cli.reading import ReadingOptions
from distbn.cli.running import (
    EssOption,
    OutOption,
    QuietFlag,
    RunOptions,
    SetOption,
    parse_settings,
    summarise,
)
from distbn.search.registry import ALGORITHMS

if TYPE_CHECKING:
    from distbn.run.ensemble.muster import Headway, Progress

ALGORITHM_HELP = f"What a member runs: {', '.join(ALGORITHMS)}. Add +refine for local search."


class EnsembleOptions:
    resamples: Annotated[
        int | None,
        Option(metavar="B", help="Members of the ensemble.  [default: 100; paper: 20]"),
    ] = None
    threshold: Annotated[
        str | None,
        Option(metavar="T|auto", help="Keep arcs stronger than this.  [default: 0.5; paper: 0.35]"),
    ] = None
    repeats: Annotated[int, Option(metavar="R", help="Run R ensembles, and fuse those.")] = 1
    fusion: Annotated[
        str, Option(metavar="presence|paper", help="Vote on pairs first, or on directed arcs.")
    ] = "presence"
    resampling: Annotated[
        str | None,
        Option(metavar="bootstrap|corrected|subsample", help="[default: by the score]"),
    ] = None
    weights: Annotated[
        str | None,
        Option(metavar="equal|score", help="Of the members' votes. [default: equal; paper: score]"),
    ] = None
    score: Annotated[
        str | None,
        Option(metavar="bic|aic|bdeu|k2|qnml", help="[default: k2, or a published method's own]"),
    ] = None
    ess: EssOption = 1.0


@with_options(EnsembleOptions, RunOptions, ReadingOptions)
def ensemble(
    data: DataArgument,
    out: OutOption,
    algorithm: Annotated[str, Option(metavar="A", help=ALGORITHM_HELP)] = "esl-ga+refine",
    settings: SetOption = None,
    quiet: QuietFlag = False,
    json: JsonFlag = False,
    **options: Any,
) -> None:
    """Fuse networks from resamples, and say how far to trust each arc."""
    if quiet:
        keep_only_warnings()
    overrides = parse_settings(settings)
    with _member_progress(quiet) as show:
        result = distbn.learn_ensemble(
            data, algorithm=algorithm, set=overrides, out=out, progress=show, **options
        )
    failed = f", {len(result.failures):,} failed" if result.failures else ""
    lines = {"Members": f"{result.members:,}{failed}", "Threshold": f"{result.threshold:g}"}
    summarise(result, out, json, lines)


@contextmanager
def _member_progress(quiet: bool) -> Iterator["Progress | None"]:
    """A bar on a terminal, and a line now and then in a log."""
    from rich.console import Console
    from rich.progress import Progress as Bars

    console = Console(stderr=True, highlight=False)
    if quiet or not console.is_terminal:
        yield None if quiet else _Log().show
        return
    with Bars(console=console, redirect_stdout=False, transient=True) as bars:
        bar = bars.add_task("starting", total=None)
        yield lambda now: bars.update(
            bar, description=str(now), completed=now.finished + now.failed, total=now.members
        )


class _Log:
    def __init__(self) -> None:
        self._due = 0.0

    def show(self, headway: "Headway") -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + SECONDS_BETWEEN_LINES
            print(headway, file=sys.stderr)
