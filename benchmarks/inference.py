"""Inference: `predict` beside pyAgrum, random queries on large networks, and the sampler's errors.

In CPU seconds, with the kernels loaded.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import distbn
from benchmarks.support import parser, print_table, reference_table
from distbn.model.inference import infer, large, single
from distbn.model.inference.question import Question, relevant_tables
from distbn.model.model import Model
from distbn.model.network import model_of
from distbn.model.sampling import sample_table

PREDICTIONS = [
    ("alarm", "VENTLUNG", 100_000, 0.0),
    ("alarm", "VENTLUNG", 100_000, 0.3),
    ("andes", "GOAL_62", 2_000, 0.3),
    ("andes", "GOAL_62", 2_000, 0.5),
    ("andes", "GOAL_62", 200, 0.5),
]
PEER_ROWS = 200
STANDARD = ("link", "munin", "munin1", "diabetes", "pigs", "barley")
PARTS = ("predict", "queries", "errors")


def by_pyagrum(network: distbn.Network, frame: pd.DataFrame, target: str) -> tuple[list, float]:
    """One engine with one target, and each row in turn as its evidence."""
    import pyagrum

    with tempfile.TemporaryDirectory() as folder:
        network.export(path := Path(folder, "network.bifxml"))
        peer = pyagrum.loadBN(str(path))
    rows = [row.dropna().drop(target, errors="ignore").to_dict() for _, row in frame.iterrows()]
    engine = pyagrum.LazyPropagation(peer)
    engine.setNumberOfThreads(1)
    engine.addTarget(target)
    start, answers = time.process_time(), []
    for row in rows:
        engine.setEvidence(row)
        answers.append(engine.posterior(target).tolist())
    return answers, time.process_time() - start


def predictions() -> Iterator[list[object]]:
    for name, target, rows, blanks in PREDICTIONS:
        network = distbn.load(name)
        frame = network.sample(rows)
        frame = frame.mask(np.random.default_rng(0).random(frame.shape) < blanks)
        start = time.process_time()
        ours = network.predict(frame, target)
        seconds = time.process_time() - start
        theirs, peer_seconds = by_pyagrum(network, frame[:PEER_ROWS], target)
        np.testing.assert_allclose(ours.iloc[:PEER_ROWS, 1:], theirs, atol=1e-5)
        ratio = (peer_seconds / PEER_ROWS) / (seconds / rows)
        yield [name, f"{rows:,}", f"{blanks:.0%}", f"{seconds:.2f}", f"{ratio:,.0f}"]


def random_queries(model: Model, givens: int, count: int) -> Iterator[tuple[str, dict[str, int]]]:
    """Values are from a sampled row. If no table has a zero, every other query has any at all."""
    rng, names = np.random.default_rng(givens), model.dag.nodes
    positive = all(table.all() for table in model.tables.values())
    for number, row in enumerate(sample_table(model, count, seed=0).codes.T):
        if positive and number % 2:
            row = rng.integers([model.arity(name) for name in names])
        target, *given = rng.permutation(len(names))[: givens + 1]
        yield names[target], {names[each]: int(row[each]) for each in given}


def queries(models: dict[str, Model], count: int) -> Iterator[list[object]]:
    for name, model in models.items():
        for givens in (10, 50):
            seconds, errors = [], []
            for target, given in random_queries(model, givens, count):
                start = time.process_time()
                answer = infer(model, [target], given)
                seconds.append(time.process_time() - start)
                errors.append(answer.errors.max())
                assert np.isclose(answer.probabilities.sum(), 1)
            times = f"{np.median(seconds):.2f}", f"{max(seconds):.2f}"
            yield [name, givens, f"{errors.count(0)} of {count}", *times, f"{max(errors):.2g}"]


def sampling_errors(models: dict[str, Model], count: int) -> Iterator[list[object]]:
    """Queries that can be solved exactly, sampled with a small share of the work that takes."""
    for name, model in models.items():
        solved = list(exact_answers(model, count))
        for share in (100, 1_000):
            distances, errors = [], []
            for seed, (target, given, exact, work) in enumerate(solved):
                budget = {"EXACT_WORK": 0, "PROPOSAL_WORK": work // share, "MOST_POPULATIONS": 32}
                with patch.multiple(large, **budget), patch.object(single, "SMALL_CELLS", 0):
                    answer = infer(model, [target], given, seed)
                distances += [*abs(answer.probabilities - exact) / answer.errors]
                errors.append(answer.errors.max())
            within = [f"{np.mean(np.array(distances) <= width):.0%}" for width in (1, 2, 3)]
            yield [name, f"1/{share:,}", len(solved), f"{np.median(errors):.2g}", *within]


def exact_answers(model: Model, count: int) -> Iterator[tuple]:
    """Of queries that take from a million to fifty million cells."""
    found = 0
    for target, given in random_queries(model, 15, 30 * count):
        question = Question(model, given, relevant_tables(model, [target], given))
        solver = large.Solver(model, question.factors(), [target])
        if solver.exact and 1e6 < solver.work < 5e7:
            found += 1
            yield target, given, solver.joint(0).probabilities, solver.work
        if found == count:
            return


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments.add_argument("--link", help="a network learned from link, or one is learned in 30 s")
    arguments.add_argument("--standard", nargs="*", default=STANDARD)
    arguments.add_argument("--queries", type=int, default=20, help="of each kind")
    options = arguments.parse_args()
    distbn.load("asia").predict([{"smoke": "yes"}], "lung")
    if "predict" in options.parts:
        header = ["Network", "Rows", "Blank cells", "Seconds", "Speed relative to pyAgrum"]
        print_table(header, predictions())
    if {"queries", "errors"} & {*options.parts}:
        if options.link:
            learned = distbn.load(options.link)
        else:
            table = reference_table(options.data_dir, "link")
            learned = distbn.learn(table, time_limit=30, workers=1).network
        models = {"learned from link": model_of(learned)}
        models |= {name: model_of(distbn.load(name)) for name in options.standard}
    if "queries" in options.parts:
        header = ["Network", "Givens", "Exact", "Median seconds", "Most seconds", "Largest error"]
        print_table(header, queries(models, options.queries))
    if "errors" in options.parts:
        header = ["Network", "Share of the work", "Queries", "Median error", "Within 1", "2", "3"]
        hard = {name: models[name] for name in ("learned from link", "munin1") if name in models}
        with patch.object(large, "MOST_ORDERS", 20):  # the best order does not matter here
            print_table(header, sampling_errors(hard, options.queries))
