"""What a second core and migration are worth. Run it on an idle machine.

minute    the default on each table, with two workers and a limit of 60 s
workers   four islands for a fixed number of generations on one worker and on two, Ray's start aside
islands   the default beside isolated islands and one population, at equal time on one core
islands2  the same on two cores, of which one population can use only one
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import distbn
from benchmarks.support import (
    REFERENCE_TABLES,
    mean_and_interval,
    parser,
    print_table,
    reference_table,
)
from cluster.opening import open_pool

FIXED_WORK = [  # table, algorithm and generations: about a minute or more on one core
    ("link", "order-ga", 60),
    ("link", "order-ga", 180),
    ("plants", "order-ga", 150),
    ("andes", "esl-ga", 150),
    ("andes", "bvd-mpso", 400),
]
SECONDS = {"link": 20, "plants": 10}
SEEDS = range(10)
LAYOUTS = [{"topology": "none"}, {}, {"islands": 1, "set": {"population": 12}}]
LAYOUT_HEADER = ["Table", "Seconds", "Isolated", "Migrating", "One population"]


def minute(folder: Path, tables: list[str]) -> Iterator[list[str]]:
    with open_pool(2):
        for name in tables or REFERENCE_TABLES:
            result = distbn.learn(reference_table(folder, name), workers=2, time_limit=60)
            yield [name, f"{result.score:,.1f}", f"{result.seconds:.1f}", result.stopped_because]


def workers(folder: Path, tables: list[str]) -> Iterator[list[str]]:
    for name, algorithm, generations in FIXED_WORK:
        if tables and name not in tables:
            continue
        frame = reference_table(folder, name)
        work = {"algorithm": algorithm, "islands": 4, "generations": generations}
        one, two = (distbn.learn(frame, workers=n, **work) for n in (1, 2))
        assert one.network.arcs == two.network.arcs
        times = f"{one.seconds:.1f}", f"{two.seconds:.1f}", f"{one.seconds / two.seconds:.2f}"
        yield [name, algorithm, str(generations), *times]


def islands(folder: Path, tables: list[str], cores: int) -> Iterator[list[str]]:
    for name in tables or SECONDS:
        frame = reference_table(folder, name)
        budget = {"time_limit": SECONDS[name], "generations": 10**6, "workers": cores}
        with open_pool(cores):
            by_seed = [  # the layouts take turns, so that a slow spell hits all alike
                [distbn.learn(frame, seed=seed, **budget, **layout).score for layout in LAYOUTS]
                for seed in SEEDS
            ]
        isolated, *others = np.transpose(by_seed)
        gains = (mean_and_interval(scores - isolated) for scores in others)
        yield [name, str(SECONDS[name]), f"{isolated.mean():,.1f}", *gains]


PARTS = {
    "minute": (minute, ["Table", "BIC", "Seconds", "Stopped"]),
    "workers": (workers, ["Table", "Algorithm", "Generations", "One worker, s", "Two, s", "Ratio"]),
    "islands": (partial(islands, cores=1), LAYOUT_HEADER),
    "islands2": (partial(islands, cores=2), LAYOUT_HEADER),
}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("part", choices=list(PARTS))
    arguments.add_argument("--tables", nargs="+", choices=REFERENCE_TABLES, default=[])
    options = arguments.parse_args()
    rows, header = PARTS[options.part]
    print_table(header, rows(options.data_dir, options.tables))
