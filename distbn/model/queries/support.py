"""How many rows an answer rests on."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.model.inference import Given, infer, relevant_tables
from distbn.model.model import Model


class Support(NamedTuple):
    """The rows that one variable's table or regression has for a question."""

    rows: float
    name: str


def weakest_support(
    model: Model, targets: Sequence[str], given: Given, treatments: Collection[str], closely: bool
) -> Support:
    """Among those that bear on the answer. `model` is one that `intervene` gave.

    Looking `closely` at the children of the treatments takes an inference each.
    """
    names = [name for name in relevant_tables(model, targets, given) if name not in treatments]
    supports = [Support(_matching_rows(model, name, given), name) for name in names]
    supports += [
        Support(_rows_of_lines(model, name, given), name)
        for name in names
        if closely and not set(model.dag.parents[name]).isdisjoint(treatments)
    ]
    return min(supports)


def _lines(model: Model, name: str) -> tuple[Sequence[str], NDArray[np.float64]]:
    """The discrete parents, and the rows behind each of their configurations."""
    if regression := model.regressions.get(name):
        return regression.parents.discrete, regression.rows.reshape(regression.parents.shape)
    assert model.rows is not None
    return model.dag.parents[name], model.rows[name]


def _matching_rows(model: Model, name: str, given: Given) -> float:
    """Those that agree with the evidence on the family's states."""
    is_table = name in model.tables
    members, counts = (model.family(name), model.counts(name)) if is_table else _lines(model, name)
    for member in members:
        evidence = given.get(member)
        if isinstance(evidence, np.ndarray):
            counts = np.tensordot(evidence / evidence.max(), counts, 1)
        else:
            counts = counts[evidence] if isinstance(evidence, int) else counts.sum(axis=0)
    return float(counts)


def _rows_of_lines(model: Model, name: str, given: Given) -> float:
    """The effective rows of the lines, each weighted by how often it would apply.

    A treatment may be common, and yet unseen in a group to which an intervention would give it.
    """
    parents, rows = _lines(model, name)
    states = [given.get(parent) for parent in parents]
    lines = rows[tuple(each if isinstance(each, int) else slice(None) for each in states)]
    free = [parent for parent in parents if not isinstance(given.get(parent), int)]
    shares = infer(model, free, given).probabilities if free else 1.0
    return max(0.0, float(1 / np.sum(shares**2 / (lines + 1)) - 1))
