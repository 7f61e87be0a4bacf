"""The measures of a learned graph, computed in the same way for every algorithm."""

from collections.abc import Collection
from contextlib import suppress
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.campaign.learner import Outcome
from distbn.campaign.sources import Split
from distbn.data.evidence import UNOBSERVED
from distbn.data.table import BLANK, Table
from distbn.em.measures import fit_network, graph_score, mean_log_likelihood
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.graph.metrics import compare
from distbn.model.inference import posterior
from distbn.model.model import Model
from distbn.model.network import model_of
from distbn.model.prior import CLASSIFIER_PRIOR, DEFAULT_PRIOR
from distbn.registry import MDL, ScoreSpec, find_score


class Evaluator:
    """Measures every result on one split."""

    def __init__(self, split: Split, score: ScoreSpec) -> None:
        self.split, self._score = split, score
        self._true_score = None
        if split.truth:
            with suppress(InputError):  # the truth may have more parents than can be scored
                self._true_score = graph_score(split.train, split.truth, score)

    def measure(self, outcome: Outcome) -> dict[str, Any]:
        """A cycle, an unknown variable or an oversized table raises an InputError."""
        split = self.split
        dag = Dag(split.train.names, outcome.arcs)
        score = graph_score(split.train, dag, self._score)
        figures: dict[str, Any] = {"score": score, "arc_count": len(dag.arcs), "arcs": dag.arcs}
        if self._true_score is not None:
            figures |= {"true_score": self._true_score, "gap": score - self._true_score}
        if split.truth:
            figures |= {
                name: len(value) if isinstance(value, tuple) else value
                for name, value in vars(compare(dag, split.truth)).items()
            }
        if split.target:
            figures["mdl"] = graph_score(split.train, dag, find_score(MDL))
        if split.test:
            prior = CLASSIFIER_PRIOR if split.target else DEFAULT_PRIOR
            model = model_of(fit_network(split.train, dag, prior))
            figures["held_out_log_likelihood"] = mean_log_likelihood(model, split.test)
            if split.target:
                figures["error"] = error_rate(model, split.test, split.target)
        return figures


def error_rate(model: Model, table: Table, target: str) -> float | None:
    """The weighted share of rows whose likeliest class, given their other values, is not theirs.

    Rows in which an experiment set the class do not count. None if there are no others.
    """
    predict = _predict_with_blanks if table.has_blanks else _predict
    wrong = total = 0.0
    for intervened, part in _by_intervention(table):
        if target not in intervened:
            predictions = predict(_mutilated(model, intervened), part, target)
            wrong += part.weights[predictions != part.codes[part.names.index(target)]].sum()
            total += part.size
    return float(wrong / total) if total else None


def _by_intervention(table: Table) -> list[tuple[set[str], Table]]:
    """Each set of variables that were set together, with its rows."""
    if table.intervened is None:
        return [(set(), table)]
    patterns, pattern_of_row = np.unique(table.intervened.T, axis=0, return_inverse=True)
    return [
        (set(compress(table.names, pattern)), table.take(np.flatnonzero(pattern_of_row == place)))
        for place, pattern in enumerate(patterns)
    ]


def _mutilated(model: Model, intervened: Collection[str]) -> Model:
    """The network in which these variables have no parents, and uniform tables."""
    dag = Dag(model.dag.nodes, [arc for arc in model.dag.arcs if arc[1] not in intervened])
    uniform = {name: np.full(model.arity(name), 1 / model.arity(name)) for name in intervened}
    return Model(model.variables, dag, {**model.tables, **uniform})


def _predict(model: Model, table: Table, target: str) -> NDArray[np.intp]:
    columns = dict(zip(table.names, table.codes, strict=True))
    families = [name for name in table.names if target in model.family(name)]
    log_joints = []
    for state in range(model.arity(target)):
        supposed = columns | {target: np.full(table.rows, state, np.uint8)}
        terms = [model.log_probabilities(name, supposed) for name in families]
        log_joints.append(np.sum(terms, axis=0))
    return np.argmax(log_joints, axis=0)


def _predict_with_blanks(model: Model, table: Table, target: str) -> NDArray[np.intp]:
    codes = np.where(table.codes == BLANK, np.int16(UNOBSERVED), table.codes)
    codes[table.names.index(target)] = UNOBSERVED
    evidence = dict(zip(table.names, codes, strict=True))
    return posterior(model, [target], evidence).round(12).argmax(axis=1)  # a tie goes to the first
