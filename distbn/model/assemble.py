"""Building a model from what a file says, checking all that a file could get wrong."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from distbn.data.table import Variable, table_shape
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.limits import MAX_STATES
from distbn.model.local import regression_for
from distbn.model.local.stored import Record, read_regression
from distbn.model.model import Model, Probabilities

EXACT_SUM = 1e-12
ROUNDED_SUM = 0.011
"""How far from 1 a distribution may sum: people type thirds as 0.33."""


class Node(NamedTuple):
    """A variable as a file gives it. In `probabilities` its own state varies fastest, then the
    last parent's."""

    variable: Variable
    parents: Sequence[str]
    probabilities: ArrayLike


def assemble(nodes: Sequence[Node], records: Mapping[str, Record] = {}) -> Model:
    """The variables that have `records` have regressions, and no probabilities."""
    if not nodes:
        raise InputError("It holds no variables.")
    refuse_repeats((node.variable.name for node in nodes), "The variable")
    for variable, parents, _ in nodes:
        _check_states(variable)
        refuse_repeats(parents, f"In {variable.name!r}, the parent")
    variables = {node.variable.name: node.variable for node in nodes}
    arcs = [(parent, node.variable.name) for node in nodes for parent in node.parents]
    dag = Dag(variables, arcs)
    families = {
        name: [variables[each] for each in (*dag.parents[name], name)] for name in variables
    }
    for name, family in families.items():
        _check_kind(family, name in records)
    regressions = {name: read_regression(families[name], each) for name, each in records.items()}
    tabled = [node for node in nodes if node.variable.name not in records]
    tables = {node.variable.name: _table(node, variables) for node in tabled}
    return Model(
        {name: variables[name] for name in dag.nodes}, dag, tables, regressions=regressions
    )


@contextmanager
def naming_the_file(path: Path | str) -> Iterator[None]:
    """Say which file an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {path}. {error}") from None


def numbers(text: str, name: str) -> list[float]:
    """The probabilities of the variable `name`, separated by commas or spaces."""
    try:
        return [float(word) for word in text.replace(",", " ").split()]
    except ValueError as error:
        raise InputError(f"In the table of {name!r}: {error}.") from None


def refuse_repeats(names: Iterable[str], kind: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{kind} {name!r} is given more than once.")


def _check_kind(family: Sequence[Variable], has_regression: bool) -> None:
    name = family[-1].name
    if has_regression and not regression_for(family):
        raise InputError(f"{name!r} and its parents are discrete, so it needs probabilities.")
    if regression_for(family) and not has_regression:
        raise InputError(f"{name!r} is a measurement or depends on one, so it needs a regression.")


def _check_states(variable: Variable) -> None:
    count = len(variable.states)
    if variable.gaussian:
        if count:
            raise InputError(f"{variable.name!r} is a measurement, so it cannot have states.")
        return
    if variable.transform:
        raise InputError(f"{variable.name!r} is discrete, so it cannot have a transform.")
    if not 1 <= count <= MAX_STATES:
        raise InputError(f"{variable.name!r} has {count} states; it may have 1 to {MAX_STATES}.")
    refuse_repeats(variable.states, f"In {variable.name!r}, the state")


def _table(node: Node, variables: dict[str, Variable]) -> Probabilities:
    """The node's probabilities, with its parents' axes in name order."""
    name = node.variable.name
    shape = table_shape([variables[each] for each in (*node.parents, name)])
    values = np.asarray(node.probabilities, np.float64)
    if values.size != math.prod(shape):
        raise InputError(
            f"The table of {name!r} has {values.size:,} probabilities, "
            f"but its states and parents call for {math.prod(shape):,}."
        )
    by_name = [node.parents.index(parent) for parent in sorted(node.parents)]
    return _normalised(name, values.reshape(shape).transpose(*by_name, -1).copy())


def _normalised(name: str, table: Probabilities) -> Probabilities:
    if not (table >= 0).all():
        raise InputError(f"The table of {name!r} holds {table.min()}, which is no probability.")
    sums = table.sum(axis=-1, keepdims=True)
    errors = abs(sums - 1)
    if errors.max() > ROUNDED_SUM:
        worst = sums.flat[errors.argmax()]
        raise InputError(f"In the table of {name!r}, a distribution sums to {worst:g}, not 1.")
    # What is exact already is kept bit for bit.
    return np.where(errors > EXACT_SUM, table / sums, table)
