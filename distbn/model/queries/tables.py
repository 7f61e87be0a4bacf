"""All that interventions and intervals need to know about tables of probabilities."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.graph.dag import Arc, Dag
from distbn.graph.orientations import covered_reversals
from distbn.model.inference import Given, infer, relevant_tables
from distbn.model.model import Model, Probabilities
from distbn.model.prior import as_shares

_BATCH_CELLS = 10_000_000
"""Large, since inference plans its work again for each batch."""


def intervene(model: Model, names: Collection[str]) -> Model:
    """Without the arcs into these variables, so that observing them is the same as setting them."""
    if not names:
        return model
    dag = Dag(model.dag.nodes, [arc for arc in model.dag.arcs if arc[1] not in names])
    tables = {name: as_shares(np.ones(model.arity(name))) for name in names}
    rows = model.rows and {**model.rows, **dict.fromkeys(names, np.array(np.inf))}
    return replace(model, dag=dag, tables={**model.tables, **tables}, rows=rows)


def reorient(model: Model, dag: Dag) -> Model:
    """The same distribution, and the same rows, on an equivalent graph."""
    for arc in covered_reversals(model.dag, dag):
        model = _reverse_covered(model, arc)
    return model


def _reverse_covered(model: Model, arc: Arc) -> Model:
    """By Bayes' rule, for each configuration of the parents that its two ends share."""
    parent, child = arc
    dag = Dag(model.dag.nodes, [each[::-1] if each == arc else each for each in model.dag.arcs])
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
) -> Iterator[dict[str, Probabilities]]:
    """Batches of these tables, as [draw, *axes], from their Dirichlet posteriors."""
    concentrations = {name: _concentrations(model, name) for name in names}
    batch = max(1, _BATCH_CELLS // sum(model.tables[name].size for name in names))
    for start in range(0, draws, batch):
        priors = rng.integers(len(concentrations[names[0]]), size=min(batch, draws - start))
        yield {
            name: as_shares(rng.standard_gamma(each[priors]))
            for name, each in concentrations.items()
        }


def _concentrations(model: Model, name: str) -> NDArray[np.float64]:
    """As [prior, *axes]. The network's own prior holds where it is the stronger."""
    counts = model.counts(name)
    own = model.prior.per_cell(counts.size)
    return np.array([counts + max(own, added) for added in draw_priors(model.arity(name))])


class Support(NamedTuple):
    """The rows that one table has for a question."""

    rows: float
    table: str


def weakest_support(
    model: Model, targets: Sequence[str], given: Given, treatments: Collection[str]
) -> Support:
    """Among the tables that bear on the answer. `model` is one that `intervene` gave.

    The children of `treatments` get a closer look, which takes an inference each.
    """
    names = relevant_tables(model, targets, given)
    supports = [Support(_matching_rows(model, name, given), name) for name in names]
    supports += [
        Support(_rows_of_lines(model, name, given), name)
        for name in names
        if not set(model.dag.parents[name]).isdisjoint(treatments)
    ]
    return min(supports)


def _matching_rows(model: Model, name: str, given: Given) -> float:
    """Those that agree with the evidence on the table's family."""
    counts = model.counts(name)
    for member in model.family(name):
        evidence = given.get(member)
        if isinstance(evidence, np.ndarray):
            counts = np.tensordot(evidence / evidence.max(), counts, 1)
        else:
            counts = counts.sum(axis=0) if evidence is None else counts[evidence]
    return float(counts)


def _rows_of_lines(model: Model, name: str, given: Given) -> float:
    """The effective rows of the lines, each weighted by how often it would apply.

    A treatment may be common, and yet unseen in a group to which an intervention would give it.
    """
    assert model.rows is not None
    states = [given.get(parent) for parent in model.dag.parents[name]]
    lines = model.rows[name][
        tuple(each if isinstance(each, int) else slice(None) for each in states)
    ]
    free = [parent for parent in model.dag.parents[name] if not isinstance(given.get(parent), int)]
    shares = infer(model, free, given).probabilities if free else 1.0
    return max(0.0, float(1 / np.sum(shares**2 / (lines + 1)) - 1))
