"""Pictures of a graph, laid out by the Graphviz in pygraphviz's wheel."""

import math
import os
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from distbn.graph.dag import Arc, Dag
from distbn.graph.equivalence import reversible_arcs
from distbn.record import AGAINST, DIRECTED, UNDETERMINED


class Stroke(NamedTuple):
    """How an arc is drawn."""

    width: float  # from 0 to 1
    mark: str | None = None  # a consensus's. Without one, the graph's own class decides


Strengths = Mapping[Arc, Stroke]

REVERSIBLE = "reversible"
LEGENDS = {
    REVERSIBLE: "Dashed: the data cannot tell the arc's direction.",
    UNDETERMINED: "Dashed: the direction is undetermined.",
    AGAINST: "Red: turned against the vote, to avoid a cycle or too many parents.",
}
LABELS_LEGEND = "Numbers: slopes, or log odds for a discrete child, for each unit of the parent."
# Past these, a layered layout is slow and too wide to read.
_MOST_ARCS_IN_LAYERS = 200
_MOST_CHILDREN_IN_LAYERS = 18
_MOST_LABELS = 120
# Past these, a force-directed layout takes minutes.
_MOST_NODES_BY_FORCES = 1_500
_MOST_ARCS_BY_FORCES = 4_000
_STYLE = """\
  graph [fontname="Helvetica,Arial,sans-serif" fontsize=10 fontcolor="#5b6875"]
  graph [pad=0.15 pack=16 packmode=array]
  node [fontname="Helvetica,Arial,sans-serif" fontsize=11 shape=box height=0.3 width=0.4]
  node [style="rounded,filled" fillcolor="#eef3f8" color="#4a6785"]
  edge [color="#33414f" arrowsize=0.7]"""
_LAYERS = "  graph [layout=dot ranksep=0.4 nodesep=0.2]"
_FORCES = """\
  graph [layout=neato mode=sgd maxiter=15 overlap=vpsc sep="+9" outputorder=edgesfirst]
  edge [len=2.6]"""
_GRID = "  graph [layout=nop2 splines=false outputorder=edgesfirst]"
_LINES = {
    REVERSIBLE: 'style=dashed arrowhead=empty color="#a8631a"',
    # With `arrowhead=none`, the file would no longer be read as a DAG.
    UNDETERMINED: 'style=dashed arrowsize=0 color="#a8631a"',
    AGAINST: 'style=dotted arrowhead=empty color="#c1272d"',
}
_LABELLED = '  edge [fontname="Helvetica,Arial,sans-serif" fontsize=9 fontcolor="#33414f"]'
_PNG_SIZE = {"dpi": "144", "size": "40,40"}
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "&": "&amp;"})
_UNESCAPES = {escape: chr(code) for code, escape in _ESCAPES.items()}
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f\ufffe\uffff]")


def dot_source(
    dag: Dag,
    strengths: Strengths | None = None,
    fixed: Iterable[Arc] = (),
    legend: bool = True,
    labels: Mapping[Arc, str] = {},
) -> str:
    """The graph in DOT. Stronger arcs are wider. Reversible arcs are dashed, given that the
    directions of the `fixed` ones are known."""
    marks = marks_of(dag, strengths or {}, fixed)
    layout = _layout(dag)
    places = _grid(dag) if layout == _GRID else dict.fromkeys(dag.nodes, "")
    lines = ["digraph network {", _STYLE, layout]
    if labels := labels if has_room_for(labels, dag) else {}:
        lines.append(_LABELLED)
    notes = [text for mark, text in LEGENDS.items() if mark in marks.values()]
    if legend and (notes := notes + [LABELS_LEGEND] * bool(labels)):
        lines.append("  label=" + _quoted("\n".join(notes)))
    lines += [
        f"  {_quoted(name)} [label={_quoted(_wrapped(name))}{places[name]}]" for name in dag.nodes
    ]
    for arc in dag.arcs:
        attributes = [_LINES[marks[arc]]] if marks[arc] in _LINES else []
        if strengths and arc in strengths:
            attributes.append(f"penwidth={0.5 + 2.5 * strengths[arc].width:.2f}")
        if arc in labels:
            attributes.append(f"label={_quoted(f' {labels[arc]} ')}")
        style = f" [{' '.join(attributes)}]" if attributes else ""
        lines.append(f"  {_quoted(arc[0])} -> {_quoted(arc[1])}{style}")
    return "\n".join([*lines, "}\n"])


