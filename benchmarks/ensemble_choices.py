"""How the defaults of `ensemble` were chosen, on networks that no other benchmark of it uses.

SHD is between equivalence classes. It and the squared error of the strengths are divided by the
true network's arcs, then averaged over networks and samples. Lower is better. Needs --data-dir.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import comb
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import distbn
from benchmarks.ensemble_methods import load_kernels, ours
from benchmarks.support import parser, print_table
from distbn.registry import DISCRETE_SCORES, MDL
from distbn.run.options import RESAMPLINGS

NETWORKS = ("cancer", "earthquake", "survey", "sachs", "credit", "child", "water", "hailfinder")
WIDER = ("hepar2", "win95pts")
FINALISTS = [("bdeu", "bootstrap"), ("aic", "corrected"), ("k2", "corrected")]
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


def make_cases(data_dir: Path, names: Sequence[str], seeds: range) -> list[Case]:
    networks = [distbn.load(data_dir / "networks" / f"{name}.bif.gz") for name in names]
    grid = product(ROWS, networks, seeds)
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
    for score, resampling in product(
        [name for name in DISCRETE_SCORES if name != MDL], RESAMPLINGS
    ):
        if (score, resampling) != ("qnml", "corrected"):
            options = QUICK | {"score": score, "resampling": resampling}
            yield [f"{score}, {resampling}", *measure(cases, options)]


def finalists(cases: Sequence[Case]) -> Iterator[list[str]]:
    for score, resampling in FINALISTS:
        options = QUICK | {"score": score, "resampling": resampling}
        yield [f"{score}, {resampling}", *measure(cases, options)]


def variants(cases: Sequence[Case]) -> Iterator[list[str]]:
    refined = {"algorithm": "esl-ga+refine"}
    changes: dict[str, Options] = {
        "order-ga, 30 resamples": {},
        "weights by score": {"weights": "score"},
        **{f"threshold {cut}": {"threshold": cut} for cut in (0.35, 0.65)},
        **{f"{count} resamples": {"resamples": count} for count in (10, 100)},
        "1 generation": {"generations": 1},
        "esl-ga+refine": refined,
        "esl-ga+refine, longer": refined | {"generations": 20, "set": {"kicks": 80}},
    }
    for name, change in changes.items():
        yield [name, *measure(cases, QUICK | change)]


if __name__ == "__main__":
    tables = {
        "scores": (scores, NETWORKS),
        "wider": (finalists, WIDER),
        "variants": (variants, NETWORKS),
    }
    arguments = parser(__doc__)
    arguments.add_argument("table", choices=tables)
    arguments.add_argument("--samples", type=int, default=2)
    given = arguments.parse_args()
    table, names = tables[given.table]
    load_kernels()
    print_table(
        ["Members", *(f"SHD, {rows} rows" for rows in ROWS), "SHD", "Squared error", "CPU s"],
        table(make_cases(given.data_dir, names, range(given.samples))),
    )
