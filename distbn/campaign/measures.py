"""The measures of a learned graph, computed in the same way for every algorithm."""

from contextlib import suppress
from typing import Any

import numpy as np

from distbn.campaign.adjustment import adjustment_distances
from distbn.campaign.learner import Outcome
from distbn.campaign.sources import Split
from distbn.classify.held_out import MEANS, likeliest, predicted_classes, predicted_values
from distbn.data.table import Table
from distbn.em.measures import fit_network, graph_score, mean_log_likelihood
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.graph.metrics import compare
from distbn.jit import Floats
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
            figures |= adjustment_distances(dag, split.truth)
        classified = split.target is not None and split.target not in split.train.numbers
        if classified:
            figures["mdl"] = graph_score(split.train, dag, find_score(MDL))
        if split.test:
            prior = CLASSIFIER_PRIOR if classified else DEFAULT_PRIOR
            model = model_of(fit_network(split.train, dag, prior))
            figures["held_out_log_likelihood"] = mean_log_likelihood(model, split.test)
            if split.target:
                name, measure = ("error", error_rate) if classified else ("rmse", rms_error)
                figures[name] = measure(model, split.test, split.target)
        return figures


def error_rate(model: Model, table: Table, target: str) -> float | None:
    """The weighted share of rows whose likeliest class, given their other values, is not theirs.

    Rows in which an experiment set the class do not count. None if there are no others.
    """
    column, weights = table.names.index(target), _predicted_weights(table, target)
    wrong = likeliest(predicted_classes(model, table, target)) != table.codes[column]
    return float(weights[wrong].sum() / weights.sum()) if weights.any() else None


def rms_error(model: Model, table: Table, target: str) -> float | None:
    """The same for a measurement: the root of the mean squared error, in its own units."""
    weights, values = _predicted_weights(table, target), table.numbers[target]
    if transform := model.variables[target].transform:
        values = transform.to_values(values)
    errors = predicted_values(model, table, target)[:, MEANS] - values
    return float(np.average(errors**2, weights=weights) ** 0.5) if weights.any() else None


def _predicted_weights(table: Table, target: str) -> Floats:
    if table.intervened is None:
        return table.weights
    return table.weights * ~table.intervened[table.names.index(target)]
