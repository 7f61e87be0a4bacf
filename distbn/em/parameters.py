"""EM for the tables of a given graph, and what the observed cells say for each of its arcs."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Table, Variable
from distbn.em.filling import Filled, Filler
from distbn.graph.dag import Arc, Dag
from distbn.model.fit import count_families
from distbn.model.model import Model
from distbn.model.prior import DEFAULT_PRIOR, Prior
from distbn.registry import ScoreSpec
from distbn.scoring.graphs import score_dag, score_losses

Counts = Mapping[str, NDArray[np.float64]]
Seed = tuple[int, ...]

MOST_STEPS = 200
LEAST_GAIN, LEAST_SHARE = 1e-3, 1e-7
"""A step that raises the log-likelihood by fewer nats, or by a smaller share, is the last."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """A graph, and the expected counts of its families."""

    variables: tuple[Variable, ...]
    dag: Dag
    counts: Counts
    prior: Prior = DEFAULT_PRIOR

    @classmethod
    def of(cls, filled: Table, dag: Dag) -> "Estimate":
        return cls(filled.variables, dag, count_families(filled, dag))

    @classmethod
    def from_observed(cls, table: Table, dag: Dag) -> "Estimate":
        """A start for EM: each family's complete rows, and one more for each parent configuration.

        EM would be slow to raise a probability that is nearly zero.
        """
        counts = {
            name: each + 1 / each.shape[-1] for name, each in count_families(table, dag).items()
        }
        return cls(table.variables, dag, counts)

    @classmethod
    def restore(
        cls, variables: tuple[Variable, ...], saved: Mapping[str, NDArray[Any]], prefix: str
    ) -> "Estimate":
        names = [each.name for each in variables]
        arcs = [(names[parent], names[child]) for parent, child in saved[f"{prefix}.arcs"]]
        counts = {name: saved[f"{prefix}.{place}"] for place, name in enumerate(names)}
        return cls(variables, Dag(names, arcs), counts)

    def save(self, prefix: str) -> dict[str, NDArray[Any]]:
        place = {each.name: number for number, each in enumerate(self.variables)}
        arcs = np.array([(place[parent], place[child]) for parent, child in self.dag.arcs], int)
        counts = {f"{prefix}.{place[name]}": each for name, each in self.counts.items()}
        return {f"{prefix}.arcs": arcs, **counts}

    @cached_property
    def model(self) -> Model:
        tables = {name: self.prior.estimate(each) for name, each in self.counts.items()}
        return Model({each.name: each for each in self.variables}, self.dag, tables)


def step(filler: Filler, current: Estimate, draws: int, seed: Seed) -> tuple[Estimate, float]:
    """Returns the next estimate, and the log-likelihood of the current one."""
    totals, log_likelihood = (
        {name: np.zeros_like(each) for name, each in current.counts.items()},
        0.0,
    )
    for counts, part in filler.map(partial(_count, current.dag), current.model, draws, seed):
        log_likelihood += part
        for name, total in totals.items():
            total += counts[name]
    return replace(current, counts=totals), log_likelihood


def converge(
    filler: Filler, current: Estimate, seed: Seed, must_stop: Callable[[], bool]
) -> Estimate:
    """All steps use the same random numbers, so that their noise does not hide the end."""
    draws, before = filler.draws_for(1 << 17, most=1 << 12, fewest=4), -math.inf
    for _ in range(MOST_STEPS):
        if must_stop():
            break
        current, log_likelihood = step(filler, current, draws, seed)
        if log_likelihood - before < max(LEAST_GAIN, abs(log_likelihood) * LEAST_SHARE):
            break
        before = log_likelihood
    return current


def observed_score(filled: Filled, current: Estimate, score: ScoreSpec) -> float:
    """The filled table's score, with the log-likelihood of the observed cells in place of its own.

    `current` must have filled it. For BIC this is the BIC of the observed cells, and for a Bayesian
    score the approximation of Cheeseman and Stutz (1996).
    """
    tables, counts = current.model.tables, count_families(filled.table, current.dag)
    as_if_seen = sum(float((counts[name] * np.log(tables[name])).sum()) for name in tables)
    correction = score.as_reported(filled.log_likelihood - as_if_seen)
    return score_dag(filled.table, current.dag, score) + correction


def observed_losses(
    filler: Filler, filled: Filled, current: Estimate, score: ScoreSpec, seed: Seed
) -> dict[Arc, float]:
    """What the score would lose without each arc, by the likelihood of the observed cells."""
    dag, draws = current.dag, filler.draws_for(1 << 16, most=1 << 8, fewest=4)
    parts = filler.map(partial(_likelihood_losses, current), current.model, draws, seed)
    observed = sum(parts, np.zeros(len(dag.arcs)))
    losses, counts = score_losses(filled.table, dag, score), count_families(filled.table, dag)
    for (parent, child), loss in zip(dag.arcs, observed.tolist(), strict=True):
        as_if_seen = likelihood_gain(counts[child], dag.parents[child].index(parent))
        losses[parent, child] += loss - as_if_seen
    return losses


def likelihood_gain(counts: NDArray[np.float64], axis: int) -> float:
    """What a family's log-likelihood gains from the parent on that axis."""

    def log_likelihood(family: NDArray[np.float64]) -> float:
        totals = np.broadcast_to(family.sum(axis=-1, keepdims=True), family.shape)
        return float((family[family > 0] * np.log(family[family > 0] / totals[family > 0])).sum())

    return log_likelihood(counts) - log_likelihood(counts.sum(axis))


def _informative(filled: Filled, dag: Dag) -> Table:
    """A blank with no observed descendant says nothing about its own family.

    Leaving it out, as if an experiment had set it, changes no fixed point of EM but saves steps.
    """
    table, barren = filled.table, filled.blank.copy()
    column = {name: place for place, name in enumerate(table.names)}
    for child in reversed(dag.topological_order):
        for parent in dag.parents[child]:
            barren[column[parent]] &= barren[column[child]]
    return replace(
        table, intervened=barren if table.intervened is None else barren | table.intervened
    )


def _count(dag: Dag, filled: Filled) -> tuple[Counts, float]:
    return count_families(_informative(filled, dag), dag), filled.log_likelihood


def _likelihood_losses(current: Estimate, filled: Filled) -> NDArray[np.float64]:
    """Of the observed cells, without each arc.

    The probability of each completion of a row would change by some ratio, and that of its observed
    cells by the mean of those.
    """
    table, model, losses = _informative(filled, current.dag), current.model, {}
    assert table.intervened is not None
    column = {name: place for place, name in enumerate(table.names)}
    starts = np.flatnonzero(np.diff(filled.rows, prepend=-1))
    row_weights = np.add.reduceat(all_weights := table.weights, starts)
    for child, parents in current.dag.parents.items():
        weights, probabilities = all_weights * ~table.intervened[column[child]], model.tables[child]
        codes = [table.codes[column[name]] for name in model.family(child)]
        cells = np.ravel_multi_index(codes, probabilities.shape)
        for axis, parent in enumerate(parents):
            without = current.prior.estimate(current.counts[child].sum(axis, keepdims=True))
            changes = (without / probabilities - 1).ravel()
            means = 1 + np.add.reduceat(weights * changes[cells], starts) / row_weights
            losses[parent, child] = -(row_weights * np.log(means.clip(1e-300))).sum()
    return np.array([losses[arc] for arc in current.dag.arcs])
