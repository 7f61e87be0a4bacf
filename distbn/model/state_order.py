"""Putting a fitted network's states back into the order that was declared for them."""

from dataclasses import replace

import numpy as np

from distbn.model.model import Model


def in_declared_order(model: Model) -> Model:
    """For a model that was fitted on `Table.in_natural_order`. Any other stays as it is."""
    held = model.variables
    if not any(each.declared_order for each in held.values()):
        return model
    variables = {name: each.in_declared_order() for name, each in held.items()}
    places = {name: list(map(held[name].states.index, variables[name].states)) for name in held}
    tables = {
        name: table[np.ix_(*(places[each] for each in model.family(name)))]
        for name, table in model.tables.items()
    }
    return replace(model, variables=variables, tables=tables)
