"""The measures of a learned graph, computed in the same way for every algorithm."""

from contextlib import suppress
from typing import Any

import numpy as np

from distbn.campaign.learner import Outcome
from distbn.campaign.sources import Split
from distbn.data.table import Table
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.graph.metrics import compare
from distbn.model.fit import CLASSIFIER_PSEUDO_COUNT, fit
from distbn.model.model import Model
from distbn.model.network import model_of
from distbn.registry import MDL, ScoreSpec, find_score
from distbn.scoring.graphs import score_dag


class Evaluator:
    """Measures every result on one split."""

    def __init__(self, split: Split, score: ScoreSpec) -> None:
        self.split, self._score = split, score
        self._true_score = None
        if split.truth:
            with suppress(InputError):  # the truth may have more parents than can be scored
                self._true_score = score_dag(split.train, split.truth, score)

    def measure(self, outcome: Outcome) -> dict[str, Any]:
        """A cycle, an unknown variable or an oversized table raises an InputError."""
        split = self.split
        dag = Dag(split.train.names, outcome.arcs)
        score = score_dag(split.train, dag, self._score)
        figures: dict[str, Any] = {"score": score, "arc_count": len(dag.arcs), "arcs": dag.arcs}
        if self._true_score is not None:
            figures |= {"true_score": self._true_score, "gap": score - self._true_score}
        if split.truth:
            figures |= {
                name: len(value) if isinstance(value, tuple) else value
                for name, value in vars(compare(dag, split.truth)).items()
            }
        if split.target:
            figures["mdl"] = score_dag(split.train, dag, find_score(MDL))
        if split.test:
            pseudo_count = CLASSIFIER_PSEUDO_COUNT if split.target else None
            model = model_of(fit(split.train, dag, pseudo_count))
            figures["held_out_log_likelihood"] = log_likelihood(model, split.test)
            if split.target:
                figures["error"] = error_rate(model, split.test, split.target)
        return figures


def log_likelihood(model: Model, table: Table) -> float:
    """The mean over the rows, in nats."""
    columns = dict(zip(table.names, table.codes, strict=True))
    return float(sum(model.log_probabilities(name, columns).mean() for name in table.names))


def error_rate(model: Model, table: Table, target: str) -> float:
    """The share of rows whose likeliest class, given all else, is not theirs."""
    columns = dict(zip(table.names, table.codes, strict=True))
    families = [name for name in table.names if target in model.family(name)]
    log_joints = []
    for state in range(model.arity(target)):
        supposed = columns | {target: np.full(table.rows, state, np.uint8)}
        terms = [model.log_probabilities(name, supposed) for name in families]
        log_joints.append(np.sum(terms, axis=0))
    return float(np.mean(np.argmax(log_joints, axis=0) != columns[target]))
