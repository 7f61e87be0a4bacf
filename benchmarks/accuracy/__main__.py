"""Class SHD, squared error and calibration of the strengths, beside bnlearn and pyAgrum.

Defaults are chosen on the half `tuning` alone. SHD and squared error are for each true arc, as
means over the tables; lower is better. Every run is kept in --store, and is not made again.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks.accuracy.cases import HALVES, ROWS, Case, cases
from benchmarks.accuracy.methods import Outcome, find_method
from benchmarks.support import parser, print_table
from distbn.files import atomic

METHODS = (
    *("posterior:max_sweeps=2000", "ensemble", "ensemble-0.1", "learn"),
    *("boot.strength", "bnlearn-tabu", "pyagrum-miic"),
)
BANDS = (0.05, 0.2, 0.4, 0.6, 0.8, 0.9, 1)
"""Of strengths. Each holds its lower end, and the last its upper end too."""

Outcomes = Mapping[Case, Outcome]
Row = list[object]


def stored(store: Path, method: str, case: Case) -> Outcome:
    path = store / method.replace(":", " ") / f"{case}.json"
    if not path.exists():
        outcome = find_method(method)(case)
        with atomic(path) as draft:
            draft.write_text(json.dumps(outcome._asdict()))
    return Outcome(**json.loads(path.read_text()))


def per_true_arc(outcomes: Sequence[Outcome]) -> str:
    shd = mean(each.shd / len(each.true) for each in outcomes)
    return f"{shd:.3f} / {mean(each.squared_error / len(each.true) for each in outcomes):.3f}"


def grouped(found: Mapping[str, Outcomes], key: str) -> Iterator[Row]:
    """A header, and then a row for each method."""
    groups = list(dict.fromkeys(getattr(case, key) for case in next(iter(found.values()))))
    yield ["SHD / squared error", *groups, "All", "CPU s"]
    for method, outcomes in found.items():
        parts = [[outcomes[c] for c in outcomes if getattr(c, key) == group] for group in groups]
        seconds = mean(each.seconds for each in outcomes.values())
        yield [method, *map(per_true_arc, [*parts, list(outcomes.values())]), f"{seconds:.2f}"]


def calibration(found: Mapping[str, Outcomes]) -> Iterator[Row]:
    yield ["Truly adjacent (pairs)", *(f"{low} to {high}" for low, high in pairwise(BANDS))]
    for method, outcomes in found.items():
        true, false = (
            np.histogram([s for each in outcomes.values() for s in getattr(each, kind)], BANDS)[0]
            for kind in ("true", "false")
        )
        counts = zip(true.tolist(), (true + false).tolist(), strict=True)
        yield [method, *(f"{some / n:.0%} ({n:,})" if n else "" for some, n in counts)]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("half", choices=HALVES)
    arguments.add_argument("--store", type=Path, required=True, help="a folder")
    arguments.add_argument(
        "--methods", nargs="+", default=METHODS, help="with options, as ensemble:score=bdeu,ess=10"
    )
    arguments.add_argument("--rows", nargs="+", type=int, default=ROWS)
    arguments.add_argument("--samples", type=int, default=1, help="of each network and size")
    given = arguments.parse_args()
    tables = list(cases(HALVES[given.half], given.rows, given.samples))
    results = {
        method: {case: stored(given.store, method, case) for case in tables}
        for method in given.methods
    }
    for header, *rows in (
        grouped(results, "rows"),
        grouped(results, "network"),
        calibration(results),
    ):
        print_table(list(map(str, header)), rows)
