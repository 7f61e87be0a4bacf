"""Tables of probabilities under a reversed arc, and the draws of them that intervals need."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from distbn.graph.dag import Arc, Dag
from distbn.model.model import Model, Probabilities
from distbn.model.prior import as_shares


def reversed_tables(model: Model, arc: Arc, dag: Dag) -> Model:
    """By Bayes' rule, for each configuration of the parents that its two ends share.

    `dag` has the arc reversed.
    """
    parent, child = arc
    old_axis, new_axis = model.dag.parents[child].index(parent), dag.parents[parent].index(child)

    def parted(both: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
        """From [*shared parents, parent, child] to the two new families."""
        return {child: both.sum(axis=-2), parent: np.moveaxis(both, -1, new_axis)}

    joint = model.tables[parent][..., None] * np.moveaxis(model.tables[child], old_axis, -2)
    tables = {**model.tables, **{name: as_shares(each) for name, each in parted(joint).items()}}
    if model.rows is None:
        return replace(model, dag=dag, tables=tables)
    counts = parted(np.moveaxis(model.counts(child), old_axis, -2))
    rows = {**model.rows, **{name: np.asarray(each.sum(-1)) for name, each in counts.items()}}
    return replace(model, dag=dag, tables=tables, rows=rows)


def draw_priors(states: int) -> tuple[float, ...]:
    """What a draw adds to each count: a tenth of a row for the line, or Jeffreys' half.

    The first alone is too sure of what a few rows never showed. The second alone adds up to many
    imaginary rows in a large table. benchmarks/intervals.py measures both.
    """
    return 0.1 / states, 0.5


def draw_tables(
    model: Model, names: Sequence[str], draws: int, rng: np.random.Generator
) -> dict[str, Probabilities]:
    """As [draw, *axes], from their Dirichlet posteriors."""
    priors = rng.integers(len(draw_priors(1)), size=draws)
    return {
        name: as_shares(rng.standard_gamma(_concentrations(model, name)[priors])) for name in names
    }


def _concentrations(model: Model, name: str) -> NDArray[np.float64]:
    """As [prior, *axes]. The network's own prior holds where it is the stronger."""
    counts = model.counts(name)
    own = model.prior.per_cell(counts.size)
    return np.array([counts + max(own, added) for added in draw_priors(model.arity(name))])
