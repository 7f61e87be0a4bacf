"""The default beside bnlearn's tabu, and pyAgrum's and pgmpy's hill climbing, on one core.

Every network is scored by distbn, with BIC. "Reached in" is how long distbn takes to return a
network at least as good as the peer's: the run with the shortest sufficient time limit on a
ladder, as the median over seeds. Run it on an idle machine.
"""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

import pandas as pd

import distbn
from benchmarks.support import REFERENCE_TABLES, parser, print_table, reference_table, run_peer

PEERS = ("bnlearn-tabu", "pyagrum-hc", "pgmpy-hc")
# Past these numbers of variables, a peer takes many minutes.
MOST_VARIABLES = {"pyagrum-hc": 500, "pgmpy-hc": 60}
SHORTEST_LIMIT, LADDER_STEP = 0.002, 1.3


def seconds_to_reach(frame: pd.DataFrame, score: float, seed: int) -> float:
    limit = SHORTEST_LIMIT
    while True:
        result = distbn.learn(frame, time_limit=limit, seed=seed, workers=1)
        if result.score >= score - 1e-3:
            return result.seconds
        if result.stopped_because != "time limit":
            return float("inf")
        limit *= LADDER_STEP


def rows(folder: Path, tables: list[str], seeds: int) -> Iterator[list[str]]:
    for name in tables:
        frame = reference_table(folder, name)
        ours = distbn.learn(frame, workers=1)
        yield [name, "**distbn**", f"{ours.score:,.1f}", f"{ours.seconds:.3g}", "", ""]
        for peer in PEERS:
            if frame.shape[1] <= MOST_VARIABLES.get(peer, frame.shape[1]):
                score, seconds = run_peer(peer, frame)
                reached = median(seconds_to_reach(frame, score, seed) for seed in range(seeds))
                times = (f"{value:.3g}" for value in (seconds, reached, seconds / reached))
                yield ["", peer, f"{score:,.1f}", *times]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument(
        "--tables", nargs="+", choices=REFERENCE_TABLES, default=REFERENCE_TABLES
    )
    arguments.add_argument("--seeds", type=int, default=3)
    options = arguments.parse_args()
    header = ["Table", "Learner", "BIC", "Seconds", "Reached in", "Times sooner"]
    print_table(header, rows(options.data_dir, options.tables, options.seeds))
