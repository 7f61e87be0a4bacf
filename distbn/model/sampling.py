"""Forward sampling: each variable is drawn after its parents."""

from numbers import Integral

import numpy as np
import pandas as pd

from distbn.data.table import Table, Variable
from distbn.errors import InputError
from distbn.limits import MAX_SAMPLE_CELLS
from distbn.model.local.parents import columns_of
from distbn.model.model import Model


def sample_table(model: Model, rows: int, seed: int) -> Table:
    """Coded rows, with columns in name order and every state kept even if it was never drawn."""
    if not (isinstance(rows, Integral) and isinstance(seed, Integral)):
        raise InputError(f"The rows and the seed must be whole numbers, not {rows!r} and {seed!r}.")
    most = MAX_SAMPLE_CELLS // len(model.variables)
    if not 1 <= rows <= most:
        raise InputError(f"A sample of this network has from 1 to {most:,} rows, not {rows:,}.")
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    rng = np.random.default_rng(seed)
    codes = np.zeros((len(model.variables), rows), np.uint8)
    columns = dict(zip(model.dag.nodes, codes, strict=True))
    numbers = {name: np.empty(rows) for name, each in model.variables.items() if each.gaussian}
    columns |= numbers
    for name in model.dag.topological_order:
        columns[name][:] = model.local(name).sample(columns, rows, rng)
    return Table(tuple(model.variables[name] for name in model.dag.nodes), codes, numbers=numbers)


def sample_frame(model: Model, rows: int, seed: int) -> pd.DataFrame:
    columns = columns_of(sample_table(model, rows, seed))
    return pd.DataFrame(
        {name: as_given(model.variables[name], column) for name, column in columns.items()}
    )


def as_given(variable: Variable, column: np.ndarray) -> pd.Categorical | np.ndarray:
    """Labels for codes, and numbers on the scale that they were measured on."""
    if not variable.gaussian:
        return _labelled(variable, column)
    return variable.transform.to_values(column) if variable.transform else column


def _labelled(variable: Variable, codes: np.ndarray) -> pd.Categorical:
    labels = pd.Categorical.from_codes(codes, variable.states, ordered=variable.ordered)
    if variable.missing is None:
        return labels
    return labels.remove_categories(variable.states[variable.missing])
