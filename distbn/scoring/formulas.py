"""The scores, each written as Σ cell terms − Σ configuration terms − a penalty.

Terms are rounded to multiples of 1/UNIT and summed as integers. A score therefore does not
depend on the order of its terms or on the kernel that counted them, and ties are exact.

`mdl` is Weka's, negated so that higher is better here too. It adds ½ to every count, in cells that
hold no rows as well. Its penalty is what a table of no rows would cost, so its terms start at zero.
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

BIC, AIC, BDEU, K2, QNML, MDL = range(6)
KINDS = {"bic": BIC, "aic": AIC, "bdeu": BDEU, "k2": K2, "qnml": QNML, "mdl": MDL}

MOST_EXACT_REGRETS = 100  # where bnlearn, too, turns to the approximation
MEMO_SLOTS = 1 << 16


class Formula(NamedTuple):
    kind: int
    rows: int
    ess: float  # BDeu's equivalent sample size
    per_parameter: int
    terms: Ints  # of cells: ln n! for K2, from `halves` for MDL, n ln n otherwise
    halves: Ints  # x ln x at x = 0, ½, 1..., for MDL
    regrets: Ints
    memo: IntMatrix  # (key, value) pairs of BDeu's terms


def make_formula(score: str, rows: int, ess: float) -> Formula:
    kind = KINDS[score]
    counts = np.arange(rows + MAX_STATES + 1)
    halves = _x_ln_x(np.arange(2 * len(counts) if kind == MDL else 0) / 2)
    if kind == K2:
        terms = _fixed(np.array([math.lgamma(count + 1) for count in range(len(counts))]))
    else:
        terms = halves[1::2] - halves[1] if kind == MDL else _x_ln_x(counts)
    per_parameter = math.log(rows) / 2 if kind in (BIC, MDL) else float(kind == AIC)
    return Formula(
        kind=kind,
        rows=rows,
        ess=float(ess),
        per_parameter=round(per_parameter * UNIT),
        terms=terms,
        halves=halves,
        regrets=_fixed(_exact_regrets(rows) if kind == QNML else np.zeros(0)),
        memo=np.zeros((MEMO_SLOTS if kind == BDEU else 0, 2), np.int64),
    )


def _fixed(values: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.rint(values * UNIT).astype(np.int64)


def _x_ln_x(values: NDArray[np.number]) -> NDArray[np.int64]:
    return _fixed(values * np.log(np.where(values > 0, values, 1)))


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
    if formula.kind == MDL:
        return formula.halves[2 * count + states] - formula.halves[states]
    return formula.terms[count]


@inline_kernel
def penalty(formula: Formula, configurations: int, states: int) -> int:
    if formula.kind == QNML:
        return _regret(formula, configurations * states) - _regret(formula, configurations)
    unseen = formula.halves[states] - states * formula.halves[1] if formula.kind == MDL else 0
    return configurations * (formula.per_parameter * (states - 1) + unseen)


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
