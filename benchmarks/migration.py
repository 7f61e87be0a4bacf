"""Does migration help? Four islands, joined or isolated, beside one population four times as large.

Each cell is the mean difference in score from the isolated islands over paired seeds, with a 95%
interval, at an equal number of evaluations. Higher is better.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import distbn
from benchmarks.support import mean_and_interval, parser, print_table

ROWS = 1000
ISLANDS = 4
ALGORITHMS, NETWORKS = ("esl-ga", "bvd-mpso", "op-pso-de", "bnc-pso"), ("insurance", "alarm")
JOINED = {
    "ring, every 1": {"topology": "ring", "migrate_every": 1},
    "ring, every 5": {"topology": "ring", "migrate_every": 5},
    "ring, every 20": {"topology": "ring", "migrate_every": 20},
    "ring, every 5, 3 migrants": {"topology": "ring", "migrate_every": 5, "migrants": 3},
    "complete, every 5": {"topology": "complete", "migrate_every": 5},
    "random, every 5": {"topology": "random", "migrate_every": 5},
}


def scores_for_seed(frame: pd.DataFrame, algorithm: str, seed: int) -> list[float]:
    """Isolated islands, one population, and then each layout of JOINED."""

    def run(**options: Any) -> distbn.Result:
        return distbn.learn(frame, algorithm=algorithm, seed=seed, workers=1, **options)

    isolated = run(islands=ISLANDS, topology="none", migrate_every=1)
    settings = isolated.settings["set"][algorithm]
    larger = {key: ISLANDS * settings[key] for key in ("population", "elites") if key in settings}
    results = [isolated, run(islands=1, migrate_every=1, set=larger)]
    results += [run(islands=ISLANDS, **layout) for layout in JOINED.values()]
    budget = min(result.evaluations for result in results)
    return [best_within(result.history, budget) for result in results]


def best_within(history: pd.DataFrame, budget: int) -> float:
    """The best score at the barrier nearest to `budget` evaluations."""
    epochs = history.groupby("epoch").agg({"evaluations": "sum", "best": "max"})
    return epochs.best[(epochs.evaluations - budget).abs().idxmin()]


def rows(algorithms: list[str], seeds: int) -> Iterator[list[str]]:
    for algorithm in algorithms:
        for network in NETWORKS:
            frame = distbn.load(network).sample(ROWS)
            scores = np.array([scores_for_seed(frame, algorithm, seed) for seed in range(seeds)])
            gains = map(mean_and_interval, (scores[:, 1:] - scores[:, :1]).T)
            yield [algorithm, network, f"{scores[:, 0].mean():,.1f}", *gains]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--seeds", type=int, default=10)
    arguments.add_argument("--algorithms", nargs="+", choices=ALGORITHMS, default=ALGORITHMS)
    options = arguments.parse_args()
    header = ["Algorithm", "Network", "Isolated", "one population", *JOINED]
    print_table(header, rows(options.algorithms, options.seeds))
