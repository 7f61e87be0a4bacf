"""A graph whose parameters EM has fitted, with its score on the observed cells."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from distbn.data.table import Table
from distbn.em.filling import Filled, Filler
from distbn.em.parameters import Estimate, converge, final_draws, observed_losses, observed_score
from distbn.graph.dag import Arc, Dag
from distbn.model.fit import with_observed_rows
from distbn.model.inference import complete_table
from distbn.model.model import Model
from distbn.model.prior import DEFAULT_PRIOR, Prior
from distbn.model.state_order import in_declared_order
from distbn.registry import ScoreSpec
from distbn.scoring.graphs import require_variables

SEED = (0,)
"""Not the run's, so that a graph has one score on a table."""


@dataclass(frozen=True)
class FittedByEm:
    filler: Filler
    estimate: Estimate

    @property
    def model(self) -> Model:
        model = with_observed_rows(self.estimate.model, self.filler.table, self.estimate.prior)
        return in_declared_order(model)

    def score(self, score: ScoreSpec) -> float:
        return observed_score(self._filled, self.estimate, score)

    def losses(self, score: ScoreSpec) -> dict[Arc, float]:
        return observed_losses(self.filler, self._filled, self.estimate, score, SEED)

    @cached_property
    def _filled(self) -> Filled:
        return self.filler.fill(self.estimate.model, final_draws(self.filler), SEED)


def fit_by_em(
    table: Table,
    dag: Dag,
    prior: Prior = DEFAULT_PRIOR,
    must_stop: Callable[[], bool] = lambda: False,
) -> FittedByEm:
    require_variables(table, dag)
    filler = Filler(table.select(dag.nodes).in_natural_order())
    first = replace(Estimate.from_observed(filler.table, dag), prior=prior)
    return go_on_fitting(filler, first, must_stop)


def go_on_fitting(filler: Filler, start: Estimate, must_stop: Callable[[], bool]) -> FittedByEm:
    return FittedByEm(filler, converge(filler, start, SEED, must_stop))


def observed_log_likelihood(model: Model, table: Table) -> float:
    if table.numbers:
        return float((table.weights * complete_table(model, table, 0, 0).log_likelihoods).sum())
    filler = Filler(table)
    return sum(filler.map(_log_likelihood, model, filler.draws_for(1 << 16, most=16), SEED))


def _log_likelihood(filled: Filled) -> float:
    return filled.log_likelihood
