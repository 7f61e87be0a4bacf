"""Fit and measure a given graph, on a table with or without blanks.

The filling's kernels are imported only for a table that needs them. A fitted network has its
states in their declared order, whichever order the table holds them in.
"""

from typing import TYPE_CHECKING, Any

from distbn.data.table import Table
from distbn.graph.dag import Arc, Dag
from distbn.model.fit import fit
from distbn.model.local.parents import columns_of
from distbn.model.model import Model
from distbn.model.network import Network, model_of
from distbn.model.prior import DEFAULT_PRIOR, Prior
from distbn.model.state_order import in_declared_order
from distbn.registry import ScoreSpec
from distbn.scoring.graphs import score_dag, score_losses

if TYPE_CHECKING:
    from distbn.em.fitted import FittedByEm


def fit_network(table: Table, dag: Dag, prior: Prior = DEFAULT_PRIOR) -> Network:
    if not table.has_blanks:
        return Network(in_declared_order(model_of(fit(table, dag, prior))))
    return Network(_by_em(table, dag, prior=prior).model)


def graph_score(table: Table, dag: Dag, score: ScoreSpec) -> float:
    return _by_em(table, dag).score(score) if table.has_blanks else score_dag(table, dag, score)


def fit_and_score(table: Table, dag: Dag, score: ScoreSpec, roughly: bool) -> tuple[Network, float]:
    """`roughly` is for a run that must stop: each family's complete rows, and no steps of EM."""
    if not table.has_blanks:
        return fit_network(table, dag), score_dag(table, dag, score)
    fitted = _by_em(table, dag, must_stop=lambda: roughly)
    return Network(fitted.model), fitted.score(score)


def fit_and_measure(
    table: Table, dag: Dag, score: ScoreSpec, prior: Prior = DEFAULT_PRIOR
) -> tuple[Network, float, dict[Arc, float]]:
    """With its score, and what that would lose without each arc, from one run of EM."""
    if not table.has_blanks:
        value = score_dag(table, dag, score)
        return fit_network(table, dag, prior), value, score_losses(table, dag, score)
    fitted = _by_em(table, dag, prior=prior)
    return Network(fitted.model), fitted.score(score), fitted.losses(score)


def mean_log_likelihood(model: Model, table: Table) -> float:
    """Of the cells that were observed, and not set by an experiment. In nats for each case.

    A measurement adds its log density: under a transform, that of its score.
    """
    model, table = in_declared_order(model), table.select(model.dag.nodes).in_declared_order()
    if table.has_blanks:
        from distbn.em.fitted import observed_log_likelihood

        return observed_log_likelihood(model, table) / table.size
    columns, total = columns_of(table), 0.0
    weights = table.weights
    for place, name in enumerate(table.names):
        logs = weights * model.log_probabilities(name, columns)
        total += logs.sum() if table.intervened is None else logs[~table.intervened[place]].sum()
    return float(total / table.size)


def _by_em(table: Table, dag: Dag, **options: Any) -> "FittedByEm":
    from distbn.em.fitted import fit_by_em

    return fit_by_em(table, dag, **options)
