"""A campaign of many small cells: its cost beyond the searches, its memory, and a kill -9.

Overhead is a worker's time for one cell, less the search: wall-clock time, times the workers,
less the `seconds` of all cells, over the cells. It includes the start of Ray and of the workers.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks.support import parser, print_table

SPEC = 'networks = ["asia"]\nrows = [100]\nseeds = {}\nalgorithms = ["hc", "mwst"]\n'


class Watch(NamedTuple):
    seconds: float
    megabytes: list[float]
    """The driver's resident memory, each time another tenth of the cells had ended."""


def lines_in(path: Path) -> Callable[[], int]:
    """A counter that reads only what is new."""
    count = offset = 0

    def counter() -> int:
        nonlocal count, offset
        if path.exists():
            with path.open("rb") as file:
                file.seek(offset)
                count, offset = count + file.read().count(b"\n"), file.tell()
        return count

    return counter


def watch(spec: Path, out: Path, workers: int, cells: int, kill_at: int | None = None) -> Watch:
    options = ["--out", out, "--workers", str(workers), "--no-report", "--quiet"]
    command = [sys.executable, "-m", "distbn", "campaign", "run", spec, *options]
    start, ended, megabytes = time.perf_counter(), lines_in(out / "cells.jsonl"), []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as driver:
        while driver.poll() is None:
            if len(megabytes) < min(10 * ended() // cells, 9):
                pages = int(Path(f"/proc/{driver.pid}/statm").read_text().split()[1])
                megabytes.append(pages * resource.getpagesize() / 1e6)
            if kill_at and ended() >= kill_at:
                driver.kill()
            time.sleep(0.1)
    if driver.returncode != (-9 if kill_at else 0):
        raise SystemExit(f"The campaign ended with status {driver.returncode}.")
    return Watch(time.perf_counter() - start, megabytes)


def overhead(spec: Path, out: Path, workers: int, cells: int) -> list[object]:
    seconds, megabytes = watch(spec, out, workers, cells)
    results = pd.read_parquet(out / "results.parquet", columns=["status", "seconds"])
    assert len(results) == cells and (results["status"] == "ok").all()
    searching = results["seconds"].sum()
    return [
        workers,
        f"{cells:,}",
        f"{seconds:.1f}",
        f"{1000 * searching / cells:.1f}",
        f"{1000 * (seconds * workers - searching) / cells:.1f}",
        f"{megabytes[0]:.0f} → {megabytes[-1]:.0f}",
    ]


def kill_and_resume(spec: Path, out: Path, whole: Path, workers: int, cells: int) -> list[object]:
    watch(spec, out, workers, cells, kill_at=cells // 2)
    before = lines_in(out / "cells.jsonl")()
    watch(spec, out, workers, cells)
    keys = [json.loads(line)["key"] for line in (out / "cells.jsonl").read_bytes().splitlines()]
    ours, theirs = (pd.read_parquet(each / "results.parquet")["score"] for each in (out, whole))
    return [f"{before:,}", cells - len(set(keys)), len(keys) - len(set(keys)), ours.equals(theirs)]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--cells", type=int, default=10_000)
    arguments.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    given = arguments.parse_args()
    cells, last = given.cells // 2 * 2, given.workers[-1]
    with tempfile.TemporaryDirectory() as scratch:
        (spec := Path(scratch, "spec.toml")).write_text(SPEC.format(cells // 2))
        print_table(
            ["Workers", "Cells", "Seconds", "Search, ms", "Overhead, ms", "Driver MB, 10% → 90%"],
            (overhead(spec, Path(scratch, str(each)), each, cells) for each in given.workers),
        )
        print_table(
            ["Cells before kill -9", "Lost", "Doubled", "Same scores"],
            [kill_and_resume(spec, Path(scratch, "killed"), Path(scratch, str(last)), last, cells)],
        )