def marks_of(dag: Dag, strengths: Strengths, fixed: Iterable[Arc]) -> dict[Arc, str]:
    own = dict.fromkeys(dag.arcs, DIRECTED) | dict.fromkeys(reversible_arcs(dag, fixed), REVERSIBLE)
    return own | {arc: stroke.mark for arc, stroke in strengths.items() if stroke.mark}


def draw(
    dag: Dag,
    kind: str,
    strengths: Strengths | None = None,
    fixed: Iterable[Arc] = (),
    legend: bool = True,
    labels: Mapping[Arc, str] = {},
) -> bytes:
    """The content of a "dot", "svg" or "png" file."""
    source = dot_source(dag, strengths, fixed, legend, labels)
    if kind == "dot":
        return source.encode()
    from pygraphviz import AGraph

    graph = AGraph(string=source)
    if kind == "png":
        graph.graph_attr.update(_PNG_SIZE)
    with captured_stderr():  # the wheel's fontconfig complains about any newer system's settings
        return graph.draw(format=kind, prog=graph.graph_attr["layout"])


def inline_svg(
    dag: Dag,
    strengths: Strengths | None = None,
    fixed: Iterable[Arc] = (),
    legend: bool = True,
    labels: Mapping[Arc, str] = {},
) -> str:
    """An `<svg>` element to put in a page or a notebook."""
    document = draw(dag, "svg", strengths, fixed, legend, labels).decode()
    return document[document.index("<svg") :]


def has_room_for(labels: Mapping[Arc, str], dag: Dag) -> bool:
    """Only a layered layout keeps labels clear of the arcs, and only so many can be read."""
    return 0 < len(labels) <= _MOST_LABELS and _layout(dag) == _LAYERS


def _layout(dag: Dag) -> str:
    if len(dag.nodes) > _MOST_NODES_BY_FORCES or len(dag.arcs) > _MOST_ARCS_BY_FORCES:
        return _GRID
    children = max(Counter(parent for parent, _ in dag.arcs).values(), default=0)
    layered = len(dag.arcs) <= _MOST_ARCS_IN_LAYERS and children <= _MOST_CHILDREN_IN_LAYERS
    return _LAYERS if layered else _FORCES


def _grid(dag: Dag) -> dict[str, str]:
    """Each node's `pos`, in points, in an order that keeps neighbours in nearby rows."""
    from scipy.sparse import lil_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    index = {name: place for place, name in enumerate(dag.nodes)}
    joined = lil_array((len(index), len(index)))
    for parent, child in dag.arcs:
        joined[index[parent], index[child]] = 1
    labels = [_wrapped(name).split("\n") for name in dag.nodes]
    width = 50 + 7 * max(len(line) for lines in labels for line in lines)
    height = 45 + 14 * max(map(len, labels))
    columns = math.ceil(math.sqrt(1.5 * len(index) * height / width))
    return {
        dag.nodes[node]: f' pos="{place % columns * width},{place // columns * height}"'
        for place, node in enumerate(reverse_cuthill_mckee(joined.tocsr()))
    }


@contextmanager
def captured_stderr() -> Iterator[IO[bytes]]:
    """A file with what Graphviz writes to stderr meanwhile."""
    stderr = os.dup(2)
    try:
        with TemporaryFile() as messages:
            os.dup2(messages.fileno(), 2)
            yield messages
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def unescaped(name: str) -> str:
    """A name from a DOT file as it was before `_quoted`. Graphviz has undone the quotes."""
    return re.sub(r"\\\\|\\n|&amp;", lambda found: _UNESCAPES[found[0]], name)


def _wrapped(name: str) -> str:
    """A long name, such as a survey question, takes several lines."""
    return "\n".join(textwrap.wrap(name, 32, break_long_words=False, break_on_hyphens=False))


def _quoted(text: str) -> str:
    """A DOT string in which Graphviz finds no escape, entity or markup of the user's."""
    printable = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
    return f'"{printable.translate(_ESCAPES)}"'
