"""What `learn --prove` proves, and what it and `exact` cost on one core.

python -m benchmarks.proofs [--data-dir DIR] [--cases alarm:3 ...] [--variables 20 25]
"""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import distbn
from benchmarks.support import parser, print_table, reference_table

CASES = ("insurance:3", "insurance:15", "alarm:3", "alarm:4", "hailfinder:3", "hepar2:3")
PROOF_HEADER = ("Table", "Variables", "Parents", "BIC", "Gain", "Gap", "Search, s", "With proof, s")


def timed(frame: pd.DataFrame, **options: Any) -> tuple[distbn.Result, float]:
    """With its CPU seconds."""
    start = time.process_time()
    return distbn.learn(frame, workers=1, **options), time.process_time() - start


def proofs(folder: Path | None, cases: Sequence[str], limit: float) -> Iterator[list[object]]:
    for name, parents in (case.split(":") for case in cases):
        frame = reference_table(folder, name)
        searched, search_seconds = timed(frame, max_parents=int(parents))
        proved, seconds = timed(frame, max_parents=int(parents), prove=True, time_limit=limit)
        gap = "no bound" if proved.bound is None else f"{proved.bound - proved.score:,.1f}"
        scores = f"{proved.score:,.3f}", f"{proved.score - searched.score:.1f}"
        times = f"{search_seconds:.1f}", f"{seconds:.1f}"
        yield [name, frame.shape[1], parents, *scores, "optimal" if proved.optimal else gap, *times]


def exact_runs(folder: Path | None, sizes: Sequence[int]) -> Iterator[list[object]]:
    table = reference_table(folder, "insurance")
    for size in sizes:
        runs = [timed(table.iloc[:, :size], algorithm="exact", max_parents=k) for k in (3, 15)]
        yield [size, *(f"{seconds:.1f}" for _, seconds in runs)]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--cases", nargs="*", default=CASES, metavar="TABLE:PARENTS")
    arguments.add_argument("--variables", nargs="*", type=int, default=(15, 20, 25))
    arguments.add_argument("--time-limit", type=float, default=600)
    given = arguments.parse_args()
    for options in ({"prove": True}, {"algorithm": "exact"}):  # to load the kernels
        timed(distbn.load("asia").sample(100), **options)
    print_table(PROOF_HEADER, proofs(given.data_dir, given.cases, given.time_limit))
    header = "Variables of insurance", "Up to 3 parents, s", "Up to 15, s"
    print_table(header, exact_runs(given.data_dir, given.variables))


if __name__ == "__main__":
    main()
