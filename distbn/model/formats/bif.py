"""BIF, the text format of the standard networks.

pgmpy's reader takes seconds even on a small file, and fills absent rows with zeros.
"""

import math
import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from distbn.data.table import Variable, table_shape
from distbn.errors import InputError, unknown
from distbn.model.assemble import Node, assemble, numbers, refuse_repeats
from distbn.model.formats.text import decoded, line_at
from distbn.model.model import Model, Probabilities

_QUOTED = r'"[^"\n]*"'
_COMMENT = re.compile(rf"({_QUOTED})|/\*.*?\*/|//[^\n]*", re.DOTALL)
_PROPERTY = re.compile(rf'({_QUOTED})|(?<=[{{;])\s*property\s(?:{_QUOTED}|[^;"{{}}])*+;')
_BLOCK = re.compile(
    r"""\s* (?:
        network \b [^{}]* \{ [^{}]* \}
      | variable \s (?P<name>[^{}]+) \{
          \s* type \s+ discrete \s* \[ \s* (?P<count>\d+) \s* \] \s* \{ (?P<states>[^{}]*) \} \s* ;
        \s* \}
      | probability \s* \( (?P<family>[^{}]+) \) \s* \{ (?P<entries>[^{}]*) \}
    ) \s*""",
    re.VERBOSE,
)
_KEY = re.compile(r"table|default|\(.*\)", re.DOTALL)


def parse_bif(content: bytes) -> Model:
    blocks = list(_blocks(_without_comments(content)))
    declared = [_variable(block) for block in blocks if block["name"]]
    refuse_repeats((variable.name for variable in declared), "The variable")
    variables = {variable.name: variable for variable in declared}
    nodes = [_node(block, variables) for block in blocks if block["family"]]
    if bare := variables.keys() - {node.variable.name for node in nodes}:
        raise InputError(f"It has no probabilities for {min(bare)!r}.")
    return assemble(nodes)


def format_bif(model: Model) -> bytes:
    """Laid out line for line as the standard networks are, which some readers rely on."""
    lines = ["network distbn {", "}"]
    for name in model.dag.nodes:
        states = ", ".join(model.variables[name].states)
        declaration = f"  type discrete [ {model.arity(name)} ] {{ {states} }};"
        lines += [f"variable {name} {{", declaration, "}"]
    for name, parents in model.dag.parents.items():
        family = f"{name} | {', '.join(parents)}" if parents else name
        lines += [f"probability ( {family} ) {{", *_rows(model, name), "}"]
    return "".join(f"{line}\n" for line in lines).encode()


def _rows(model: Model, name: str) -> Iterator[str]:
    given = product(*(model.variables[parent].states for parent in model.dag.parents[name]))
    rows = model.tables[name].reshape(-1, model.arity(name)).tolist()
    for states, row in zip(given, rows, strict=True):
        key = f"({', '.join(states)})" if states else "table"
        yield f"  {key} {', '.join(map(repr, row))};"


def _without_comments(content: bytes) -> str:
    """The text without comments and properties, but with every line where it was."""
    text = decoded(content)
    for pattern in (_COMMENT, _PROPERTY):
        text = pattern.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return text.rstrip()


def _blocks(text: str) -> Iterator[re.Match[str]]:
    position = 0
    while position < len(text):
        block = _BLOCK.match(text, position)
        if not block:
            raise InputError(
                f"{line_at(text, position)} does not start a whole BIF block "
                "for a network, a discrete variable or its probability."
            )
        yield block
        position = block.end()


def _names(text: str, count: int | None = None) -> list[str]:
    """A list as BIF writers give it: quoted, separated by commas, or separated by spaces."""
    if text.lstrip().startswith('"'):
        return [name[1:-1] for name in re.findall(_QUOTED, text)]
    if "," in text or count == 1:
        return [name.strip() for name in text.split(",")]
    return text.split()


def _variable(block: re.Match[str]) -> Variable:
    name, count = block["name"].strip().strip('"'), int(block["count"])
    states = _names(block["states"], count)
    if len(states) != count:
        raise InputError(f"{name!r} declares {count} states but lists {len(states)}.")
    return Variable(name, tuple(states))


def _node(block: re.Match[str], variables: dict[str, Variable]) -> Node:
    # "child | a, b", or in the oldest files "child a b".
    heading = block["family"].strip()
    names = [heading] if heading in variables else _names(heading.replace("|", ","))
    for name in names or [heading]:
        if name not in variables:
            raise unknown("variable", name, variables)
    child, *parents = (variables[name] for name in names)
    return Node(child, names[1:], _table(block["entries"], child, parents))


def _table(body: str, child: Variable, parents: list[Variable]) -> Probabilities:
    shape = table_shape([*parents, child])
    table, default = np.full(shape, np.nan), np.full(shape[-1], np.nan)
    for key, values in _entries(body, child.name):
        if key == "table":
            cells = np.moveaxis(table, -1, 0)  # here the variable's own state varies slowest
        elif key == "default":
            cells = default
        else:
            cells = table[_configuration(key, child, parents)]
        place = f"In the table of {child.name!r}, {key}"
        if len(values) != cells.size:
            raise InputError(f"{place} has {len(values):,} probabilities, not {cells.size:,}.")
        if not math.isnan(cells.flat[0]):
            raise InputError(f"{place} is given more than once.")
        cells[:] = np.reshape(values, cells.shape)
    table = np.where(np.isnan(table), default, table)
    if len(absent := np.argwhere(np.isnan(table))):
        given = ", ".join(each.states[i] for each, i in zip(parents, absent[0], strict=False))
        raise InputError(f"The table of {child.name!r} lacks probabilities for ({given}).")
    return table


def _entries(body: str, name: str) -> Iterator[tuple[str, list[float]]]:
    """Each entry's key, which is "table", "default" or "(parents' states)", and its numbers."""
    for text in filter(None, map(str.strip, body.split(";"))):
        key = _KEY.match(text)
        if not key:
            raise InputError(f"In the table of {name!r}, {text[:60]!r} is no row.")
        yield key[0], numbers(text[key.end() :], name)


def _configuration(key: str, child: Variable, parents: list[Variable]) -> tuple[int, ...]:
    labels = _names(key[1:-1], len(parents))
    try:
        return tuple(each.states.index(label) for each, label in zip(parents, labels, strict=True))
    except ValueError:
        raise InputError(
            f"In the table of {child.name!r}, {key} are not states of its parents."
        ) from None
