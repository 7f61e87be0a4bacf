"""How the defaults of `ensemble` were chosen, on networks that no other benchmark of it uses.

SHD is between equivalence classes. It and the squared error of the strengths are divided by the
true network's arcs, then averaged over networks and samples. Lower is better. Needs --data-dir.
"""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import product
from math import comb
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import distbn
from benchmarks.ensemble_methods import judge, load_kernels, ours
from benchmarks.support import parser, print_table
from distbn.run.ensemble.options import RESAMPLINGS
from distbn.run.options import SCORES

NETWORKS = ("cancer", "earthquake", "survey", "sachs", "credit", "child", "water", "hailfinder")
ROWS = (100, 500, 2000)
QUICK = {"algorithm": "order-ga", "resamples": 30}

Options = dict[str, Any]


class Case(NamedTuple):
    truth: distbn.Network
    frame: pd.DataFrame
    seed: int

    def per_arc(self, shd: float, brier: float) -> tuple[float, float]:
        arcs = len(self.truth.arcs)
        return shd / arcs, brier * comb(len(self.truth.variables), 2) / arcs


def make_cases(data_dir: Path, samples: int) -> list[Case]:
    networks = [distbn.load(data_dir / "networks" / f"{name}.bif.gz") for name in NETWORKS]
    grid = product(ROWS, networks, range(samples))
    return [Case(truth, truth.sample(rows, seed), seed) for rows, truth, seed in grid]


def measure(cases: Sequence[Case], options: Options) -> list[str]:
    """SHD at each number of rows and in all, the squared error, and the seconds of one run."""
    method = ours(distbn.learn_ensemble, **options)
    outcomes = [method(case.frame, case.truth, case.seed) for case in cases]
    errors = [
        case.per_arc(each.shd, each.brier) for case, each in zip(cases, outcomes, strict=True)
    ]
    shd, squared = np.transpose(errors)
    figures = [*shd.reshape(len(ROWS), -1).mean(axis=1), shd.mean(), squared.mean()]
    return [f"{figure:.3f}" for figure in (*figures, np.mean([each.seconds for each in outcomes]))]


def scores(cases: Sequence[Case]) -> Iterator[list[str]]:
    for score, resampling in product(SCORES, RESAMPLINGS):
        if (score, resampling) != ("qnml", "corrected"):
            options = QUICK | {"score": score, "resampling": resampling}
            yield [f"{score}, {resampling}", *measure(cases, options)]


def searches(cases: Sequence[Case]) -> Iterator[list[str]]:
    longer = {"generations": 20, "population": 30, "kicks": 60}
    variants: dict[str, Options] = {
        "weights by score": QUICK | {"weights": "score"},
        "order-ga, 1 generation": QUICK | {"generations": 1},
        "order-ga, 3 generations": QUICK,
        "esl-ga+refine": {"resamples": 30},
        "esl-ga+refine, longer": {"resamples": 30, "set": longer},
    }
    for name, options in variants.items():
        yield [name, *measure(cases, options)]


def sizes(cases: Sequence[Case]) -> Iterator[list[str]]:
    """Each case's members are learned once, and resumed."""
    counts, thresholds = (10, 30, 100, 300), (0.35, 0.4, 0.5, 0.6, 0.7)
    errors = np.zeros((len(counts), len(thresholds), 2))
    for truth, frame, seed in cases:
        with tempfile.TemporaryDirectory() as folder:
            same = {"algorithm": "order-ga", "seed": seed, "workers": 1, "out": folder}
            for row, column in np.ndindex(errors.shape[:2]):
                changed = {"resamples": counts[row], "threshold": thresholds[column]}
                result = distbn.learn_ensemble(frame, resume=row + column > 0, **same, **changed)
                errors[row, column] += Case(truth, frame, seed).per_arc(*judge(result, truth)[:2])
    for count, row in zip(counts, errors / len(cases), strict=True):
        yield [str(count), *(f"{figure:.3f}" for figure in (*row[:, 0], row[0, 1]))]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("table", choices=["scores", "searches", "sizes"])
    arguments.add_argument("--samples", type=int, default=2)
    given = arguments.parse_args()
    all_cases = make_cases(given.data_dir, given.samples)
    load_kernels()
    if given.table == "sizes":
        header = ["Resamples", "SHD at 0.35", "0.4", "0.5", "0.6", "0.7", "Squared error"]
        print_table(header, sizes(all_cases))
    else:
        header = [
            "Members",
            *(f"SHD, {rows} rows" for rows in ROWS),
            "SHD",
            "Squared error",
            "CPU s",
        ]
        print_table(header, {"scores": scores, "searches": searches}[given.table](all_cases))
