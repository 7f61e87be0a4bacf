"""Putting a fitted network's states back into the order that was declared for them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from distbn.model.model import Model


def in_declared_order(model: Model) -> Model:
    """For a model that was fitted on `Table.in_natural_order`. Any other stays as it is."""
    held = model.variables
    if not any(each.declared_order for each in held.values()):
        return model
    variables = {name: each.in_declared_order() for name, each in held.items()}
    places = {name: list(map(held[name].states.index, variables[name].states)) for name in held}

    def reordered(array: NDArray[np.float64], axes: Sequence[str]) -> NDArray[np.float64]:
        return np.asarray(array[np.ix_(*(places[each] for each in axes))])

    tables = {name: reordered(each, model.family(name)) for name, each in model.tables.items()}
    parents = model.dag.parents
    rows = model.rows and {name: reordered(model.rows[name], parents[name]) for name in tables}
    regressions = {name: each.reordered(places) for name, each in model.regressions.items()}
    return replace(model, variables=variables, tables=tables, rows=rows, regressions=regressions)
