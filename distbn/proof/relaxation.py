"""The linear relaxation: each node is shared among its families, subject to cluster cuts.

HiGHS works in floating point and on some of the families, so its objective is no bound. It only
suggests a multiplier for each cut. Any multipliers that are not negative give a bound (Lagrange's),
and that is computed over all families in integers. An error of the solver can only weaken it.
"""

import math
from typing import NamedTuple

import numpy as np
from highspy import Highs
from highspy import HighsModelStatus as Status

from distbn.jit import FlagMatrix, Flags, Floats, Ints
from distbn.proof.cuts import Cuts, charge
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT
from distbn.search.exact.families import Families

LEAST_SHARE = 1e-6
LEAST_GAIN = UNIT // 1_000_000
"""For which a family is worth a column."""
NEW_COLUMNS = 10
"""For one node at a time."""
IDLE_SOLVES = 10
"""After so many without a multiplier, a cut is dropped."""
ITERATIONS_PER_CALL, MOST_CALLS = 1000, 100
"""Between two calls of the simplex method, Python notices Ctrl-C and the time limit."""
TRIAL_ITERATIONS = 30
LARGEST_COST = 1e6
"""HiGHS gets costs in nats, or in a larger unit if they would exceed this."""


class Solution(NamedTuple):
    bound: int
    losses: Ints
    """For each allowed family, how much lower the bound is for the networks that have it."""
    shares: Floats

    @property
    def support(self) -> Flags:
        return self.shares > LEAST_SHARE


class Relaxation:
    """Its rows are the nodes and then the cuts. Families become columns as they are needed."""

    def __init__(self, families: Families, halt: Flags) -> None:
        self._families, self._halt, self._cost, nodes = families, halt, 0.0, families.nodes
        self._columns, self._idle = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._cuts = Cuts(np.zeros((0, nodes), bool), np.zeros(0, np.int64))
        spread = families.scores[families.starts[:-1]] - families.scores[families.starts[1:] - 1]
        self._unit = max(UNIT, spread.max() / LARGEST_COST)
        self._highs = highs = Highs()
        highs.silent()
        highs.setOptionValue("presolve", "off")
        highs.setOptionValue("solver", "simplex")
        highs.addRows(nodes, np.ones(nodes), np.ones(nodes), *_packed(np.zeros((nodes, 0), bool)))

    def add_families(self, wanted: Ints) -> None:
        families, new = self._families, np.setdiff1d(wanted, self._columns)
        children, count = families.children[new], len(new)
        costs = (families.scores[families.starts[children]] - families.scores[new]) / self._unit
        rows = [np.arange(families.nodes)[:, None] == children, self._cuts.counting(families, new)]
        entries = _packed(np.vstack(rows).T)
        self._highs.addCols(count, costs, np.zeros(count), np.full(count, np.inf), *entries)
        self._columns = np.append(self._columns, new)

    def add_cuts(self, cuts: Cuts) -> None:
        count, entries = len(cuts.orders), _packed(cuts.counting(self._families, self._columns))
        self._highs.addRows(count, np.full(count, -np.inf), cuts.limits.astype(float), *entries)
        self._cuts = Cuts(
            np.vstack([self._cuts.members, cuts.members]), np.append(self._cuts.orders, cuts.orders)
        )
        self._idle = np.append(self._idle, np.zeros(count, np.int64))

    def solve(self, allowed: Flags) -> Solution:
        """The bound holds for all networks of `allowed` families, whatever HiGHS returns."""
        self._drop_idle_cuts()
        self._allow(allowed)
        for _ in range(MOST_CALLS):
            if self._iterate(ITERATIONS_PER_CALL) != Status.kIterationLimit or self._halt[0]:
                break
        found, self._cost = self._highs.getSolution(), self._highs.getObjectiveValue()
        shares, duals = np.zeros(len(allowed)), np.zeros(len(self._idle))
        if found.value_valid and found.dual_valid:
            shares[self._columns] = found.col_value
            duals[:] = found.row_dual[self._families.nodes :]
        multipliers = _as_multipliers(duals * self._unit)
        self._idle = np.where(multipliers > 0, 0, self._idle + 1)
        return Solution(*lagrangian_bound(self._families, allowed, self._cuts, multipliers), shares)

    def estimate_cost(self, allowed: Flags) -> float:
        """In nats, about what it would cost the last solution to keep to these families."""
        highs, basis = self._highs, self._highs.getBasis()
        self._allow(allowed)
        status = self._iterate(TRIAL_ITERATIONS)
        cost = math.inf if status == Status.kInfeasible else highs.getObjectiveValue() - self._cost
        highs.setBasis(basis)
        return cost * self._unit / UNIT

    def missing_families(self, solution: Solution, allowed: Flags) -> Ints:
        """Some that would improve the solution, and are no columns yet."""
        families, losses = self._families, solution.losses
        least = np.full(families.nodes, -IMPOSSIBLE)
        present = self._columns[allowed[self._columns]]
        np.minimum.at(least, families.children[present], losses[present])
        better = np.flatnonzero(allowed & (losses < least[families.children] - LEAST_GAIN))
        better = better[np.lexsort((losses[better], families.children[better]))]
        children = families.children[better]
        return better[np.arange(len(better)) - np.searchsorted(children, children) < NEW_COLUMNS]

    def _allow(self, allowed: Flags) -> None:
        places = np.arange(len(self._columns), dtype=np.int32)
        upper = np.where(allowed[self._columns], np.inf, 0)
        self._highs.changeColsBounds(len(places), places, np.zeros(len(places)), upper)

    def _iterate(self, most: int) -> Status:
        self._highs.setOptionValue("simplex_iteration_limit", most)
        self._highs.run()
        return self._highs.getModelStatus()

    def _drop_idle_cuts(self) -> None:
        if (self._idle >= 2 * IDLE_SOLVES).any():
            idle = self._idle >= IDLE_SOLVES
            rows = self._families.nodes + np.flatnonzero(idle)
            self._highs.deleteRows(len(rows), rows.astype(np.int32))
            self._cuts, self._idle = self._cuts.only(~idle), self._idle[~idle]


def lagrangian_bound(
    families: Families, allowed: Flags, cuts: Cuts, multipliers: Ints
) -> tuple[int, Ints]:
    """Also each family's loss. Every node must have an allowed family.

    A DAG keeps each cut, so it loses nothing if it is paid the multiplier for each unit of the
    limit, and charged it for each family that counts. Each node then takes its best on its own.
    """
    scores = families.scores.copy()
    charge(cuts, multipliers, families, scores)
    highest = np.maximum.reduceat(np.where(allowed, scores, 2 * IMPOSSIBLE), families.starts[:-1])
    paid = np.dot(multipliers.astype(object), cuts.limits.astype(object))
    return sum(highest.tolist()) + int(paid), highest[families.children] - scores


def _as_multipliers(duals: Floats) -> Ints:
    """Not negative, and with a sum that cannot make a score overflow."""
    multipliers = np.nan_to_num(-duals).clip(0, -IMPOSSIBLE)
    return (multipliers / max(multipliers.sum() / -IMPOSSIBLE, 1)).round().astype(np.int64)


def _packed(entries: FlagMatrix) -> tuple[int, np.ndarray, np.ndarray, Floats]:
    """Vectors of ones and zeros, as HiGHS takes them."""
    vectors, places = np.nonzero(entries)
    starts = np.searchsorted(vectors, np.arange(len(entries)))
    return len(places), starts.astype(np.int32), places.astype(np.int32), np.ones(len(places))
