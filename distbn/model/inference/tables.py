"""Questions about every row of a coded table, which has the model's variables and states."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from distbn.data.table import Table
from distbn.model.inference.mixture import Summary
from distbn.model.inference.rows import posterior, row_values
from distbn.model.local.parents import columns_of
from distbn.model.model import Model, Probabilities
from distbn.scoring.regressions import Reals

if TYPE_CHECKING:
    from distbn.model.inference.mixed.solver import Filled


class Predicted(NamedTuple):
    """A measurement in each row, given the rest of the row."""

    means: Reals
    deviations: Reals
    """Both are on the original scale."""
    log_densities: Reals
    """Of the row's own value, on the table's scale. NaN where it is blank."""
    levels: Reals
    """The probability of a value below that one."""


def class_probabilities(model: Model, table: Table, target: str) -> Probabilities:
    """As `[row, state]`."""
    return posterior(model, [target], columns_of(table))


def predict_measurement(model: Model, table: Table, target: str, seed: int = 0) -> Predicted:
    from distbn.model.inference.mixed.questions import described, fill_rows, solve_rows

    values, columns = table.numbers[target], columns_of(table)
    rows, hidden = row_values(model, columns), row_values(model, columns, [target])
    wanted = described(Summary(model.variables[target].transform), np.nan_to_num(values))
    means, deviations, levels = solve_rows(model, [target], hidden, wanted, seed).figures.T
    with_it, without = (
        fill_rows(model, [], each, 0, seed).log_likelihoods for each in (rows, hidden)
    )
    blank = np.where(np.isnan(values), np.nan, 0)
    return Predicted(means, deviations, with_it - without + blank, levels + blank)


def complete_table(
    model: Model, table: Table, draws: int | None, seed: int | Sequence[int] = 0
) -> Filled:
    """Draws of every blank given its row, in the table's columns, and each row's log-likelihood.

    A value that an experiment set is no evidence. `draws=None` gives the likeliest states and the
    measurements' means.
    """
    from distbn.model.inference.mixed.questions import QUICK, fill_rows

    names, rows = model.dag.nodes, row_values(model, columns_of(table))
    is_set = None if table.intervened is None else table.select(names).intervened
    settings = seed, QUICK, None, None if is_set is None else is_set.T
    found = fill_rows(model, () if draws == 0 else names, rows, draws, *settings)
    if draws is None:
        total = fill_rows(model, (), rows, 0, *settings)
        found = found._replace(log_likelihoods=total.log_likelihoods)
    return found._replace(values=found.values[..., list(map(names.index, table.names))])
