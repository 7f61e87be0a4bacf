"""Ensembles: accuracy beside bnlearn's bootstrap, speed, workers and memory.

Seconds are CPU seconds of one core, except for `workers`. `accuracy` and `speed` need bnlearn.
"""

import resource
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from math import isnan
from multiprocessing import get_context
from statistics import mean

import numpy as np

import distbn
from benchmarks.ensemble_methods import Method, Outcome, bnlearn, load_kernels, ours
from benchmarks.support import parser, print_table
from cluster.opening import open_pool

NETWORKS = ("asia", "insurance", "alarm")
ROWS = (100, 500, 1000)

Row = list[object]


def methods() -> dict[str, Method]:
    return {
        "default ensemble": ours(distbn.learn_ensemble),
        "order-ga ensemble": ours(distbn.learn_ensemble, algorithm="order-ga"),
        "esl-ga+refine alone, k2": ours(distbn.learn, algorithm="esl-ga+refine", score="k2"),
        "order-ga alone, bic": ours(distbn.learn, islands=1),
        "bnlearn": bnlearn(resamples=100),
    }


def accuracy(samples: int, compared: dict[str, Method]) -> Iterator[Row]:
    def row(title: str, name: str, outcomes: Sequence[Outcome]) -> Row:
        shd, brier, f1, seconds = np.mean(outcomes, axis=0)
        f1 = "" if isnan(f1) else f"{f1:.2f}"
        return [title, name, f"{shd:.1f}", f"{brier:.4f}", f1, f"{seconds:.2f}"]

    everywhere = defaultdict(list)
    for network, rows, (name, method) in product(NETWORKS, ROWS, compared.items()):
        truth = distbn.load(network)
        outcomes = [method(truth.sample(rows, seed), truth, seed) for seed in range(samples)]
        everywhere[name] += outcomes
        yield row(f"{network}-{rows}", name, outcomes)
    yield from (row("mean", name, outcomes) for name, outcomes in everywhere.items())


def f1(samples: int) -> Iterator[Row]:
    truth, method = distbn.load("alarm"), ours(distbn.learn_ensemble)
    for rows in (500, 1000):
        found = [method(truth.sample(rows, seed), truth, seed).f1 for seed in range(samples)]
        yield [f"alarm-{rows}", *(f"{summary(found):.3f}" for summary in (mean, min, max))]


def speed(resamples: int = 200) -> Iterator[Row]:
    truth = distbn.load("alarm")
    frame = truth.sample(1000)
    theirs = bnlearn(resamples)(frame, truth, 0).seconds
    yield ["bnlearn, tabu", f"{theirs:.1f}", "1"]
    for algorithm in ("order-ga", "esl-ga+refine"):
        method = ours(distbn.learn_ensemble, algorithm=algorithm, resamples=resamples)
        seconds = method(frame, truth, 0).seconds
        yield [algorithm, f"{seconds:.1f}", f"{seconds / theirs:.2f}"]


def workers(seconds: float = 70, rounds: int = 3) -> Iterator[Row]:
    """A job that takes one worker about `seconds` by the wall clock. Ray is started beforehand."""
    frame = distbn.load("alarm").sample(1000)

    def timed(count: int, resamples: int) -> tuple[float, distbn.Result]:
        start = time.perf_counter()
        result = distbn.learn_ensemble(
            frame, algorithm="order-ga", resamples=resamples, workers=count
        )
        return time.perf_counter() - start, result

    resamples = round(100 * seconds / timed(1, 100)[0])
    with open_pool(2):
        timed(2, 20)  # both workers load the kernels
        for _ in range(rounds):
            (alone, expected), (together, result) = timed(1, resamples), timed(2, resamples)
            assert result.strengths.equals(expected.strengths)
            yield [resamples, f"{alone:.1f}", f"{together:.1f}", f"{alone / together:.2f}"]


def peak_megabytes(network: str, resamples: int, count: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        options = {"algorithm": "order-ga", "generations": 1, "workers": count, "out": folder}
        distbn.learn_ensemble(distbn.load(network).sample(200), resamples=resamples, **options)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def memory(count: int) -> Iterator[Row]:
    """The driver's peak, each time in a new process, with the run's folder written."""
    for resamples in (100, 10_000):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            peak = fresh.submit(peak_megabytes, "alarm", resamples, count).result()
        yield [f"{resamples:,}", count, f"{peak:.0f}"]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("table", choices=["accuracy", "f1", "speed", "workers", "memory"])
    arguments.add_argument("--samples", type=int, default=10, help="from each true network")
    arguments.add_argument("--workers", type=int, default=2, help="for the table of memory")
    given = arguments.parse_args()
    tables = {
        "accuracy": ("Data,Method,SHD,Brier,F1,Seconds", accuracy(given.samples, methods())),
        "f1": ("Data,Mean F1,Lowest,Highest", f1(given.samples)),
        "speed": ("Base,Seconds,Share of bnlearn's", speed()),
        "workers": ("Resamples,Seconds of one worker,Of two,Speed-up", workers()),
        "memory": ("Resamples,Workers,Driver's peak in MB", memory(given.workers)),
    }
    header, table = tables[given.table]
    if given.table != "memory":  # a child's peak starts at its parent's
        load_kernels()
    print_table(header.split(","), table)
