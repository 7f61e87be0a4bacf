"""Which tables and blanks of a row can change an answer."""

from typing import NamedTuple

import numpy as np

from distbn.data.table import BLANK
from distbn.jit import Flags, Ints, inline_kernel, subkernel
from distbn.model.inference.buckets import NONE, States, Tables
from distbn.model.model import Model


class Relevance(NamedTuple):
    """Tables are numbered as their variables are."""

    upwards: Ints  # children before their parents
    mentions: Ints  # the tables that mention each variable, one variable after another
    starts: Ints  # of each variable in `mentions`
    wanted: Flags
    needed: Flags  # wanted, observed, or an ancestor of such a variable: other tables sum to one
    skipped: Flags  # for each table
    unknown: Flags  # the blanks that matter
    read: Flags  # the observed variables that matter


def make_relevance(model: Model, tables: Tables, wanted: Flags) -> Relevance:
    place = {name: number for number, name in enumerate(model.dag.nodes)}
    table, slot = np.nonzero(tables.families != NONE)
    variable = tables.families[table, slot]
    return Relevance(
        np.array([place[name] for name in reversed(model.dag.topological_order)]),
        table[np.argsort(variable, kind="stable")],
        np.append(0, np.bincount(variable).cumsum()),
        wanted,
        *np.zeros((4, len(place)), np.bool_),
    )


@inline_kernel
def _mark_ancestors(tables: Tables, found: Relevance, row: States) -> None:
    for variable in range(len(row)):
        found.needed[variable] = found.wanted[variable] | (row[variable] != BLANK)
        found.skipped[variable] = True
        found.unknown[variable] = found.read[variable] = False
    for child in found.upwards:
        slot = 0
        while found.needed[child] and tables.families[child, slot] != NONE:
            found.needed[tables.families[child, slot]], slot = True, slot + 1


@inline_kernel
def _add_unknown(tables: Tables, found: Relevance, variable: int, count: int) -> int:
    if found.unknown[variable] or tables.arity[variable] == 1:
        return count
    found.unknown[variable], tables.order[count] = True, variable
    return count + 1


@subkernel
def select(tables: Tables, found: Relevance, row: States, state: States) -> int:
    """Spread from the wanted blanks through tables and their blanks. Returns how many it reached.

    They are put at the start of the order, the wanted ones first. `state` gets the row, with 0
    for each blank.
    """
    _mark_ancestors(tables, found, row)
    count = done = 0
    for variable in range(len(row)):
        state[variable] = 0 if row[variable] == BLANK else row[variable]
        if found.wanted[variable] and row[variable] == BLANK:
            count = _add_unknown(tables, found, variable, count)
    while done < count:
        variable, done = tables.order[done], done + 1
        for table in found.mentions[found.starts[variable] : found.starts[variable + 1]]:
            if found.skipped[table] and found.needed[table]:
                found.skipped[table], slot = False, 0
                while tables.families[table, slot] != NONE:
                    other, slot = tables.families[table, slot], slot + 1
                    if row[other] == BLANK:
                        count = _add_unknown(tables, found, other, count)
                    else:
                        found.read[other] = True
    return count
