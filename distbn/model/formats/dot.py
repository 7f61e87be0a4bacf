"""Reading DOT, with Graphviz's own parser. `drawing.py` writes it."""

import re
from collections.abc import Mapping
from typing import Any

from distbn.data.labels import tidy
from distbn.errors import InputError
from distbn.graph.edges import Edges
from distbn.model.drawing import captured_stderr, unescaped

START = re.compile(
    r"(?:\s|//.*|#.*|/\*(?s:.*?)\*/)*+(?P<keyword>(?:strict\s+)?(?:di)?graph)\b[^{}\n]*\s*\{",
    re.IGNORECASE,
)
_MARKS = {(False, True): "->", (True, False): "<-", (True, True): "<->", (False, False): "--"}


def parse_dot(text: str) -> Edges:
    from pygraphviz import AGraph, DotError

    with captured_stderr() as messages:
        try:
            graph = AGraph(string=text)
        except DotError:
            messages.seek(0)
            cause = messages.read().decode(errors="replace").strip().removeprefix("Error: ")
            raise InputError(f"It is not valid DOT: {' '.join(cause.split())}.") from None
    names = _names({str(node): node.attr.get("label") or "" for node in graph.nodes()})
    edges, usual = Edges(set(names.values())), "forward" if graph.is_directed() else "none"
    for edge in graph.edges():
        if edge.attr.get("style") != "invis":  # which only guides the layout
            edges.join(names[edge[0]], _mark(edge.attr, usual), names[edge[1]])
    return edges


def _names(labels: Mapping[str, str]) -> dict[str, str]:
    """Programs that number their nodes keep the names in the labels."""
    numbered = all(re.fullmatch(r"(n|node)?\d+", node) for node in labels)
    labelled = len(set(labels.values()) - {"", r"\N"}) == len(labels)
    return {
        node: tidy(unescaped(label if numbered and labelled else node))
        for node, label in labels.items()
    }


def _mark(attributes: Any, usual: str) -> str:
    direction = attributes.get("dir") or usual
    tail = direction in ("back", "both") and attributes.get("arrowtail") != "none"
    head = direction in ("forward", "both") and attributes.get("arrowhead") != "none"
    return _MARKS[tail, head]
