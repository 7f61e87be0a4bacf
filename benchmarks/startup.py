"""A whole `distbn learn` on a small table, and its first run, beside another checkout's."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.support import parser, print_table, reference_table

ROOT = Path(__file__).parents[1]


class Seconds(NamedTuple):
    whole: float
    cpu: float
    outside_search: float


def learn(checkout: Path, table: Path, cache: Path) -> Seconds:
    variables = {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": str(cache)}
    variables["PYTHONDONTWRITEBYTECODE"] = ""  # an installed package has its bytecode
    with tempfile.TemporaryDirectory() as folder:
        start, cpu = time.perf_counter(), cpu_of_children()
        done = subprocess.run(
            [sys.executable, "-m", "distbn", "learn", table, "--out", "run", "--json"],
            cwd=folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        whole, cpu = time.perf_counter() - start, cpu_of_children() - cpu
    if done.returncode:
        raise SystemExit(done.stderr)
    return Seconds(whole, cpu, whole - json.loads(done.stdout)["seconds"])


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def medians(table: Path, checkouts: list[Path], caches: list[Path]) -> list[Seconds]:
    """A run of each checkout for each cache. They take turns, so that noise falls on all alike."""
    rounds = [
        [learn(checkout, table, cache / str(place)) for place, checkout in enumerate(checkouts)]
        for cache in caches
    ]
    return [
        Seconds(*map(statistics.median, zip(*runs, strict=True)))
        for runs in zip(*rounds, strict=True)
    ]


def rows(table: Path, checkouts: list[Path], first_runs: int, runs: int) -> Iterator[list[str]]:
    empty = [table.with_name(f"cache-{each}") for each in range(first_runs)]
    first, later = medians(table, checkouts, empty), medians(table, checkouts, empty[:1] * runs)
    for title, seconds in {
        "First run": [each.whole for each in first],
        "First run, CPU": [each.cpu for each in first],
        "Later run": [each.whole for each in later],
        "Later run, CPU": [each.cpu for each in later],
        "Later run, outside the search": [each.outside_search for each in later],
    }.items():
        ratios = [f"{seconds[0] / other:.2f}" for other in seconds[1:]]
        yield [title, *(f"{each:.2f}" for each in seconds), *ratios]


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--against", type=Path, help="a checkout of another version")
    options.add_argument("--first-runs", type=int, default=3, help="runs with an empty cache")
    options.add_argument("--runs", type=int, default=15, help="runs with a full one")
    given = options.parse_args()
    if min(given.first_runs, given.runs) < 1:
        options.error("--first-runs and --runs must be at least 1")
    if given.against and not (given.against / "distbn" / "__main__.py").is_file():
        options.error(f"{given.against} is not a checkout of distbn")
    others = [given.against.resolve()] if given.against else []
    with tempfile.TemporaryDirectory() as scratch:
        alarm = Path(scratch, "alarm.csv")
        reference_table(given.data_dir, "alarm").to_csv(alarm, index=False)
        print_table(
            ["Seconds", "This checkout", *(["The other", "Ratio"] if others else [])],
            rows(alarm, [ROOT, *others], given.first_runs, given.runs),
        )
