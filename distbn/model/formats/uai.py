"""The format of the UAI inference competitions, which numbers variables and states.

A table's scope ends with its child, and the scope's last variable varies fastest. pyAgrum and
pgmpy each write another order, so their files have to be recognised.
"""

import logging
import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from distbn.data.table import Variable, table_shape
from distbn.errors import InputError
from distbn.limits import MAX_STATES, MAX_VARIABLES
from distbn.model.assemble import ROUNDED_SUM, Node, assemble, numbers
from distbn.model.formats.text import decoded
from distbn.model.model import Model

_NAMED_SCOPE = re.compile(r"^\d+(?: \d+)*? (\d+)   # (.*\S)", re.MULTILINE)
"""pyAgrum names the child in a comment."""

_log = logging.getLogger("distbn")


def parse_uai(content: bytes) -> Model:
    text = decoded(content)
    words = iter(re.sub(r"#.*", "", text).split())
    if (kind := next(words, "").upper()) != "BAYES":
        other = "a Markov network, not a Bayesian one" if kind == "MARKOV" else "not a UAI file"
        raise InputError(f"It is {other}: it does not start with BAYES.")
    size = _whole(words, MAX_VARIABLES, "the number of variables")
    names = _names(size)
    by_pyagrum = {int(number): name for number, name in _NAMED_SCOPE.findall(text)}
    if is_pyagrums := sorted(by_pyagrum) == list(range(size)):
        names = [by_pyagrum[number] for number in range(size)]
    variables = [_variable(name, _whole(words, MAX_STATES, "a number of states")) for name in names]
    scopes = [_scope(words, variables) for _ in range(_whole(words, size, "the number of tables"))]
    if bare := set(names) - {scope[-1].name for scope in scopes}:
        raise InputError(f"It has no probabilities for {min(bare)!r}.")
    nodes = [_node(words, scope) for scope in scopes]
    if (extra := next(words, None)) is not None:
        raise InputError(f"It goes on after the last table, with {extra[:60]!r}.")
    if is_pyagrums:
        return assemble([node._replace(parents=node.parents[::-1]) for node in nodes])
    return assemble(_in_usual_order(nodes))


def format_uai(model: Model) -> bytes:
    """Without exponents, which pgmpy cannot read."""
    names = model.dag.nodes
    number = {name: str(place) for place, name in enumerate(names)}
    lines = ["BAYES", str(len(names)), " ".join(str(model.arity(name)) for name in names)]
    lines.append(str(len(names)))
    for family in map(model.family, names):
        lines.append(" ".join([str(len(family)), *(number[name] for name in family)]))
    for name in names:
        lines += ["", str(model.tables[name].size)]
        for row in model.tables[name].reshape(-1, model.arity(name)):
            lines.append(" ".join(np.format_float_positional(each, trim="0") for each in row))
    return "".join(f"{line}\n" for line in lines).encode()


def numbered(variables: Sequence[Variable]) -> list[Variable]:
    """As they are named when their file is read."""
    pairs = zip(_names(len(variables)), variables, strict=True)
    return [_variable(name, len(each.states)) for name, each in pairs]


def _names(count: int) -> list[str]:
    """With leading zeros, so that their order is the file's."""
    return [f"v{number:0{len(str(count - 1))}}" for number in range(count)]


def _variable(name: str, states: int) -> Variable:
    return Variable(name, tuple(map(str, range(states))))


def _whole(words: Iterator[str], most: int, meaning: str) -> int:
    if (word := next(words, None)) is None:
        raise InputError(f"It ends where {meaning} should be.")
    if not re.fullmatch(r"[0-9]{1,18}", word) or int(word) > most:
        raise InputError(f"It has {word[:60]!r} for {meaning}, which must be from 0 to {most:,}.")
    return int(word)


def _scope(words: Iterator[str], variables: Sequence[Variable]) -> list[Variable]:
    if not (size := _whole(words, len(variables), "the size of a scope")):
        raise InputError("It has a table over no variables.")
    return [variables[_whole(words, len(variables) - 1, "a variable")] for _ in range(size)]


def _node(words: Iterator[str], scope: Sequence[Variable]) -> Node:
    *parents, child = scope
    cells = math.prod(table_shape(scope))
    stated = _whole(words, cells, f"the size of the table of {child.name!r}")
    values = numbers(" ".join(islice(words, stated)), child.name)
    return Node(child, [parent.name for parent in parents], values)


def _in_usual_order(nodes: list[Node]) -> list[Node]:
    """pgmpy varies a scope's first variable fastest, so that its rows do not sum to 1."""
    if all(map(_sums_to_one, nodes)) or any(_is_ragged(node) for node in nodes):
        return nodes
    turned = [
        Node(variable, parents[::-1], np.reshape(values, (len(variable.states), -1)).T)
        for variable, parents, values in nodes
    ]
    if not all(map(_sums_to_one, turned)):
        return nodes
    _log.warning("The tables sum to 1 only in the order that pgmpy writes, and were read in that.")
    return turned


def _is_ragged(node: Node) -> bool:
    size, states = np.size(node.probabilities), len(node.variable.states)
    return not (size and states) or size % states != 0


def _sums_to_one(node: Node) -> bool:
    if _is_ragged(node):
        return False
    rows = np.reshape(node.probabilities, (-1, len(node.variable.states)))
    return bool((abs(rows.sum(axis=1) - 1) <= ROUNDED_SUM).all())
