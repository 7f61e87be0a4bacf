"""What the papers leave open, measured: each alternative beside the default, on paired seeds.

Each cell is the mean change in score with a 95% interval. Higher is better.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import distbn
from benchmarks.support import mean_and_interval, parser, print_table

NETWORKS = ("asia", "insurance", "alarm")
ROWS = 1000
ALTERNATIVES: dict[str, list[tuple[str, Any]]] = {
    "esl-ga": [("elite_threshold", 0.5)],
    "op-pso-de": [
        ("opposition", "complement"),
        ("opposition", "none"),
        ("mutation", "probability"),
        ("test_depth", 1),
        ("test_depth", 10),
    ],
    "bnc-pso": [
        ("cycles", "feedback-arcs"),
        ("cycles", "back-arcs"),
        ("start_arcs", 0.25),
        ("start_arcs", 2),
        ("generations", 100),
    ],
    "bvd-mpso": [
        ("alpha", "particle"),
        ("reversal", 0),
        ("reversal", 1),
        ("start_arcs", 0.5),
        ("start_arcs", 2),
        ("generations", 100),
        ("generations", 1000),
    ],
}


@cache
def sample(network: str) -> pd.DataFrame:
    return distbn.load(network).sample(ROWS)


@cache
def scores(algorithm: str, network: str, seeds: int, *changes: tuple[str, Any]) -> np.ndarray:
    options = {"algorithm": algorithm, "set": dict(changes), "workers": 1}
    return np.array([distbn.learn(sample(network), seed=s, **options).score for s in range(seeds)])


def rows(seeds: int) -> Iterator[list[str]]:
    for algorithm, changes in ALTERNATIVES.items():
        for change in changes:
            gains = [
                scores(algorithm, network, seeds, change) - scores(algorithm, network, seeds)
                for network in NETWORKS
            ]
            yield [algorithm, f"`{change[0]}={change[1]}`", *map(mean_and_interval, gains)]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--seeds", type=int, default=10)
    print_table(["Algorithm", "Alternative", *NETWORKS], rows(arguments.parse_args().seeds))
