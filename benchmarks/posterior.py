"""The posterior sampler: its errors beside exact enumeration, its speed, and what workers gain.

Seconds are CPU seconds of one core, except for `replay`. `alarm` needs bnlearn.
"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import product
from statistics import median
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import distbn
from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.methods import find_method
from benchmarks.replay import MessageCosts, Replay, measure_messages
from benchmarks.support import parser, print_table
from cluster.opening import open_pool
from distbn.run.posterior import PosteriorJob
from tests.posterior.support import (
    default_log_weight,
    exact_arcs,
    exact_shares,
    sampled_arcs,
    sampled_shares,
    summed_arcs,
)
from tests.scoring.measured import random_columns
from tests.support import as_frame, random_table

Row = list[object]


def listed_error(frame: pd.DataFrame, seed: int, **reading: str) -> float:
    """The largest in strengths.csv, or of an arc in relations.csv."""
    frame = frame.loc[:, frame.nunique() > 1]  # the enumeration would give a constant arcs
    with tempfile.TemporaryDirectory() as out:
        result = distbn.learn_posterior(frame, seed=seed, out=out, **reading)
        shares = sampled_shares(pd.read_csv(f"{out}/strengths.csv"), frame.columns)
    exactly = frame.shape[1], default_log_weight(result, frame, **reading)
    errors = shares - exact_shares(*exactly), sampled_arcs(result) - exact_arcs(*exactly)
    return max(np.abs(each).max() for each in errors)


def exact(options: Any) -> Iterator[Row]:
    seeds = range(options.seeds or 5)
    for nodes, rows in product((4, 5), (30, 300, 3000)):
        discrete = [listed_error(as_frame(random_table(seed, nodes, rows)), seed) for seed in seeds]
        frames = (pd.DataFrame(random_columns(seed, [0] * nodes, rows)[0]) for seed in seeds)
        gaussian = [
            listed_error(each, seed, numeric="gaussian") for seed, each in enumerate(frames)
        ]
        yield [nodes, rows, f"{max(discrete):.3f}", f"{max(gaussian):.3f}"]


def summed(options: Any) -> Iterator[Row]:
    """Tables that are wider than a block, and whose parent sets are too many to list."""

    def error(frame: pd.DataFrame, seed: int, **reading: str) -> float:
        result = distbn.learn_posterior(frame, seed=seed, workers=1, **reading)
        expected = summed_arcs(frame.shape[1], default_log_weight(result, frame, **reading))
        return np.abs(sampled_arcs(result) - expected).max()

    seeds, sachs = range(options.seeds or 3), distbn.load("sachs")
    for rows in (30, 300, 3000):
        discrete = [error(sachs.sample(rows, seed=seed), seed) for seed in seeds]
        frames = (pd.DataFrame(random_columns(seed, [0] * 11, rows)[0]) for seed in seeds)
        gaussian = [error(each, seed, numeric="gaussian") for seed, each in enumerate(frames)]
        yield [11, rows, f"{max(discrete):.3f}", f"{max(gaussian):.3f}"]


def independent(options: Any) -> Iterator[Row]:
    """20 columns of 500 rows."""
    for states in (2, 3):
        strongest = []
        for seed in range(options.seeds or 10):
            cells = np.random.default_rng(seed).integers(0, states, (500, 20))
            result = distbn.learn_posterior(pd.DataFrame(cells).add_prefix("c"), workers=1)
            strongest.append(max(result.strengths.strength, default=0))
        clean = f"{sum(each <= 0.5 for each in strongest)} of {len(strongest)}"
        yield [states, clean, f"{median(strongest):.2f}", f"{max(strongest):.2f}"]


def sample_of(network: str, seed: int) -> pd.DataFrame:
    """The rows that a `Case` has."""
    return distbn.load(network).sample(1000, seed=1000 + seed)


def agreement(network: str, tolerance: float, seed: int) -> Row:
    """Ladders share their lists, so a second run with another seed is the sterner test."""
    frame, start = sample_of(network, seed), time.process_time()
    result = distbn.learn_posterior(frame, tolerance=tolerance, seed=seed, workers=1)
    seconds, found = time.process_time() - start, result.diagnostics
    again = distbn.learn_posterior(frame, tolerance=tolerance, seed=seed + 100, workers=1)
    gaps = found["disagreement"], np.abs(sampled_arcs(result) - sampled_arcs(again)).max()
    figures = *(f"{gap:.3f}" for gap in gaps), found["least_effective_size"]
    return [f"{found['sweeps']:,}", *figures, f"{seconds:.1f}"]


def alarm(options: Any) -> Iterator[Row]:
    bootstrap = find_method("boot.strength:resamples=200")
    for seed in range(options.seeds or 3):
        theirs = bootstrap(Case("alarm", 1000, seed)).seconds
        yield [seed, *agreement("alarm", 0.05, seed), f"{theirs:.1f}"]


def andes(options: Any) -> Iterator[Row]:
    return ([seed, *agreement("andes", 0.1, seed)] for seed in range(options.seeds or 3))


def replayed_seconds(frame: pd.DataFrame, workers: int, costs: MessageCosts) -> float:
    """From the ladders' searches to the fitted consensus."""
    pool = Replay(workers, costs)
    with patch.object(PosteriorJob, "_open_pool", return_value=nullcontext(pool)):
        distbn.learn_posterior(frame, tolerance=0.1)
    with pool.paused():
        return pool.seconds


def replay(options: Any) -> Iterator[Row]:
    """The default nine chains leave seven of 16 workers idle."""
    with open_pool(2) as pool:
        costs = measure_messages(pool)
    for network in options.networks:
        frame = sample_of(network, 0)
        alone = replayed_seconds(frame, 1, MessageCosts())
        shared = [replayed_seconds(frame, workers, costs) for workers in (2, 16)]
        yield [network, *(f"{each:.1f}" for each in (alone, *shared, alone / shared[-1]))]


def others(options: Any) -> Iterator[Row]:
    return ([network, *agreement(network, 0.05, 0)] for network in options.networks)


ERRORS = "Variables,Rows,Largest error if discrete,If Gaussian"
AGREEMENT = "Sweeps,Disagreement,With another seed,Least effective size,Seconds"
PARTS = {
    "exact": (exact, ERRORS),
    "summed": (summed, ERRORS),
    "independent": (independent, "States,Tables with no pair above 0.5,Median strongest,Strongest"),
    "alarm": (alarm, f"Sample,{AGREEMENT},Seconds of boot.strength"),
    "andes": (andes, f"Sample,{AGREEMENT}"),
    "others": (others, f"Network,{AGREEMENT}"),
    "replay": (replay, "Network,Seconds of one worker,Of 2,Of 16,Speed-up"),
}

if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("parts", nargs="+", choices=PARTS)
    arguments.add_argument("--seeds", type=int, help="tables of each kind")
    arguments.add_argument(
        "--networks", nargs="+", default=["alarm", "andes"], help="for others and replay"
    )
    chosen = arguments.parse_args()
    distbn.learn_posterior(distbn.load("cancer").sample(50), sweeps=1)  # loads the kernels
    for part, header in map(PARTS.get, chosen.parts):
        print_table(header.split(","), part(chosen))
