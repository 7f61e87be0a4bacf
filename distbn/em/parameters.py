"""EM for the parameters of a given graph, and what the observed cells say for each of its arcs."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.data.table import Table, Variable
from distbn.em.families import family_likelihood, first_regression, fit_local
from distbn.em.filling import Filled, Filler
from distbn.graph.dag import Arc, Dag
from distbn.jit import Ints
from distbn.model.fit import count_families, fit_regressions
from distbn.model.local import LocalDistribution, Regression
from distbn.model.local.parents import columns_of
from distbn.model.local.stored import read_regression, regression_record
from distbn.model.model import Model
from distbn.model.prior import DEFAULT_PRIOR, Prior
from distbn.registry import ScoreSpec
from distbn.scoring.graphs import score_dag, score_losses
from distbn.search.base import saved_under

Counts = Mapping[str, NDArray[np.float64]]
Seed = tuple[int, ...]

MOST_STEPS = 200
LEAST_GAIN, LEAST_SHARE = 1e-3, 1e-7
"""A step that raises the log-likelihood by fewer nats, or by a smaller share, is the last."""
Refits = Mapping[str, Mapping[str | None, LocalDistribution]]
"""For each child, its distribution without each of some parents, and at None with them all."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """A graph, and the expected counts of its families or, with a measurement, their regression."""

    variables: tuple[Variable, ...]
    dag: Dag
    counts: Counts
    regressions: Mapping[str, Regression] = field(default_factory=dict)
    prior: Prior = DEFAULT_PRIOR

    @classmethod
    def of(cls, filled: Table, dag: Dag) -> "Estimate":
        return cls(filled.variables, dag, count_families(filled, dag), fit_regressions(filled, dag))

    @classmethod
    def from_observed(cls, table: Table, dag: Dag) -> "Estimate":
        """A start for EM: each family's complete rows, and one more for each parent configuration.

        EM would be slow to raise a probability that is nearly zero.
        """
        counts = {
            name: each + 1 / each.shape[-1] for name, each in count_families(table, dag).items()
        }
        regressions = {
            name: first_regression(table, (*parents, name))
            for name, parents in dag.parents.items()
            if name not in counts
        }
        return cls(table.variables, dag, counts, regressions)

    @classmethod
    def restore(
        cls, variables: tuple[Variable, ...], saved: Mapping[str, NDArray[Any]], prefix: str
    ) -> "Estimate":
        names = [each.name for each in variables]
        arcs = [(names[parent], names[child]) for parent, child in saved[f"{prefix}.arcs"]]
        dag, by_name = Dag(names, arcs), dict(zip(names, variables, strict=True))
        counts, regressions = {}, {}
        for place, name in enumerate(names):
            if record := saved_under(f"{prefix}.{place}", saved):
                family = [by_name[each] for each in (*dag.parents[name], name)]
                regressions[name] = read_regression(family, record)
            else:
                counts[name] = saved[f"{prefix}.{place}"]
        return cls(variables, dag, counts, regressions)

    def save(self, prefix: str) -> dict[str, NDArray[Any]]:
        place = {each.name: number for number, each in enumerate(self.variables)}
        arcs = np.array([(place[parent], place[child]) for parent, child in self.dag.arcs], int)
        counts = {f"{prefix}.{place[name]}": each for name, each in self.counts.items()}
        regressions = {
            f"{prefix}.{place[name]}.{key}": np.array(numbers)
            for name, each in self.regressions.items()
            for key, numbers in regression_record(each).items()
        }
        return {f"{prefix}.arcs": arcs, **counts, **regressions}

    @cached_property
    def model(self) -> Model:
        tables = {name: self.prior.estimate(each) for name, each in self.counts.items()}
        variables = {each.name: each for each in self.variables}
        return Model(variables, self.dag, tables, regressions=self.regressions)


def step(filler: Filler, current: Estimate, draws: int, seed: Seed) -> tuple[Estimate, float]:
    """Returns the next estimate, and the log-likelihood of the current one."""
    if current.regressions:  # a logistic model has no statistics that blocks could add up
        filled = filler.fill(current.model, draws, seed)
        following = Estimate.of(_informative(filled, current.dag), current.dag)
        return replace(following, prior=current.prior), filled.log_likelihood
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
    draws, before = final_draws(filler, fewest=4), -math.inf
    for _ in range(MOST_STEPS):
        if must_stop():
            break
        current, log_likelihood = step(filler, current, draws, seed)
        least = max(LEAST_GAIN, magnitude(log_likelihood, filler.table) * LEAST_SHARE)
        if log_likelihood - before < least:
            break
        before = log_likelihood
    return current


def final_draws(filler: Filler, fewest: int = 1) -> int:
    """For each case. Draws of measurements never coincide, and are all held at once."""
    if filler.table.numbers:
        return filler.draws_for(1 << 15, most=1 << 8)
    return filler.draws_for(1 << 17, most=1 << 12, fewest=fewest)


def magnitude(score: float, table: Table) -> float:
    """What a gain is a share of. A density's own depends on the units, so it is a nat a cell."""
    return table.size * len(table.variables) if table.numbers else abs(score)


