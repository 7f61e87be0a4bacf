"""What the benchmarks share."""

import argparse
import logging
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path


def parser(description: str | None) -> argparse.ArgumentParser:
    logging.getLogger("distbn").setLevel(logging.ERROR)
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument(
        "--data-dir", type=Path, help="the folder of reference tables (see docs/performance.md)"
    )
    return arguments


def rscript() -> str:
    found = os.environ.get("RSCRIPT") or shutil.which("Rscript")
    if not found:
        raise SystemExit("bnlearn needs R. Install conda-forge's r-bnlearn, and set RSCRIPT.")
    return found


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time as it is measured."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def mean_and_interval(values: Sequence[float]) -> str:
    """A mean difference, with the half-width of its 95% interval."""
    from scipy import stats

    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return f"{sum(values) / len(values):+,.1f} ± {half:,.1f}"
