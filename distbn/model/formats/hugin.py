"""Hugin's NET language, which bnlearn, pgmpy, pyAgrum, SamIam and Netica also write."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from distbn.data.table import Variable, table_shape
from distbn.errors import InputError, unknown
from distbn.model.assemble import Node, assemble, numbers, refuse_repeats
from distbn.model.formats.text import decoded, line_at
from distbn.model.model import Model, Probabilities

_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_COMMENT = re.compile(rf"({_QUOTED})|%[^\n]*")
_CLASS = re.compile(r"(\s*)class\s+\w+(\s*)\{(.*)\}", re.DOTALL)
_ATTRIBUTE = re.compile(rf'\s*(\w+)\s*=\s*((?:{_QUOTED}|[^";{{}}])*+);')
_BLOCK = re.compile(
    rf"""\s* (?:
        net
      | (?P<kind> (?:(?:discrete|continuous)\s+)? (?:node|decision|utility|function) )
        \s+ (?P<name> [^{{}};=]+? )
      | potential \s* \( (?P<family>[^()]*) \)
    ) \s* \{{ (?P<body> (?:{_QUOTED}|[^"{{}}])*+ ) \}}""",
    re.VERBOSE,
)


def parse_hugin(content: bytes) -> Model:
    text = _COMMENT.sub(lambda found: found[1] or "", decoded(content)).rstrip()
    if whole := _CLASS.fullmatch(text):
        text = "".join(whole.groups()).rstrip()
    blocks = list(_blocks(text))
    declared = [_variable(block) for block in blocks if block["name"]]
    refuse_repeats((variable.name for variable in declared), "The variable")
    variables = {variable.name: variable for variable in declared}
    nodes = [_node(block, variables) for block in blocks if block["family"] is not None]
    if bare := variables.keys() - {node.variable.name for node in nodes}:
        raise InputError(f"It has no probabilities for {min(bare)!r}.")
    return assemble(nodes)


def format_hugin(model: Model) -> bytes:
    """bnlearn reads it by lines, and needs them laid out like this."""
    lines = ["net", "{", "}"]
    for name in model.dag.topological_order:
        states = " ".join(f'"{state}"' for state in model.variables[name].states)
        lines += [f"node {name}", "{", f"  states = ( {states} );", "}"]
    for name in model.dag.topological_order:
        parents = model.dag.parents[name]
        family = f"{name} | {' '.join(parents)}" if parents else name
        lines += [f"potential ( {family} )", "{", f"  data = {_nested(model.tables[name])};", "}"]
    return "".join(f"{line}\n" for line in lines).encode()


def _nested(table: Probabilities) -> str:
    if table.ndim == 1:
        return f"( {' '.join(map(repr, table.tolist()))} )"
    return f"({''.join(map(_nested, table))})"


def _blocks(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while position < len(text):
        if block := _BLOCK.match(text, position):
            yield block
        elif not (block := _ATTRIBUTE.match(text, position)):  # as a class has
            raise InputError(
                f"{line_at(text, position)} does not start a whole block for a net, a node or "
                "its potential."
            )
        position = block.end()


def _attributes(block: re.Match[str]) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(block["body"]))


def _variable(block: re.Match[str]) -> Variable:
    name, kind, attributes = block["name"], block["kind"].split(), _attributes(block)
    if kind not in (["node"], ["discrete", "node"]):
        raise InputError(
            f"{name!r} is declared as `{' '.join(kind)}`; only discrete chance nodes are read."
        )
    listed = attributes.get("states", "").strip().removeprefix("(").removesuffix(")")
    states = [
        re.sub(r"\\(.)", r"\1", word[1:-1]) if word.startswith('"') else word
        for word in re.findall(rf"{_QUOTED}|\S+", listed)
    ]
    if states and not any(states):  # numbered and interval nodes need no labels
        states = _labels_by_value(attributes.get("state_values", ""), len(states))
    return Variable(name, tuple(states))


def _labels_by_value(listed: str, count: int) -> list[str]:
    values = re.findall(r"[^\s()]+", listed)
    if len(values) == count + 1:
        return [f"{low} - {high}" for low, high in pairwise(values)]
    return values if len(values) == count else list(map(str, range(count)))


def _node(block: re.Match[str], variables: dict[str, Variable]) -> Node:
    names, attributes = block["family"].replace("|", " ").split(), _attributes(block)
    for name in names or [""]:
        if name not in variables:
            raise unknown("variable", name, variables)
    child, *parents = (variables[name] for name in names)
    if "data" in attributes:
        return Node(child, names[1:], numbers(re.sub(r"[()]", " ", attributes["data"]), child.name))
    if block["body"].strip() or not child.states:
        raise InputError(
            f"The potential of {child.name!r} has no `data`. Save the net with its tables."
        )
    cells = math.prod(table_shape([*parents, child]))  # an empty potential is uniform
    return Node(child, names[1:], np.full(cells, 1 / len(child.states)))