def observed_score(filled: Filled, current: Estimate, score: ScoreSpec) -> float:
    """The filled table's score, with the log-likelihood of the observed cells in place of its own.

    `current` must have filled it. For BIC this is the BIC of the observed cells, and for a Bayesian
    score the approximation of Cheeseman and Stutz (1996).
    """
    tables, counts = current.model.tables, count_families(filled.table, current.dag)
    as_if_seen = sum(float((counts[name] * np.log(tables[name])).sum()) for name in tables)
    for name, regression in current.regressions.items():
        as_if_seen += family_likelihood(regression, filled.table, name)
    correction = score.as_reported(filled.log_likelihood - as_if_seen)
    return score_dag(filled.table, current.dag, score) + correction


def observed_losses(
    filler: Filler,
    filled: Filled,
    current: Estimate,
    score: ScoreSpec,
    seed: Seed,
    is_sure: Callable[[Arc, float], bool] = lambda _arc, _loss: False,
) -> dict[Arc, float]:
    """What the score would lose without each arc, by the likelihood of the observed cells.

    A regression's arc keeps the filled table's loss if `is_sure` says so of it, which saves a fit.
    """
    dag, completions = current.dag, 1 << (14 if current.regressions else 16)
    draws = filler.draws_for(completions, most=1 << 8, fewest=4)
    losses, counts = score_losses(filled.table, dag, score), count_families(filled.table, dag)
    doubtful = [arc for arc in dag.arcs if arc[1] not in counts and not is_sure(arc, losses[arc])]
    refits = _refits(filled.table, dag, doubtful)
    parts = filler.map(partial(_likelihood_losses, current, refits), current.model, draws, seed)
    observed = sum(parts, np.zeros(len(dag.arcs)))
    for (parent, child), loss in zip(dag.arcs, observed.tolist(), strict=True):
        if child in counts:
            as_if_seen = likelihood_gain(counts[child], dag.parents[child].index(parent))
        elif (parent, child) in doubtful:
            whole, without = (
                family_likelihood(refits[child][each], filled.table, child)
                for each in (None, parent)
            )
            as_if_seen = whole - without
        else:
            continue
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


def _refits(filled: Table, dag: Dag, arcs: Sequence[Arc]) -> Refits:
    refits: dict[str, dict[str | None, LocalDistribution]] = {}
    for parent, child in arcs:
        family = [*dag.parents[child], child]
        if child not in refits:
            refits[child] = {None: fit_local(filled, family)}
        refits[child][parent] = fit_local(filled, [name for name in family if name != parent])
    return refits


def _count(dag: Dag, filled: Filled) -> tuple[Counts, float]:
    return count_families(_informative(filled, dag), dag), filled.log_likelihood


def _likelihood_losses(current: Estimate, refits: Refits, filled: Filled) -> NDArray[np.float64]:
    """Of the observed cells, without each arc.

    The probability of each completion of a row would change by some ratio, and that of its observed
    cells by the mean of those.
    """
    table = _informative(filled, current.dag)
    starts = np.flatnonzero(np.diff(filled.rows, prepend=-1))
    losses = _table_losses(current, table, starts) | _regression_losses(
        current, refits, table, starts
    )
    return np.array([losses.get(arc, 0) for arc in current.dag.arcs])


def _table_losses(current: Estimate, table: Table, starts: Ints) -> dict[Arc, float]:
    """A row's completions begin at one of `starts`."""
    assert table.intervened is not None
    column, model, losses = {name: at for at, name in enumerate(table.names)}, current.model, {}
    row_weights = np.add.reduceat(all_weights := table.weights, starts)
    for child, probabilities in model.tables.items():
        weights = all_weights * ~table.intervened[column[child]]
        codes = [table.codes[column[name]] for name in model.family(child)]
        cells = np.ravel_multi_index(codes, probabilities.shape)
        for axis, parent in enumerate(current.dag.parents[child]):
            without = current.prior.estimate(current.counts[child].sum(axis, keepdims=True))
            changes = (without / probabilities - 1).ravel()
            means = 1 + np.add.reduceat(weights * changes[cells], starts) / row_weights
            losses[parent, child] = -(row_weights * np.log(means.clip(1e-300))).sum()
    return losses


def _regression_losses(
    current: Estimate, refits: Refits, table: Table, starts: Ints
) -> dict[Arc, float]:
    """In logarithms, since a ratio of densities has no bound."""
    assert table.intervened is not None
    columns, weights = columns_of(table), table.weights
    losses: dict[Arc, float] = {}
    row_weights, log_weights = np.add.reduceat(weights, starts), np.log(weights)
    for child, refitted in refits.items():
        counted = ~table.intervened[table.names.index(child)]
        drawn_by, gains = current.model.log_probabilities(child, columns), {}
        for left_out, local in refitted.items():
            logs = log_weights + counted * (local.log_densities(columns) - drawn_by)
            gains[left_out] = (row_weights * np.logaddexp.reduceat(logs, starts)).sum()
        losses |= {(each, child): gains[None] - gains[each] for each in gains if each is not None}
    return losses
