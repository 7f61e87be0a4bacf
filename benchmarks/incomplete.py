"""Learning from tables with blanks.

accuracy   the class SHD on 2,000 rows with 20% blanks, beside bnlearn's structural.em
gaussian   the class SHD on 1,000 rows with measurements, beside the complete rows alone
scale      100,000 rows of andes with 20% blanks, beside the complete table
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import distbn
from benchmarks.gaussian import Case, gaussian_network, mixed_network, shd
from benchmarks.scale import watch
from benchmarks.support import parser, print_table, reference_table
from distbn.campaign.peers import bnlearn
from distbn.graph.dag import Arc, Dag
from distbn.graph.metrics import compare

ROWS, RATE = 2000, 0.2
MECHANISMS = ("cells", "modules", "dependent")


def chances(frame: pd.DataFrame, rng: np.random.Generator) -> NDArray[np.float64]:
    """A fifth of the columns have no blanks. The others have more where one of those says so."""
    columns = rng.permutation(frame.shape[1])
    causes, chance = columns[: len(columns) // 5], np.zeros(frame.shape)
    for column in columns[len(causes) :]:
        cause = frame.iloc[:, rng.choice(causes)]
        states = rng.permutation(sorted(set(cause)))
        odds = 1 + 3 * cause.isin(states[: max(len(states) // 2, 1)]).to_numpy()
        chance[:, column] = RATE * odds / odds.mean()
    return chance


def with_blanks(frame: pd.DataFrame, mechanism: str, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    draws = rng.random(frame.shape)
    if mechanism == "modules":  # five columns share one draw
        draws = draws[:, rng.permutation(frame.shape[1]) // 5]
    return frame.mask(draws < (chances(frame, rng) if mechanism == "dependent" else RATE))


def by_distbn(frame: pd.DataFrame, missing: str) -> tuple[list[Arc], float]:
    start = time.process_time()
    result = distbn.learn(frame, missing=missing, categorical="all", workers=1)
    return list(result.network.arcs), time.process_time() - start


def by_bnlearn(frame: pd.DataFrame) -> tuple[list[Arc], float]:
    with tempfile.NamedTemporaryFile(suffix=".csv") as table:
        frame.loc[:, frame.nunique() > 1].to_csv(table.name, index=False)  # it refuses constants
        command = [bnlearn.require(), Path(__file__).with_suffix(".R"), table.name]
        seconds, *arcs = subprocess.check_output(command, text=True).splitlines()
    return [tuple(line.split()) for line in arcs], float(seconds)


def accuracy(name: str, frame: pd.DataFrame, masks: int, peer_masks: int) -> Iterator[list[str]]:
    truth = Dag(frame.columns, distbn.load(name).arcs)

    def cell(results: list[tuple[list[Arc], float]]) -> str:
        edits = [compare(Dag(frame.columns, arcs), truth).shd_cpdag for arcs, _ in results]
        seconds = [each for _, each in results]
        return f"{np.mean(edits):.1f} / {np.mean(seconds):.1f}" if results else "not run"

    by_distbn(with_blanks(frame[:50], "cells", 0), "em")  # loads the kernels
    complete = cell([by_distbn(frame, "state")])
    for mechanism in MECHANISMS:
        tables = [with_blanks(frame, mechanism, seed) for seed in range(masks)]
        ours = [cell([by_distbn(each, missing) for each in tables]) for missing in ("em", "state")]
        yield [name, mechanism, complete, *ours, cell(list(map(by_bnlearn, tables[:peer_masks])))]


def on_measurements(seeds: int) -> Iterator[list[str]]:
    """Each seed has its own network. A table with fewer than ten complete rows is not tried."""

    def cell(tables: list[tuple[pd.DataFrame, Dag]]) -> str:
        if min(len(frame) for frame, _ in tables) < 10:
            return "too few rows"
        start, options = time.process_time(), {"numeric": "gaussian", "missing": "em", "workers": 1}
        learned = [(distbn.learn(frame, **options).network, truth) for frame, truth in tables]
        edits = [shd(Dag(truth.nodes, network.arcs), truth) for network, truth in learned]
        return f"{np.mean(edits):.1f} / {(time.process_time() - start) / len(tables):.1f}"

    kinds = {
        "Gaussian, 50, 4": partial(gaussian_network, Case(50, 4)),
        "Mixed, 20, 3": partial(mixed_network, Case(20, 3), strict=False),
    }
    for title, make in kinds.items():
        small = with_blanks(make(0)[0].iloc[:50, :6], "cells", 0)
        distbn.learn(small, numeric="gaussian")  # loads the kernels
        complete = cell(tables := [make(seed) for seed in range(1, seeds + 1)])
        for rate in 0.1, 0.2:
            rng = np.random.default_rng(0)
            blanked = [(frame.mask(rng.random(frame.shape) < rate), dag) for frame, dag in tables]
            dropped = [(frame.dropna(), dag) for frame, dag in blanked]
            yield [title, f"{rate:.0%}", complete, cell(blanked), cell(dropped)]


def scale() -> Iterator[list[str]]:
    truth = distbn.load("andes")
    frame = truth.sample(100_000)
    for title, table in {"complete": frame, "blanks": with_blanks(frame, "cells", 0)}.items():
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(data := f"{folder}/data.csv", index=False)
            options = ["--missing", "em", "--workers", "1", "--out", f"{folder}/run", "--quiet"]
            seconds, peak = watch([sys.executable, "-m", "distbn", "learn", data, *options])
            edits = distbn.compare(f"{folder}/run", truth).shd_cpdag
        yield [title, f"{seconds:.0f}", f"{peak / 1e6:.0f}", str(edits)]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("part", choices=["accuracy", "gaussian", "scale"])
    arguments.add_argument("--networks", nargs="+", default=["alarm", "insurance"])
    arguments.add_argument("--masks", type=int, default=5)
    arguments.add_argument("--peer-masks", type=int, default=5, help="those that bnlearn gets too")
    options = arguments.parse_args()
    if options.part == "scale":
        print_table(["Table", "Whole command, s", "MB", "SHD"], scale())
    elif options.part == "gaussian":
        print_table(["Network", "Blanks", "Complete", "em", "drop"], on_measurements(options.masks))
    else:
        frames = {name: reference_table(options.data_dir, name)[:ROWS] for name in options.networks}
        counts = options.masks, options.peer_masks
        print_table(
            ["Network", "Blanks", "Complete", "em", "state", "bnlearn"],
            (row for name, frame in frames.items() for row in accuracy(name, frame, *counts)),
        )
