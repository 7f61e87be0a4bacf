"""bnlearn's model string: `[A][B|A][C|A:B]`."""

import re

from distbn.data.labels import tidy
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.graph.edges import Edges
from distbn.model.assemble import refuse_repeats
from distbn.model.formats.text import line_at
from distbn.model.safe_names import is_plain_text

START = re.compile(r'\s*(?:(?:\[1\] )?"(?=\[)|(?=\[))')
"""R prints a string in quotes, after `[1]`."""
_FAMILY = re.compile(r"\s*\[([^][|]+)(?:\|([^][|]+))?\]")


def parse_model_string(text: str) -> Edges:
    text, edges, children = text.rstrip().removesuffix('"').rstrip(), Edges(), []
    position = start.end() if (start := START.match(text)) else 0
    while position < len(text):
        if not (family := _FAMILY.match(text, position)):
            raise InputError(
                f"{line_at(text, position)} is no part of a model string, such as [A][B|A][C|A:B]."
            )
        children.append(child := tidy(family[1]))
        for parent in family[2].split(":") if family[2] else ():
            edges.join(tidy(parent), "->", child)
        position = family.end()
    refuse_repeats(children, "The variable")
    edges.nodes.update(children)
    return edges


def format_model_string(dag: Dag) -> bytes:
    families = (
        f"[{name}|{':'.join(dag.parents[name])}]" if dag.parents[name] else f"[{name}]"
        for name in dag.topological_order
    )
    return f"{''.join(families)}\n".encode()


def fits_model_string(name: str) -> bool:
    return is_plain_text(name) and not re.search(r"[][|:]", name)
