"""Scores of counts, each written as Σ cell terms − Σ configuration terms − a penalty.

The terms come from tables that a score fills in advance, or from a Dirichlet prior. Together they
are never positive, so the penalty alone gives an upper bound.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from distbn.data.table import Table
from distbn.graph.parent_sets import ParentSet, size_of
from distbn.jit import Counts, Floats, IntMatrix, Ints, inline_kernel, subkernel
from distbn.limits import MAX_STATES
from distbn.scoring.counting import Columns, configurations_of, count_family, table_fits
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.scoring.terms import LOOKED_UP, Terms, tabulate, term_of, x_ln_x
from distbn.scoring.weights import whole_weights

MEMO_SLOTS = 1 << 16
STATES = np.arange(MAX_STATES + 1)


class Formula(NamedTuple):
    cell_terms: Ints  # for `term_of`
    configuration_terms: IntMatrix  # the same, at terms_row[states]
    terms_row: Ints
    unit: float  # what a count of one weighs
    small_counts: bool  # whether all are below LOOKED_UP
    prior: float
    sparse: bool
    whole: bool
    memo: IntMatrix  # (key, value) pairs of the prior's terms
    per_configuration: Ints  # by the node's states
    per_parent: int
    regrets: Ints


def make_formula(
    table: Table,
    *,
    cell_terms: Terms = x_ln_x,
    configuration_terms: Callable[[Floats, int], Ints] | None = None,
    prior: float = 0.0,
    sparse: bool = False,
    whole: bool = False,
    per_parameter: float = 0.0,
    per_parent: float = 0.0,
    regrets: Ints | None = None,
) -> Formula:
    """With no keywords, the log-likelihood. Floats are in nats, and arrays in fixed point.

    cell_terms: a function of counts, which need not be whole. Its value at zero is taken off.
    configuration_terms: the same for a node with so many states, if they are not the cell terms.
    prior: in place of both, a Dirichlet prior worth so many rows, spread evenly over the cells.
    sparse: spread it only over the configurations that occur.
    whole: give all of it to each configuration.
    per_parameter, per_parent: penalties.
    regrets: a penalty of `regrets[cells] - regrets[configurations]`.
    """
    units, unit = whole_weights(table)
    most = int(units.sum())
    cells = tabulate(cell_terms, most, unit)
    arities, rows = [MAX_STATES], [cells]
    if configuration_terms:
        arities = np.unique(table.arity).tolist()
        rows = [tabulate(_for_states(configuration_terms, each), most, unit) for each in arities]
    return Formula(
        cell_terms=cells,
        configuration_terms=np.array(rows),
        terms_row=np.searchsorted(arities, STATES),
        unit=unit,
        small_counts=most < LOOKED_UP,
        prior=float(prior),
        sparse=sparse,
        whole=whole,
        memo=np.zeros((MEMO_SLOTS if prior else 0, 2), np.int64),
        per_configuration=round(per_parameter * UNIT) * (STATES - 1),
        per_parent=round(per_parent * UNIT),
        regrets=np.zeros(1, np.int64) if regrets is None else regrets,
    )


def _for_states(terms: Callable[[Floats, int], Ints], states: int) -> Terms:
    return lambda counts: terms(counts, states)


def bic_penalty(table: Table) -> float:
    """For each parameter. Weights may sum to less than one, but a penalty is never a reward."""
    return math.log(max(table.size, 1)) / 2


@inline_kernel
def prior_term(formula: Formula, count: int, shares: int) -> int:
    """ln Γ(a + count) − ln Γ(a), where a is the prior's weight divided into `shares`."""
    key = shares << 32 | count
    slot = (shares * 40503 + count) & (MEMO_SLOTS - 1)
    if formula.memo[slot, 0] != key:
        prior, weight = formula.prior / shares, count * formula.unit
        formula.memo[slot, 0] = key
        formula.memo[slot, 1] = round((math.lgamma(prior + weight) - math.lgamma(prior)) * UNIT)
    return formula.memo[slot, 1]


@inline_kernel
def penalty(formula: Formula, configurations: int, states: int, parents: int) -> int:
    regrets, last = formula.regrets, len(formula.regrets) - 1
    regret = regrets[min(configurations * states, last)] - regrets[min(configurations, last)]
    linear = configurations * formula.per_configuration[states] + parents * formula.per_parent
    return linear + regret


@subkernel
def _configurations_seen(counts: Counts, counted: int, states: int) -> int:
    seen = 0
    for configuration in range(counted):
        occurs = False
        for count in counts[configuration * states : (configuration + 1) * states]:
            occurs |= count > 0
        seen += occurs
    return max(seen, 1)  # none is seen of a variable that was set in every row


@subkernel
def sum_terms(
    formula: Formula, counts: Counts, counted: int, configurations: int, states: int
) -> int:
    """The terms of a family, from the `counted` of its `configurations` that may hold rows."""
    shares = 1 if formula.whole else configurations
    if formula.sparse:
        shares = _configurations_seen(counts, counted, states)
    terms, score = formula.configuration_terms[formula.terms_row[states]], 0
    for configuration in range(counted):
        total = 0
        for count in counts[configuration * states : (configuration + 1) * states]:
            if formula.prior:
                score += prior_term(formula, count, shares * states)
            else:
                score += term_of(formula.cell_terms, count, formula.unit)
            total += count
        if formula.prior:
            score -= prior_term(formula, total, shares)
        else:
            score -= term_of(terms, total, formula.unit)
    return score


@subkernel
def score_family(columns: Columns, formula: Formula, node: int, parents: ParentSet) -> int:
    if not table_fits(columns.arity, node, parents):
        return IMPOSSIBLE
    states, configurations = columns.arity[node], configurations_of(columns.arity, parents)
    counted = count_family(columns, node, parents)
    terms = sum_terms(formula, columns.counts, counted, configurations, states)
    return terms - penalty(formula, configurations, states, size_of(parents))
