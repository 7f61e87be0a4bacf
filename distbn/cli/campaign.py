"""`distbn campaign run` and `distbn campaign report`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

from cluster.folder import is_uri
from distbn.cli.options import JsonFlag, QuietFlag
from distbn.cli.output import keep_only_warnings, print_fields, print_json
from distbn.cli.progress import count_progress
from distbn.errors import InputError

if TYPE_CHECKING:
    from distbn.campaign.grid import Grid
    from distbn.campaign.running import CellCounts


app = Typer(
    help="Compare algorithms on many tables, from one spec.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def run(
    spec: Annotated[Path, Argument(metavar="SPEC.toml", help="Tables, seeds and algorithms.")],
    out: Annotated[
        str | None,
        Option(metavar="DIR", help="The campaign's folder. Its cells are not run again."),
    ] = None,
    data_dir: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where the spec's data files are.  [default: beside it]"),
    ] = None,
    workers: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Cells at a time; 1 starts no Ray.  [default: every CPU]"),
    ] = None,
    address: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Attach to a running Ray cluster.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check the spec and count its cells. Write nothing.")
    ] = False,
    retry_failed: Annotated[
        bool, Option("--retry-failed", help="Run again the cells that failed.")
    ] = False,
    no_report: Annotated[
        bool, Option("--no-report", help="Leave the report to `campaign report`.")
    ] = False,
    quiet: QuietFlag = False,
    json: JsonFlag = False,
) -> None:
    """Run every cell of a spec that the folder lacks, and write the report."""
    if out is None and not dry_run:
        raise InputError("Name the campaign's folder with --out, or only check with --dry-run.")
    folder = None if out is None else _local_folder(out)
    from distbn.campaign.planning import plan_campaign

    if quiet:
        keep_only_warnings()
    campaign = plan_campaign(spec.expanduser(), data_dir and data_dir.expanduser())
    from distbn.campaign.running import preview, run_campaign

    if dry_run or folder is None:
        _summarise(campaign.grid, preview(campaign.grid, folder, retry_failed), None, json)
        return
    try:
        with _progress(quiet) as show:
            counts = run_campaign(campaign, folder, workers, address, retry_failed, show)
    except KeyboardInterrupt:
        print("Stopped. Finished cells are saved; the same command goes on.", file=sys.stderr)
        raise Exit(130) from None
    if not no_report:
        from distbn.campaign.report.writing import write_report

        write_report(folder)
    _summarise(campaign.grid, counts, folder, json)


@app.command()
def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A campaign's folder, finished or not.")],
    metric: Annotated[
        str | None,
        Option(metavar="COLUMN", help="The verdict's main measure.  [default: score, or error]"),
    ] = None,
    within: Annotated[
        float,
        Option(metavar="NATS", help="A run is at the target this near to the best score found."),
    ] = 1.0,
) -> None:
    """Write report.html, and its tables and plots as files."""
    from distbn.campaign.report.writing import write_report

    print(write_report(folder.expanduser(), metric, within))


def _local_folder(out: str) -> Path:
    from distbn.run.folder import refuse_vanishing

    if is_uri(out):
        raise InputError("A campaign appends to its files, so --out must be a folder, not a URI.")
    refuse_vanishing(out)
    return Path(out).expanduser()


def _summarise(grid: "Grid", counts: "CellCounts", folder: Path | None, json: bool) -> None:
    """Without a folder, nothing was run."""
    failed = counts.stored + counts.ran
    del failed["ok"]
    figures: dict[str, Any] = {
        "tables": len(grid.datasets),
        "algorithms": len(grid.variants),
        "cells": counts.cells,
        "stored": counts.stored.total(),
        "ran" if folder else "to_run": counts.to_run,
        "failed": failed.total(),
    }
    if json:
        print_json(figures | ({"out": str(folder)} if folder else {}))
        return
    fields = {name.replace("_", " ").capitalize(): f"{count:,}" for name, count in figures.items()}
    if failed:
        kinds = ", ".join(f"{count:,} {status}" for status, count in failed.items())
        fields["Failed"] += f" ({kinds}); --retry-failed runs them again"
    print_fields(fields | ({"Saved in": str(folder)} if folder else {}))


@contextmanager
def _progress(quiet: bool) -> Iterator[Callable[["CellCounts"], None]]:
    with nullcontext() if quiet else count_progress() as show:

        def note(counts: "CellCounts") -> None:
            if show and (ran := counts.ran.total()):
                show(f"Ran {ran:,} of {counts.to_run:,} cells.", ran, counts.to_run)

        yield note
