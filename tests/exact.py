"""The scores as the textbooks write them, and the best network by dynamic programming.

Nothing here uses distbn's kernels or searches, so it can judge them.
"""

from functools import cache
from math import exp, inf, log, pi, prod, sqrt

import numpy as np
from scipy.special import gammaln, logsumexp, xlogy

from distbn.limits import MAX_TABLE_CELLS


def family_scorer(table, score, ess=1.0):
    """A function from a child and its parents, as column numbers, to their score in nats."""
    arity, rows = table.arity.tolist(), table.size

    @cache
    def seen(columns, child):
        """The weight of each combination of states that occurs where `child` was not set."""
        cells = np.zeros(table.rows, np.int64)
        for column in columns:
            cells = cells * arity[column] + table.codes[column]
        kept = slice(None) if child is None else ~table.intervened[child]
        return np.bincount(np.unique(cells[kept], return_inverse=True)[1], table.weights[kept])

    def family_score(child, parents):
        r, q = arity[child], prod(arity[parent] for parent in parents)
        if q * r > MAX_TABLE_CELLS:
            return -inf
        unset = None if table.intervened is None else child
        n_j, n_jk = seen(frozenset(parents), unset), seen(frozenset([*parents, child]), unset)
        if score in ("bdeu", "bds", "k2", "perks"):
            shares = {"bdeu": q, "bds": len(n_j), "perks": 1}
            prior = ess / (shares[score] * r) if score in shares else 1
            return _ln_rising(prior, n_jk) - _ln_rising(prior * r, n_j)
        likelihood = xlogy(n_jk, n_jk).sum() - xlogy(n_j, n_j).sum()
        if score == "qnml":
            return likelihood - regret(rows, q * r) + regret(rows, q)
        if score == "fnml":
            return likelihood - sum(local_regret(n, r) for n in n_j.tolist())
        if score == "ebic":
            likelihood -= 2 * len(parents) * log(max(sum(states > 1 for states in arity), 1))
        return likelihood - q * (r - 1) * (1 if score == "aic" else log(max(rows, 1)) / 2)

    return family_score


def _ln_rising(prior, counts):
    return (gammaln(prior + counts) - gammaln(prior)).sum()


@cache
def regret(rows, values):
    """ln of the multinomial's NML normaliser: exact up to 100 values, then approximated."""
    if values == 1:
        return 0.0
    if values <= 100:  # Mononen and Myllymäki's sum
        k = np.arange(rows + 1)
        falling = gammaln(rows + 1) - gammaln(rows - k + 1) - k * log(rows)
        return logsumexp(falling + gammaln(values - 1 + k) - gammaln(values - 1) - gammaln(k + 1))
    return _for_many_values(rows, values)


@cache
def local_regret(rows, k):
    """fNML's: past 1,000 rows, the lower of two approximations."""
    if rows == 1 or k == 1:
        return log(k)
    if rows <= 1000:
        return regret(rows, k)
    g = exp(gammaln(k / 2) - gammaln(k / 2 - 0.5))
    series = (k - 1) / 2 * log(rows / 2) + log(sqrt(pi)) - gammaln(k / 2)
    series += sqrt(2) * k * g / (3 * sqrt(rows))
    series += ((3 + k * (k - 2) * (2 * k + 1)) / 36 - (g * k) ** 2 / 9) / rows
    return min(series, _for_many_values(rows, k))


def _for_many_values(rows, values):
    alpha = values / rows
    c = 0.5 + 0.5 * sqrt(1 + 4 / alpha)
    return rows * (log(alpha) + (alpha + 2) * log(c) - 1 / c) - 0.5 * log(c + 2 / alpha)


def optimum(table, score, knowledge=None, max_parents=None):
    """The highest score of any DAG (Silander and Myllymäki 2006), for up to about 14 variables.

    `knowledge` is a `Knowledge`, or a dict with its keys.
    """
    size, family_score = len(table.variables), family_scorer(table, score)
    subsets = [tuple(v for v in range(size) if bits >> v & 1) for bits in range(1 << size)]

    best_family = {}  # by child, and the set that its parents may come from
    for child in range(size):
        required, allowed = _constraints(table.names, child, dict(knowledge or {}))
        most = size if max_parents is None else max_parents
        for bits, parents in enumerate(subsets):
            legal = len(parents) <= most and required <= set(parents) <= allowed
            smaller = [best_family[child, bits ^ 1 << parent] for parent in parents]
            best_family[child, bits] = max(
                [family_score(child, parents) if legal else -inf, *smaller]
            )

    best = [0.0]  # of a network over each subset, one member of which comes last
    for bits in range(1, 1 << size):
        splits = [(last, bits ^ 1 << last) for last in subsets[bits]]
        best.append(max(best[rest] + best_family[last, rest] for last, rest in splits))
    return float(best[-1])


def _constraints(names, child, knowledge):
    """The parents that `child` must have, and those that it may."""

    def parents_among(arcs):
        return {names.index(parent) for parent, name in arcs if name == names[child]}

    tiers = knowledge.get("tiers", [])
    backwards = [
        (late, early)
        for number, tier in enumerate(tiers)
        for early in tier
        for later in tiers[number + 1 :]
        for late in later
    ]
    barred = parents_among([*knowledge.get("forbidden", []), *backwards]) | {child}
    return parents_among(knowledge.get("required", [])), set(range(len(names))) - barred
