"""How much sooner more workers come within 0.01% of the best known BIC. Run it on an idle machine.

replay   on any number of workers, by `benchmarks.replay`, against the fastest one-worker setting
real     on two real workers, beside their replay
"""

import math
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.replay import MessageCosts, Replay, measure_messages
from benchmarks.scale import generated
from benchmarks.support import parser, print_table, reference_table
from cluster.opening import open_pool
from cluster.pool import InProcessPool
from distbn.data.read import read_table
from distbn.data.table import Table
from distbn.registry import ALGORITHMS, find_score
from distbn.run.learn import lag_pays
from distbn.run.population import IslandFactory
from distbn.search.problem import Problem
from islands.archipelago import evolve
from islands.topology import Archipelago

BEST_KNOWN = {"link": -1_101_989.0, "plants": -227_012.1, "generated": -5_438_858.3}
SHORTFALL, GIVE_UP_SECONDS = 1e-4, 300
DEFAULT = ALGORITHMS["order-ga"]

Case = tuple[str, Table, int]
"""A table's name, the table, and the number of seeds."""


def load(folder: Path, name: str) -> Table:
    wide = name == "generated"
    frame = generated(2000, 5000, (2, 4), 3)[0] if wide else reference_table(folder, name)
    return read_table(frame).table


def seconds_to_yardstick(name: str, table: Table, seed: int, islands: int, pool: Any) -> float:
    """The search's own stopping rule is off."""
    endless = replace(DEFAULT, values={"generations": 10**9})
    problem = Problem(table, find_score("bic"), seed)
    factory, lag = IslandFactory(problem, [endless], None, islands), int(lag_pays(problem))
    archipelago = Archipelago(islands, DEFAULT.topology, DEFAULT.migrate_every, 1, seed, lag)
    replayed = isinstance(pool, Replay)
    for epoch in evolve(archipelago, factory, pool):
        with pool.paused() if replayed else nullcontext():
            seconds = pool.seconds if replayed else epoch.seconds
            best = factory.after_exchange([report.status for report in epoch.reports])[0].score
        if best >= BEST_KNOWN[name] * (1 + SHORTFALL):
            return seconds
        if seconds > GIVE_UP_SECONDS:
            break
    return math.inf


def median_seconds(name: str, table: Table, seeds: int, islands: int, pool: Any) -> float:
    times = [seconds_to_yardstick(name, table, seed, islands, pool) for seed in range(seeds)]
    print(name, islands, type(pool).__name__, *(f"{each:.2f}" for each in times), file=sys.stderr)
    return median(times)


def one_worker(case: Case, islands: Sequence[int]) -> tuple[float, list[str]]:
    """The seconds of the fastest setting, and a cell for each."""
    times = [median_seconds(*case, each, InProcessPool()) for each in islands]
    return min(times), [f"{each:.1f}" for each in times]


def cell(seconds: float, alone: float) -> str:
    return f"{seconds:.2f} ({alone / seconds:.2f}×)"


def replay_row(case: Case, options: Any, costs: MessageCosts) -> list[str]:
    """Each worker has one island."""
    alone, cells = one_worker(case, options.islands)
    times = [median_seconds(*case, each, Replay(each, costs)) for each in options.workers]
    return [*cells, *(cell(each, alone) for each in times)]


def real_row(case: Case, options: Any, costs: MessageCosts) -> list[str]:
    alone, cells = one_worker(case, options.islands)
    replayed = median_seconds(*case, options.real_islands, Replay(2, costs))
    with open_pool(2) as pool:
        real = median_seconds(*case, options.real_islands, pool)
    return [*cells, cell(real, alone), cell(replayed, alone)]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("part", choices=["replay", "real"])
    arguments.add_argument("--tables", nargs="+", choices=BEST_KNOWN, default=list(BEST_KNOWN))
    arguments.add_argument("--islands", nargs="+", type=int, default=[1, 16], help="on one worker")
    arguments.add_argument("--workers", nargs="+", type=int, default=[16, 64], help="to replay")
    arguments.add_argument("--real-islands", type=int, default=2, help="on the two real workers")
    arguments.add_argument("--seeds", type=int, default=5)
    options = arguments.parse_args()
    with open_pool(2) as ray_pool:
        costs = measure_messages(ray_pool)
    print(
        f"A call takes {costs.call * 1e3:.2f} ms of the driver, {costs.latency * 1e3:.2f} ms more "
        f"on the way, and {costs.byte * 1e9:.2f} ms a megabyte.\n"
    )
    row, several = {
        "replay": (replay_row, [f"{each} workers, s" for each in options.workers]),
        "real": (real_row, ["Two workers, s", "Their replay, s"]),
    }[options.part]
    cases = ((name, load(options.data_dir, name), options.seeds) for name in options.tables)
    print_table(
        ["Table", *(f"One worker, --islands {each}, s" for each in options.islands), *several],
        ([case[0], *row(case, options, costs)] for case in cases),
    )
