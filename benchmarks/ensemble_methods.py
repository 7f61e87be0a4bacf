"""The methods that the ensemble benchmarks compare, and what is measured of each."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from math import comb, nan
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import distbn
from distbn.campaign.peers.bnlearn import require as rscript


class Outcome(NamedTuple):
    shd: float  # between equivalence classes
    brier: float  # of the strengths, over all pairs of variables
    f1: float  # of directed arcs
    seconds: float  # of CPU


Method = Callable[[pd.DataFrame, distbn.Network, int], Outcome]


def brier_score(strengths: pd.DataFrame, truth: distbn.Network) -> float:
    pairs = map(frozenset, zip(strengths["from"], strengths["to"], strict=True))
    given, true = dict(zip(pairs, strengths.strength, strict=True)), set(map(frozenset, truth.arcs))
    errors = [given.get(pair, 0) - (pair in true) for pair in true | set(given)]
    return sum(error**2 for error in errors) / comb(len(truth.variables), 2)


def measure_result(result: distbn.Result, truth: distbn.Network, seconds: float = nan) -> Outcome:
    """A single search is sure of its arcs: their strength is 1."""
    sure = pd.DataFrame(result.network.arcs, columns=["from", "to"]).assign(strength=1.0)
    comparison = distbn.compare(result.network, truth)
    brier = brier_score(getattr(result, "strengths", sure), truth)
    return Outcome(comparison.shd_cpdag, brier, comparison.f1, seconds)


def ours(learn: Callable[..., distbn.Result], **options: Any) -> Method:
    def method(frame: pd.DataFrame, truth: distbn.Network, seed: int) -> Outcome:
        start = time.process_time()
        result = learn(frame, seed=seed, workers=1, **options)
        return measure_result(result, truth, time.process_time() - start)

    return method


def bnlearn(resamples: int) -> Method:
    """Its averaged network may have undirected edges, so it gets no F1."""

    def method(frame: pd.DataFrame, truth: distbn.Network, seed: int) -> Outcome:
        with tempfile.TemporaryDirectory() as name:
            folder, script = Path(name), Path(__file__).with_name("ensembles.R")
            frame.apply(lambda column: column.cat.codes).to_csv(folder / "data.csv", index=False)
            pd.DataFrame(truth.arcs).to_csv(folder / "truth.csv", index=False)
            subprocess.run([rscript(), script, folder, str(resamples), str(seed)], check=True)
            shd, seconds = pd.read_csv(folder / "result.csv").iloc[0]
            brier = brier_score(pd.read_csv(folder / "strengths.csv"), truth)
        return Outcome(shd, brier, nan, seconds)

    return method


def load_kernels() -> None:
    for algorithm in ("order-ga", "esl-ga+refine"):
        frame = distbn.load("asia").sample(100)
        distbn.learn_ensemble(frame, algorithm=algorithm, resamples=1, workers=1)
