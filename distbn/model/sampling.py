"""Forward sampling: each variable is drawn after its parents."""

from numbers import Integral

import numpy as np
import pandas as pd

from distbn.data.table import Table, Variable
from distbn.errors import InputError
from distbn.limits import MAX_SAMPLE_CELLS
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
    column = dict(zip(model.dag.nodes, codes, strict=True))
    for name in model.dag.topological_order:
        cumulative = model.tables[name].cumsum(axis=-1)
        # Exactly 1 at the end, so that rounding never draws an impossible last state.
        cumulative /= cumulative[..., -1:]
        parents = tuple(column[parent] for parent in model.dag.parents[name])
        configuration = np.ravel_multi_index(parents, cumulative.shape[:-1]) if parents else 0
        draws = rng.random(rows)
        for bounds in cumulative.reshape(-1, model.arity(name)).T[:-1]:
            column[name] += draws >= bounds[configuration]
    return Table(tuple(model.variables[name] for name in model.dag.nodes), codes)


def sample_frame(model: Model, rows: int, seed: int) -> pd.DataFrame:
    table = sample_table(model, rows, seed)
    columns = zip(table.variables, table.codes, strict=True)
    return pd.DataFrame({variable.name: _labelled(variable, codes) for variable, codes in columns})


def _labelled(variable: Variable, codes: np.ndarray) -> pd.Categorical:
    labels = pd.Categorical.from_codes(codes, variable.states, ordered=variable.ordered)
    if variable.missing is None:
        return labels
    return labels.remove_categories(variable.states[variable.missing])
