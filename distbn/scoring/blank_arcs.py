"""Find the arcs that only blanks support, where missing is a state.

Questions that are skipped together predict each other's state for missing, so a search joins them
even if their answers are independent.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from distbn.data.family_counts import FamilyCounts, count_family
from distbn.data.summary import plural, printable
from distbn.data.table import Table, Variable
from distbn.errors import listing
from distbn.graph.dag import Arc, Dag

MOST_NAMED = 40
"""Arcs in a warning on the terminal."""
ADVICE = (
    "With missing as a state, columns are joined when one tells where the other is blank, even "
    "if their values are unrelated. Pass --missing em to learn from the values alone."
)


def arcs_from_blanks(table: Table, dag: Dag) -> list[Arc]:
    """The arcs that improve BIC on all rows, but not on those where both ends have a value.

    A measurement has no state for missing, so it is left out of its families.
    """
    column = {name: place for place, name in enumerate(table.names)}
    arcs = []
    for child in dag.parents.keys() - table.numbers.keys():
        parents = [name for name in dag.parents[child] if name not in table.numbers]
        columns = [column[name] for name in (*parents, child)]
        family = [table.variables[each] for each in columns]
        if parents and any(each.missing is not None for each in family):
            counts = count_family(table, columns, table.weights)
            arcs += [
                (parent, child)
                for axis, parent in enumerate(parents)
                if _from_blanks(counts, family, axis)
            ]
    return sorted(arcs)


def blank_warning(arcs: Sequence[Arc]) -> str:
    names = (f"{printable(parent)} -> {printable(child)}" for parent, child in arcs)
    rest = " The report names them all." if len(arcs) > MOST_NAMED else ""
    return (
        f"Only blanks support {plural(len(arcs), 'arc')}: {listing(names, MOST_NAMED)}.{rest} "
        f"{ADVICE}"
    )


def _from_blanks(counts: FamilyCounts, family: Sequence[Variable], parent: int) -> bool:
    if _bic_gain(_answered(counts, family, parent), parent) > 0:
        return False
    if _bic_gain(counts, parent) > 0:
        return True
    # Parents that are blank together make each other redundant, so look at the pair alone.
    pair = counts.sum(tuple(set(range(len(family) - 1)) - {parent}), keepdims=True)
    return _bic_gain(_answered(pair, family, parent), parent) <= 0 < _bic_gain(pair, parent)


def _answered(counts: FamilyCounts, family: Sequence[Variable], parent: int) -> FamilyCounts:
    """Without the states for missing of this parent and of the child."""
    for axis in (parent, -1):
        if (missing := family[axis].missing) is not None:
            counts = np.delete(counts, missing, axis)
    return counts


def _bic_gain(counts: FamilyCounts, parent: int) -> float:
    """From one parent, given the others. States that a stratum never shows cost no parameters."""
    strata = np.moveaxis(counts, parent, -2).reshape(-1, counts.shape[parent], counts.shape[-1])
    strata = strata[strata.any(axis=(1, 2))]
    by_parent, by_child = strata.sum(axis=2), strata.sum(axis=1)
    shown = np.count_nonzero(by_parent, axis=1), np.count_nonzero(by_child, axis=1)
    if not (parameters := int((shown[0] - 1) @ (shown[1] - 1))):
        return 0.0
    sizes = by_child.sum(axis=1)
    likelihood = _n_log_n(strata) + _n_log_n(sizes) - _n_log_n(by_parent) - _n_log_n(by_child)
    return likelihood - parameters * math.log(max(sizes.sum(), 2)) / 2


def _n_log_n(counts: NDArray[np.float64]) -> float:
    seen = counts[counts > 0]
    return float((seen * np.log(seen)).sum())
