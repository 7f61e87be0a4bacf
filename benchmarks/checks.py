"""How often `check` rejects a true graph, how often it finds a missing arc, and how long it takes.

python -m benchmarks.checks [--samples N] [CASE...], where a case is like alarm:500 or
alarm:2000:weights. `gaussian` and `mixed` are random networks of 20 variables.
"""

import argparse
import time
from dataclasses import replace

import numpy as np

from benchmarks.gaussian import Case, gaussian_network, mixed_network
from distbn.analysis.independence import implied_independences
from distbn.data.read import read_table
from distbn.data.table import BLANK, Table
from distbn.graph.dag import Dag
from distbn.jit import load_kernels
from distbn.model.fit import fit
from distbn.model.load import load
from distbn.model.model import Model
from distbn.model.network import model_of
from distbn.model.sampling import sample_table

CASES = [
    "asia:5000",
    "child:200",
    "child:5000",
    "alarm:500",
    "alarm:5000",
    "insurance:1000",
    "hailfinder:1000",
    "alarm:2000:blanks",
    "alarm:2000:weights",
    "child:2000:strata",
    "gaussian:50",
    "gaussian:1000:weights",
    "mixed:200",
    "mixed:1000",
    "mixed:1000:blanks",
    "mixed:1000:weights",
]
LEVEL = 0.05


def network(name: str) -> Model:
    if name not in ("gaussian", "mixed"):
        return model_of(load(name))
    case = Case(20, 3, 5000)
    frame, dag = mixed_network(case, 1, False) if name == "mixed" else gaussian_network(case, 1)
    return model_of(fit(read_table(frame, numeric="gaussian").table, dag))


def draw(model: Model, rows: int, design: str, seed: int) -> Table:
    table, rng = sample_table(model, rows, seed), np.random.default_rng(seed + 10**6)
    if design == "blanks":
        blank = rng.random(table.codes.shape) < 0.2
        numbers = {
            name: np.where(blank[table.names.index(name)], np.nan, x)
            for name, x in table.numbers.items()
        }
        return replace(table, codes=np.where(blank, np.uint8(BLANK), table.codes), numbers=numbers)
    if design == "weights":
        return replace(table, case_weights=rng.lognormal(0, 0.7, rows))
    if design == "strata":  # rows are kept by two of their values, and weighted to undo that
        chance = np.where(table.codes[0] == table.codes[-1], 1, 0.25)
        kept = np.flatnonzero(rng.random(rows) < chance)
        return replace(table, case_weights=1 / chance).take(kept)
    return table


def measure(case: str, samples: int) -> str:
    name, rows, design = (*case.split(":"), "")[:3]
    model, figures = network(name), []
    for seed in range(samples):
        table, start = draw(model, int(rows), design, seed), time.process_time()
        tests = implied_independences(table, model.dag)
        seconds = time.process_time() - start
        arcs = list(model.dag.arcs)
        del arcs[np.random.default_rng(seed).integers(len(arcs))]
        without = implied_independences(table, Dag(model.dag.nodes, arcs))
        rejections = [each["p_adjusted"].min() <= LEVEL for each in (tests, without)]
        figures.append([len(tests), (tests["p_value"] <= LEVEL).mean(), *rejections, seconds])
    count, single, true, lacking, seconds = np.mean(figures, axis=0)
    return f"| {case} | {count:,.0f} | {single:.1%} | {true:.1%} | {lacking:.0%} | {seconds:.3f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--samples", type=int, default=200)
    given = parser.parse_args()
    load_kernels()
    print("| Case | Tests | p ≤ 0.05 | True graph rejected | Without an arc | CPU seconds |")
    print("|---|---|---|---|---|---|")
    for case in given.cases:
        print(measure(case, given.samples), flush=True)


if __name__ == "__main__":
    main()
