"""Tests of the independences that a graph implies."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from distbn.analysis.contingency import add_strata
from distbn.analysis.regression import RegressionTests
from distbn.data.table import BLANK, Table
from distbn.graph.dag import Dag
from distbn.jit import Flags, Floats, Ints


class Outcomes(NamedTuple):
    """An entry for each test. One with no degrees of freedom could not be made."""

    rows: Floats
    statistic: Floats
    df: Floats
    p_value: Floats


class IndependenceTest(Protocol):
    def against(self, child: int, parents: Sequence[int], others: Ints) -> Outcomes:
        """Test one column against each of the `others`, which are in rising order.

        Left out are rows in which an experiment set `child`, or with a blank in the test.
        """


class GTest:
    """The likelihood-ratio test for discrete variables, with a correction for sparse tables."""

    def __init__(self, table: Table) -> None:
        self._table, self._weights = table, table.weights
        self._squares = np.zeros(0)
        if table.case_weights is not None:
            self._squares = self._weights * table.case_weights
        self._codes = np.ascontiguousarray(np.minimum(table.codes.T, table.arity.astype(np.uint8)))
        self._offsets = np.concatenate([[0], np.cumsum(table.arity + 1)])

    def against(self, child: int, parents: Sequence[int], others: Ints) -> Outcomes:
        totals, (rows, bounds) = np.zeros((len(others), 4)), self._strata(child, parents)
        weights = self._weights, self._squares
        add_strata(self._codes, self._offsets, child, others, rows, bounds, *weights, totals)
        statistic, mean, degrees, size = totals.T
        p_value = chdtrc(degrees, (statistic - mean + degrees).clip(0))
        return Outcomes(size, statistic.clip(0), degrees, p_value)

    def _strata(self, child: int, parents: Sequence[int]) -> tuple[Ints, Ints]:
        """The rows that count, sorted by their parents' states, and where those change."""
        table = self._table
        usable = _usable(table, child, parents)
        rows, keys = np.flatnonzero(usable), np.zeros(int(usable.sum()), np.int64)
        for parent in parents:
            keys = keys * len(table.variables[parent].states) + table.codes[parent, rows]
        order = np.argsort(keys, kind="stable")
        return rows[order], np.append(np.flatnonzero(np.diff(keys[order], prepend=-1)), len(rows))


class MixedTest:
    """By a regression if a test holds a measurement, and else by counts."""

    def __init__(self, table: Table) -> None:
        self._table, self._counts, self._regressions = table, GTest(table), RegressionTests(table)

    def against(self, child: int, parents: Sequence[int], others: Ints) -> Outcomes:
        discrete, found = self._table.arity > 0, np.zeros((4, len(others)))
        counted = discrete[others] & discrete[[child, *parents]].all()
        if counted.any():
            found[:, counted] = self._counts.against(child, parents, others[counted])
        usable = _usable(self._table, child, parents)
        rows, statistic, df = self._regressions.against(child, parents, others[~counted], usable)
        found[:, ~counted] = rows, statistic, df, chdtrc(df, statistic)
        return Outcomes(*found)


def implied_independences(table: Table, dag: Dag) -> pd.DataFrame:
    """A row for each pair that is not joined and can be tested, the worst first.

    Given its parents, a variable is independent of every other that comes before it in an order
    of the graph. That still holds in the rows of an experiment that did not set it.
    """
    names = dag.topological_order
    place, test = {name: at for at, name in enumerate(names)}, _test_for(table.select(names))
    given = np.fromiter((dag.parents[name] for name in names), object, len(names))
    pairs, parts = [np.zeros((2, 0), int)], [np.zeros((4, 0))]
    for child, name in enumerate(names):
        parents = [place[parent] for parent in dag.parents[name]]
        if len(others := np.delete(np.arange(child), parents)):
            outcomes = test.against(child, parents, others)
            pairs.append(np.array([others, np.full_like(others, child)])[:, outcomes.df > 0])
            parts.append(np.array(outcomes)[:, outcomes.df > 0])
    found = Outcomes(*np.hstack(parts))
    # Past 1e-308 all p-values are 0.
    order = np.lexsort(((found.df - found.statistic) / np.sqrt(found.df), found.p_value))
    (first, second), labels = np.hstack(pairs)[:, order], np.array(names, object)
    return pd.DataFrame(
        {"first": labels[first], "second": labels[second], "given": given[second]}
        | {name: values[order] for name, values in found._asdict().items()}
        | {"p_adjusted": _holm(found.p_value[order])}
    )


def _test_for(table: Table) -> IndependenceTest:
    return MixedTest(table) if table.numbers else GTest(table)


def _usable(table: Table, child: int, parents: Sequence[int]) -> Flags:
    usable = (table.codes[[child, *parents]] != BLANK).all(axis=0)
    return usable if table.intervened is None else usable & ~table.intervened[child]


def _holm(rising: Floats) -> Floats:
    """Holm's adjustment, which holds however the tests depend on each other."""
    return np.maximum.accumulate(rising * np.arange(len(rising), 0, -1)).clip(max=1)
