"""EM for the tables of a given graph, and what the observed cells say for each of its arcs."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import BLANK, Table, Variable
from distbn.em.filling import Filled, Filler
from distbn.graph.dag import Arc, Dag
from distbn.model.fit import count_families, estimate
from distbn.model.model import Model
from distbn.registry import ScoreSpec
from distbn.scoring.graphs import score_dag, score_losses

Counts = Mapping[str, NDArray[np.float64]]
Seed = tuple[int, ...]

MOST_STEPS = 200
LEAST_GAIN = 1e-3
"""In nats. A step that raises the log-likelihood by less is the last."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """A graph, and the expected counts of its families."""

    variables: tuple[Variable, ...]
    dag: Dag
    counts: Counts
    pseudo_count: float | None = None

    @classmethod
    def of(cls, filled: Table, dag: Dag) -> "Estimate":
        return cls(filled.variables, dag, count_families(filled, dag))

    @classmethod
    def independent(cls, table: Table) -> "Estimate":
        """No arcs, and each variable's observed cells."""
        weights = table.weights
        counts: dict[str, Any] = {
            variable.name: np.bincount(codes, weights, BLANK + 1)[: len(variable.states)]
            for variable, codes in zip(table.variables, table.codes, strict=True)
        }
        return cls(table.variables, Dag(table.names), counts)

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
        tables = {name: estimate(each, self.pseudo_count) for name, each in self.counts.items()}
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


def converge(filler: Filler, current: Estimate, seed: Seed, hurry: Callable[[], bool]) -> Estimate:
    """All steps use the same random numbers, so that their noise does not hide the end."""
    draws, before = filler.draws_for(1 << 17, most=1 << 12, fewest=4), -math.inf
    for _ in range(MOST_STEPS):
        if hurry():
            break
        current, log_likelihood = step(filler, current, draws, seed)
        if log_likelihood - before < max(LEAST_GAIN, abs(log_likelihood) * 1e-6):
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
    """What the score would lose without each arc, less what the filled cells add to that."""
    draws = filler.draws_for(1 << 16, most=1 << 8, fewest=4)
    parts = filler.map(partial(_added_by_filling, current), current.model, draws, seed)
    added = sum(parts, np.zeros(len(current.dag.arcs)))
    losses = score_losses(filled.table, current.dag, score)
    return {arc: losses[arc] - float(added[place]) for place, arc in enumerate(current.dag.arcs)}


def _count(dag: Dag, filled: Filled) -> tuple[Counts, float]:
    return count_families(filled.table, dag), filled.log_likelihood


def _added_by_filling(current: Estimate, filled: Filled) -> NDArray[np.float64]:
    """Cells that were drawn from an arc seem to confirm it. This is by how much, for each arc.

    Without the arc, a completion's probability changes by some ratio. A filled row's log-likelihood
    changes by the mean of its log, but the observed row's by the log of its mean.
    """
    table, model, added = filled.table, current.model, {}
    column = {name: place for place, name in enumerate(table.names)}
    starts = np.flatnonzero(np.diff(filled.rows, prepend=-1))
    row_weights = np.add.reduceat(all_weights := table.weights, starts)
    for child, parents in current.dag.parents.items():
        weights, probabilities = all_weights, model.tables[child]
        if table.intervened is not None:
            weights = weights * ~table.intervened[column[child]]
        codes = [table.codes[column[name]] for name in model.family(child)]
        cells = np.ravel_multi_index(codes, probabilities.shape)
        counts = np.bincount(cells, weights, probabilities.size)
        for axis, parent in enumerate(parents):
            without = estimate(current.counts[child].sum(axis, keepdims=True), current.pseudo_count)
            ratios = (without / probabilities).ravel()
            means = 1 + np.add.reduceat(weights * (ratios - 1)[cells], starts) / row_weights
            observed = (row_weights * np.log(means.clip(1e-300))).sum()
            added[parent, child] = observed - (counts * np.log(ratios)).sum()
    return np.array([added[arc] for arc in current.dag.arcs])
