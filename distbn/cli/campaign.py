"""`distbn campaign run`, `merge` and `report`."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from cluster.folder import Location, is_uri, title_of
from cluster.interruption import handling_signals
from distbn.cli.options import JsonFlag, QuietFlag
from distbn.cli.output import keep_only_warnings, print_fields, print_json
from distbn.cli.progress import count_progress
from distbn.errors import InputError

if TYPE_CHECKING:
    from distbn.campaign.grid import Grid, Shard
    from distbn.campaign.running import CellCounts


app = Typer(
    help="Compare algorithms on many tables, from one spec.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
NoReportFlag = Annotated[bool, Option("--no-report", help="Leave the report to `campaign report`.")]


@app.command()
def run(
    spec: Annotated[Path, Argument(metavar="SPEC.toml", help="Tables, seeds and algorithms.")],
    out: Annotated[
        str | None,
        Option(metavar="DIR", help="The campaign's folder or URI. No cell in it is run again."),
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
    shard: Annotated[
        str | None,
        Option(metavar="I/N", help="Run part I of N, for `campaign merge`. Implies --workers 1."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check the spec and count its cells. Write nothing.")
    ] = False,
    retry_failed: Annotated[
        bool, Option("--retry-failed", help="Run again the cells that failed.")
    ] = False,
    no_report: NoReportFlag = False,
    quiet: QuietFlag = False,
    json: JsonFlag = False,
) -> None:
    """Run every cell of a spec that the folder lacks, and write the report."""
    if out is None and not dry_run:
        raise InputError("Name the campaign's folder with --out, or only check with --dry-run.")
    folder = None if out is None else _out_folder(out)
    part = None if shard is None else _shard(shard)
    if part and not address:
        workers = workers or 1
    if not dry_run:
        _require_posix()
    from distbn.campaign.planning import plan_campaign

    if quiet:
        keep_only_warnings()
    campaign = plan_campaign(spec.expanduser(), data_dir and data_dir.expanduser())
    from distbn.campaign.running import preview, run_campaign
    from distbn.campaign.shards import shard_folder

    if dry_run or folder is None:
        _summarise(campaign.grid, preview(campaign.grid, folder, retry_failed, part), None, json)
        return
    try:
        # Slurm can deliver one SIGTERM twice, and the second must not cut the saving short.
        with handling_signals(), _progress(quiet) as show:
            counts = run_campaign(campaign, folder, workers, address, retry_failed, show, part)
    except KeyboardInterrupt:
        print("Stopped. Finished cells are saved; the same command goes on.", file=sys.stderr)
        raise Exit(130) from None
    if not (no_report or part):
        from distbn.campaign.report.writing import write_report

        write_report(folder)
    _summarise(campaign.grid, counts, shard_folder(folder, part), json)


@app.command()
def merge(
    folders: Annotated[
        list[str], Argument(metavar="DIR...", help="The --out of each shard, or of them all.")
    ],
    out: Annotated[
        str, Option(metavar="DIR", help="The whole campaign's folder or URI. May be one of them.")
    ],
    partial: Annotated[bool, Option("--partial", help="Merge even if cells are missing.")] = False,
    no_report: NoReportFlag = False,
    json: JsonFlag = False,
) -> None:
    """Join the shards of one spec, and write the results and the report."""
    from distbn.campaign.merging import merge_campaigns

    merged = merge_campaigns(list(map(_location, folders)), folder := _out_folder(out), partial)
    if merged.stored and not no_report:
        from distbn.campaign.report.writing import write_report

        write_report(folder)
    figures = {
        "folders": merged.folders,
        "stored": merged.stored.total(),
        "missing": merged.missing,
    }
    _print_counts(figures, merged.stored, folder, json)


@app.command()
def report(
    folder: Annotated[
        str, Argument(metavar="DIR", help="A campaign's folder or URI, finished or not.")
    ],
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

    print(title_of(write_report(_location(folder), metric, within)))


def _location(text: str) -> Location:
    return text if is_uri(text) else Path(text).expanduser()


def _out_folder(out: str) -> Location:
    from distbn.run.folder import refuse_vanishing

    refuse_vanishing(out)
    return _location(out)


def _shard(text: str) -> "Shard":
    from distbn.campaign.grid import Shard

    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"--shard is I/N with I from 1 to N, such as 1/4 to 4/4, not {text!r}.")
    return Shard(number=int(found[1]), total=int(found[2]))


def _require_posix() -> None:
    from cluster.sandbox import can_sandbox

    if not can_sandbox():
        raise InputError(
            "A campaign stops its cells through process groups, which Windows lacks. Run it under "
            "WSL, Linux or macOS. --dry-run, `campaign merge` and `campaign report` need none."
        )


def _summarise(grid: "Grid", counts: "CellCounts", folder: Location | None, json: bool) -> None:
    """Without a folder, nothing was run."""
    figures = {
        "tables": len(grid.datasets),
        "algorithms": len(grid.variants),
        "cells": counts.cells,
        "stored": counts.stored.total(),
        "ran" if folder else "to_run": counts.to_run,
    }
    _print_counts(figures, counts.stored + counts.ran, folder, json)


def _print_counts(
    figures: dict[str, int], statuses: Counter[str], folder: Location | None, json: bool
) -> None:
    failed = Counter({status: count for status, count in statuses.items() if status != "ok"})
    figures = figures | {"failed": failed.total()}
    if json:
        print_json({**figures, **({"out": title_of(folder)} if folder else {})})
        return
    fields = {name.replace("_", " ").capitalize(): f"{count:,}" for name, count in figures.items()}
    if failed:
        kinds = ", ".join(f"{count:,} {status}" for status, count in failed.items())
        fields["Failed"] += f" ({kinds}); --retry-failed runs them again"
    print_fields(fields | ({"Saved in": title_of(folder)} if folder else {}))


@contextmanager
def _progress(quiet: bool) -> Iterator[Callable[["CellCounts"], None]]:
    with nullcontext() if quiet else count_progress() as show:

        def note(counts: "CellCounts") -> None:
            if show and (ran := counts.ran.total()):
                show(f"Ran {ran:,} of {counts.to_run:,} cells.", ran, counts.to_run)

        yield note
