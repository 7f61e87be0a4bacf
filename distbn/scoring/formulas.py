"""The scores, each written as Σ cell terms − Σ configuration terms − a penalty.

Terms are rounded to multiples of 1/UNIT and summed as integers. A score therefore does not
depend on the order of its terms or on the kernel that counted them, and ties are exact.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.jit import Counts, IntMatrix, Ints, inline_kernel, kernel, subkernel
from distbn.limits import MAX_STATES

UNIT = 1 << 26
IMPOSSIBLE = -(1 << 61)
"""The score of a family that is not allowed."""

BIC, AIC, BDEU, K2, QNML = range(5)
KINDS = {"bic": BIC, "aic": AIC, "bdeu": BDEU, "k2": K2, "qnml": QNML}

MOST_EXACT_REGRETS = 100  # where bnlearn, too, turns to the approximation
MEMO_SLOTS = 1 << 16


class Formula(NamedTuple):
    kind: int
    rows: int
    ess: float  # BDeu's equivalent sample size
    per_parameter: int
    terms: Ints  # ln n! for K2, n ln n otherwise
    regrets: Ints
    memo: IntMatrix  # (key, value) pairs of BDeu's terms


def make_formula(score: str, rows: int, ess: float) -> Formula:
    kind = KINDS[score]
    counts = np.arange(rows + MAX_STATES + 1)
    if kind == K2:
        terms = np.array([math.lgamma(count + 1) for count in range(len(counts))])
    else:
        terms = counts * np.log(np.maximum(counts, 1))
    return Formula(
        kind=kind,
        rows=rows,
        ess=float(ess),
        per_parameter=round({BIC: math.log(rows) / 2, AIC: 1}.get(kind, 0) * UNIT),
        terms=_fixed(terms),
        regrets=_fixed(_exact_regrets(rows) if kind == QNML else np.zeros(0)),
        memo=np.zeros((MEMO_SLOTS if kind == BDEU else 0, 2), np.int64),
    )


def _fixed(values: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.rint(values * UNIT).astype(np.int64)


def _exact_regrets(rows: int) -> NDArray[np.float64]:
    """ln C(k) of a k-valued multinomial, by C(k) = C(k−1) + rows·C(k−2)/(k−2)."""
    binary = 1 + np.cumprod(1 - np.arange(rows) / rows).sum()
    logs = [0.0, 0.0, math.log(binary)]
    for values in range(3, MOST_EXACT_REGRETS + 1):
        logs.append(np.logaddexp(logs[-1], logs[-2] + math.log(rows / (values - 2))))
    return np.array(logs)


@subkernel
def _regret(formula: Formula, values: int) -> int:
    if values <= MOST_EXACT_REGRETS:
        return formula.regrets[values]
    # Szpankowski and Weinberger's approximation.
    ratio = values / formula.rows
    root = (1 + math.sqrt(1 + 4 / ratio)) / 2
    per_row = math.log(ratio) + (ratio + 2) * math.log(root) - 1 / root
    return round((formula.rows * per_row - math.log(root + 2 / ratio) / 2) * UNIT)


@inline_kernel
def _bdeu_term(formula: Formula, count: int, shares: int) -> int:
    """ln Γ(a + count) − ln Γ(a), where a is the prior's weight divided into `shares`."""
    key = shares << 32 | count
    slot = (shares * 40503 + count) & (MEMO_SLOTS - 1)
    if formula.memo[slot, 0] != key:
        prior = formula.ess / shares
        formula.memo[slot, 0] = key
        formula.memo[slot, 1] = round((math.lgamma(prior + count) - math.lgamma(prior)) * UNIT)
    return formula.memo[slot, 1]


@inline_kernel
def cell_term(formula: Formula, count: int, cells: int) -> int:
    if formula.kind == BDEU:
        return _bdeu_term(formula, count, cells)
    return formula.terms[count]


@inline_kernel
def configuration_term(formula: Formula, count: int, configurations: int, states: int) -> int:
    if formula.kind == BDEU:
        return _bdeu_term(formula, count, configurations)
    if formula.kind == K2:
        return formula.terms[count + states - 1] - formula.terms[states - 1]
    return formula.terms[count]


@inline_kernel
def penalty(formula: Formula, configurations: int, states: int) -> int:
    if formula.kind == QNML:
        return _regret(formula, configurations * states) - _regret(formula, configurations)
    return formula.per_parameter * configurations * (states - 1)


@kernel
def score_counts(
    formula: Formula, counts: Counts, counted: int, configurations: int, states: int
) -> int:
    """Score a family from the `counted` of its `configurations` that may hold rows."""
    score = -penalty(formula, configurations, states)
    for configuration in range(counted):
        total = 0
        for count in counts[configuration * states : (configuration + 1) * states]:
            score += cell_term(formula, count, configurations * states)
            total += count
        score -= configuration_term(formula, total, configurations, states)
    return score
