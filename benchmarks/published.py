"""The published methods: their speed, their scores as published, and their scores with +refine.

Speed is in CPU seconds of one core. The last table needs bnlearn.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numba
import numpy as np
import pandas as pd

import distbn
from benchmarks.support import parser, print_table, reference_table, run_peer
from distbn.data.read import read_table
from distbn.registry import ALGORITHMS, find_algorithms, find_score
from distbn.scoring.fixed_point import in_nats
from distbn.scoring.scorer import Scorer, score_graph
from distbn.search.matrices.graphs import as_parent_sets
from distbn.search.problem import Problem
from distbn.search.rng import make_rng
from tests.exact import optimum

COLONIES = ("aco-b", "abc-b")  # which campaigns/bvd-mpso.toml measures
METHODS = [
    name for name in ALGORITHMS if name not in ("order-ga", "hc", "tabu", "exact", *COLONIES)
]
SEEDS = range(5)
ROWS = 1000
REFINED_ON = ("alarm", "insurance")


def timed(frame: pd.DataFrame, algorithm: str, seed: int) -> tuple[float, distbn.Result]:
    start = time.process_time()
    result = distbn.learn(frame, algorithm=algorithm, seed=seed, workers=1)
    return time.process_time() - start, result


def as_published() -> Iterator[list[str]]:
    alarm, asia = (distbn.load(name).sample(ROWS) for name in ("alarm", "asia"))
    for method in METHODS:
        on_asia = [timed(asia, method, seed)[1] for seed in SEEDS]  # which also loads the kernels
        score = on_asia[0].settings["score"]
        best = optimum(read_table(asia).table, score)
        seconds, on_alarm = zip(*(timed(alarm, method, seed) for seed in SEEDS), strict=True)
        truth = distbn.score("alarm", alarm, score=score)
        yield [
            method,
            score,
            f"{median(result.score for result in on_asia) / best - 1:.2%}",
            f"{median(result.score for result in on_alarm) - truth:+,.1f}",
            f"{median(distbn.compare(each.network, 'alarm').f1 for each in on_alarm):.2f}",
            f"{max(seconds):.2f}",
        ]


def shortfalls() -> Iterator[list[str]]:
    """Why two methods end more than 1% from the optimum on Asia."""
    asia = distbn.load("asia").sample(ROWS)
    table = read_table(asia).table
    best = optimum(table, "bic")
    yield ["The best forest, by exact search", f"{optimum(table, 'bic', None, 1) / best - 1:.2%}"]
    for change in ({}, {"scale": 0}, {"generations": 1000}, {"mutation": "probability"}):
        options = {"algorithm": "op-pso-de", "set": change, "workers": 1}
        score = median(distbn.learn(asia, seed=seed, **options).score for seed in SEEDS)
        label = ", ".join(["op-pso-de", *(f"`{name}={value}`" for name, value in change.items())])
        yield [label, f"{score / best - 1:.2%}"]


def populations(problem: Problem, method: str) -> np.ndarray:
    """The method's population after each of its generations, as parent sets."""
    (algorithm,) = find_algorithms(method)
    search_type = algorithm.load()
    settings = search_type.settings_type(**algorithm.values)
    search = search_type(problem, settings, make_rng(np.random.SeedSequence(0)))
    graphs = []
    while not search.finished:
        search.step(np.zeros(1, bool))
        population = search.swarm.positions if hasattr(search, "swarm") else search.members
        graphs += map(as_parent_sets, population.arcs)
    return np.array(graphs)


@numba.njit
def score_all(scorer: Scorer, graphs: np.ndarray) -> np.ndarray:
    """In compiled code, as a generation does."""
    local = np.zeros(graphs.shape[1], np.int64)
    return np.array([score_graph(scorer, graphs[each], local) for each in range(len(graphs))])


def scoring_speed(most: int) -> Iterator[list[str]]:
    """Both scorers start with an empty cache, and get the same networks in the same order."""
    from pgmpy.structure_score import BIC

    frame = distbn.load("alarm").sample(ROWS).apply(lambda c: c.cat.remove_unused_categories())
    table = read_table(frame).table
    for method in ("esl-ga", "bvd-mpso", "op-pso-de", "bnc-pso"):
        graphs = populations(Problem(table, find_score("bic"), 0), method)[:most]
        problem = Problem(table, find_score("bic"), 0)
        score_all(problem.scorer, graphs[:0])  # builds and compiles, but scores nothing
        start = time.process_time()
        ours = score_all(problem.scorer, graphs)
        our_seconds = time.process_time() - start

        families = [problem.dag_of(graph).parents.items() for graph in graphs]
        peer, start = BIC(frame), time.process_time()
        theirs = [sum(peer.local_score(*family) for family in each) for each in families]
        their_seconds = time.process_time() - start
        np.testing.assert_allclose(list(map(in_nats, ours)), theirs, atol=1e-3)
        rates = len(graphs) / our_seconds, len(graphs) / their_seconds
        yield [method, *(f"{value:,.0f}" for value in (len(graphs), *rates, rates[0] / rates[1]))]


def refined(folder: Path | None) -> Iterator[list[str]]:
    """The worst of the seeds, above the true network: by the method's own score, and by BIC."""
    frames = {name: reference_table(folder, name) for name in REFINED_ON}

    def lead(method: str, network: str, score: str | None) -> str:
        options = {"algorithm": f"{method}+refine", "score": score, "workers": 1}
        results = [distbn.learn(frames[network], seed=seed, **options) for seed in SEEDS[:3]]
        truth = distbn.score(network, frames[network], score=results[0].settings["score"])
        return f"{min(result.score for result in results) - truth:+,.1f}"

    for method in METHODS:
        yield [method, *(lead(method, name, s) for name in REFINED_ON for s in (None, "bic"))]
    tabu = [run_peer("bnlearn-tabu", f)[0] - distbn.score(name, f) for name, f in frames.items()]
    yield ["bnlearn's tabu", *(cell for gain in tabu for cell in ("", f"{gain:+,.1f}"))]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--networks", type=int, default=2000, help="to give both scorers")
    options = arguments.parse_args()
    print_table(
        ["Method", "Score", "Asia: from the optimum", "Alarm: from the truth", "F1", "Seconds"],
        as_published(),
    )
    print_table(["On Asia", "From the optimum"], shortfalls())
    print_table(
        ["Candidates of", "Networks", "distbn, a second", "pgmpy, a second", "Ratio"],
        scoring_speed(options.networks),
    )
    header = [f"{name}-5000, {score}" for name in REFINED_ON for score in ("own score", "BIC")]
    print_table(["With +refine", *header], refined(options.data_dir))
