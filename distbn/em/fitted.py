"""A graph whose tables EM has fitted, with its score on the observed cells."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from distbn.data.table import Table
from distbn.em.filling import Filled, Filler
from distbn.em.parameters import Estimate, converge, observed_losses, observed_score
from distbn.errors import InputError, listing
from distbn.graph.dag import Arc, Dag
from distbn.model.model import Model
from distbn.registry import ScoreSpec

SEED = (0,)
"""Not the run's, so that a graph has one score on a table."""


@dataclass(frozen=True)
class FittedByEm:
    filler: Filler
    estimate: Estimate

    @property
    def model(self) -> Model:
        return self.estimate.model

    def score(self, score: ScoreSpec) -> float:
        return observed_score(self._filled, self.estimate, score)

    def losses(self, score: ScoreSpec) -> dict[Arc, float]:
        return observed_losses(self.filler, self._filled, self.estimate, score, SEED)

    @cached_property
    def _filled(self) -> Filled:
        return self.filler.fill(self.model, self.filler.draws_for(1 << 17, most=1 << 12), SEED)


def fit_by_em(table: Table, dag: Dag, pseudo_count: float | None = None) -> FittedByEm:
    if absent := sorted(set(dag.nodes) - set(table.names)):
        raise InputError(f"The data has no values for variables of the network: {listing(absent)}.")
    return fit_from_scratch(Filler(table.select(dag.nodes)), dag, pseudo_count)


def fit_from_scratch(filler: Filler, dag: Dag, pseudo_count: float | None = None) -> FittedByEm:
    draws = filler.draws_for(1 << 15, most=16)
    first = Estimate.of(
        filler.fill(Estimate.independent(filler.table).model, draws, SEED).table, dag
    )
    return refine(filler, replace(first, pseudo_count=pseudo_count))


def refine(filler: Filler, start: Estimate, hurry: Callable[[], bool] = bool) -> FittedByEm:
    return FittedByEm(filler, converge(filler, start, SEED, hurry))


def observed_log_likelihood(model: Model, table: Table) -> float:
    filler = Filler(table)
    return sum(filler.map(_log_likelihood, model, filler.draws_for(1 << 16, most=16), SEED))


def _log_likelihood(filled: Filled) -> float:
    return filled.log_likelihood
