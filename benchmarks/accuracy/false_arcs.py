"""How sure each command is of false arcs: among independent columns, and binned measurements."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import distbn
from benchmarks.accuracy.methods import find_command
from benchmarks.gaussian import Case, gaussian_network
from benchmarks.support import parser, print_table

INDEPENDENT_COLUMNS, INDEPENDENT_ROWS = 20, 500
MEASURED = Case(variables=12, degree=2, rows=2_000)
LEVELS = (0.5, 0.9, 0.99)


def independent_columns(seed: int) -> pd.DataFrame:
    """Of two to four states, with uneven shares."""
    rng = np.random.default_rng(seed)
    shares = (rng.dirichlet(np.full(rng.integers(2, 5), 3)) for _ in range(INDEPENDENT_COLUMNS))
    columns = [rng.choice(len(each), INDEPENDENT_ROWS, p=each) for each in shares]
    return pd.DataFrame(np.transpose(columns)).add_prefix("v")


def on_independent_columns(method: str, tables: int) -> Iterator[object]:
    results = (find_command(method)(independent_columns(seed)) for seed in range(tables))
    strongest = [max(each.strengths.strength, default=0) for each in results]
    yield from (method, sum(each <= 0.5 for each in strongest), f"{max(strongest):.2f}")


def on_binned_measurements(method: str, tables: int) -> Iterator[object]:
    networks = (gaussian_network(MEASURED, seed) for seed in range(tables))
    pairs = pd.concat(_judged(find_command(method)(frame), dag.arcs) for frame, dag in networks)
    yield method
    for level in LEVELS:
        strong = pairs[pairs.strength >= level]
        yield f"{(~strong.adjacent).sum()} of {len(strong)}"


def _judged(result: distbn.Result, arcs: list[tuple[str, str]]) -> pd.DataFrame:
    true, pairs = set(map(frozenset, arcs)), result.strengths
    return pairs.assign(adjacent=[frozenset(each) in true for each in pairs[["from", "to"]].values])


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("kind", choices=["independent", "binned"])
    arguments.add_argument(
        "--methods", nargs="+", default=["posterior", "ensemble", "ensemble-0.1"]
    )
    arguments.add_argument("--tables", type=int, default=10)
    given = arguments.parse_args()
    measure, header = {
        "independent": (on_independent_columns, ["Tables with no pair over 0.5", "Strongest pair"]),
        "binned": (on_binned_measurements, [f"False pairs at {each} or more" for each in LEVELS]),
    }[given.kind]
    print_table(["", *header], (list(measure(each, given.tables)) for each in given.methods))
