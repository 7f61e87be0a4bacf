"""Pictures of a graph, laid out by the Graphviz in pygraphviz's wheel."""

import math
import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise, product
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from distbn.graph.dag import Arc, Dag
from distbn.graph.equivalence import reversible_arcs
from distbn.model.wrapping import length_of, wrapped
from distbn.record import AGAINST, DIRECTED, UNDETERMINED


class Stroke(NamedTuple):
    """How an arc is drawn."""

    width: float  # from 0 to 1
    mark: str | None = None  # a consensus's. Without one, the graph's own class decides


Strengths = Mapping[Arc, Stroke]

FONT, FONT_SIZE = "Helvetica,Arial,sans-serif", 11


@dataclass(frozen=True)
class Picture:
    """What Graphviz is to draw. A style is a list of DOT attributes, and holds no user's text."""

    captions: Mapping[str, str]
    """Each variable, with the text in its box."""
    arcs: Mapping[Arc, str]
    """Each with its style. They may form cycles."""
    numbers: Mapping[Arc, str] = field(default_factory=dict)
    boxes: Mapping[str, str] = field(default_factory=dict)
    """The styles of the variables that have their own."""
    rows: Sequence[Sequence[str]] = ()
    """If there are any, the layers that the variables must stand in."""
    font: str = FONT
    line_length: int = 32
    sideways: bool = False
    tight: bool = False

    @property
    def layered(self) -> bool:
        return bool(self.rows) or _layout(self.captions, self.arcs) == _LAYERS

    @property
    def shown_numbers(self) -> Mapping[Arc, str]:
        """Only a layered layout keeps them clear of the arcs, and only so many can be read."""
        return self.numbers if self.layered and len(self.numbers) <= MOST_NUMBERS else {}


REVERSIBLE = "reversible"
LEGENDS = {
    REVERSIBLE: "Dashed: the data cannot tell the arc's direction.",
    UNDETERMINED: "Dashed: the direction is undetermined.",
    AGAINST: "Red: turned against the vote on its direction.",
}
LABELS_LEGEND = "Numbers: slopes, or log odds for a discrete child, for each unit of the parent."
LINES = {
    REVERSIBLE: 'style=dashed arrowhead=empty color="#a8631a"',
    # With `arrowhead=none`, the file would no longer be read as a DAG.
    UNDETERMINED: 'style=dashed arrowsize=0 color="#a8631a"',
    AGAINST: 'style=dotted arrowhead=empty color="#c1272d"',
}
# Past these, a layered layout is slow and too wide to read.
_MOST_ARCS_IN_LAYERS = 200
_MOST_CHILDREN_IN_LAYERS = 18
MOST_NUMBERS = 120
# Past these, a force-directed layout takes minutes.
_MOST_NODES_BY_FORCES = 1_500
_MOST_ARCS_BY_FORCES = 4_000
_STYLE = """\
  graph [fontname={font} fontsize=10 fontcolor="#5b6875" pad=0.15]
  node [fontname={font} fontsize={size} shape=box height=0.3 width=0.4]
  node [style="rounded,filled" fillcolor="#eef3f8" color="#4a6785"]
  edge [color="#33414f" arrowsize=0.7 fontname={font} fontsize=9 fontcolor="#33414f"]"""
_PACKED = "  graph [pack=16 packmode=array]"
_TIGHT = '  graph [ranksep=0.25 nodesep=0.1 sep="+6"]\n  edge [len=1.7]'
_SIDEWAYS = "  graph [rankdir=LR]"
_LAYERS = "  graph [layout=dot ranksep=0.4 nodesep=0.2]"
_FORCES = """\
  graph [layout=neato mode=sgd maxiter=15 overlap=vpsc sep="+9" outputorder=edgesfirst]
  edge [len=2.6]"""
_GRID = "  graph [layout=nop2 splines=false outputorder=edgesfirst]"
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "&": "&amp;"})
_UNESCAPES = {escape: chr(code) for code, escape in _ESCAPES.items()} | {"&#37;": "%"}
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def inline_svg(
    dag: Dag,
    strengths: Strengths | None = None,
    fixed: Iterable[Arc] = (),
    legend: bool = True,
    labels: Mapping[Arc, str] = {},
    captions: Mapping[str, str] = {},
) -> str:
    """An `<svg>` element to put in a page or a notebook.

    Stronger arcs are wider. Reversible arcs are dashed, given that the directions of the `fixed`
    ones are known. `labels` stand on arcs, and `captions` in place of variables' names.
    """
    marks = marks_of(dag, strengths or {}, fixed)
    texts = {name: captions.get(name) or name for name in dag.nodes}
    picture = Picture(texts, arc_styles(marks, strengths or {}), labels)
    notes = [text for mark, text in LEGENDS.items() if mark in marks.values()]
    notes += [LABELS_LEGEND] * bool(picture.shown_numbers)
    document = rendered(dot_source(picture, notes if legend else ()), "svg").decode()
    return document[document.index("<svg") :]


def marks_of(dag: Dag, strengths: Strengths, fixed: Iterable[Arc]) -> dict[Arc, str]:
    own = dict.fromkeys(dag.arcs, DIRECTED) | dict.fromkeys(reversible_arcs(dag, fixed), REVERSIBLE)
    return own | {arc: stroke.mark for arc, stroke in strengths.items() if stroke.mark}


def arc_styles(marks: Mapping[Arc, str], strengths: Strengths) -> dict[Arc, str]:
    widths = {arc: pen(stroke.width) for arc, stroke in strengths.items()}
    return {
        arc: f"{LINES.get(mark, '')} {widths.get(arc, '')}".strip() for arc, mark in marks.items()
    }


def pen(width: float) -> str:
    return f"penwidth={0.5 + 2.5 * width:.2f}"


def has_room_for(labels: Mapping[Arc, str], dag: Dag) -> bool:
    return 0 < len(labels) <= MOST_NUMBERS and _layout(dag.nodes, dag.arcs) == _LAYERS


def dot_source(picture: Picture, notes: Sequence[str] = ()) -> str:
    """The picture in DOT, with `notes` below it."""
    layout = _LAYERS if picture.rows else _layout(picture.captions, picture.arcs)
    texts = {name: wrapped(text, picture.line_length) for name, text in picture.captions.items()}
    places = _grid(texts, picture.arcs) if layout == _GRID else {}
    lines = ["digraph network {", _STYLE.format(font=quoted(picture.font), size=FONT_SIZE), layout]
    # Packing moves the unjoined parts out of their rows, and leaves the arcs' numbers behind.
    lines += [_PACKED] * (not picture.rows and not picture.shown_numbers)
    lines += [_SIDEWAYS] * picture.sideways + [_TIGHT] * picture.tight
    if notes:
        lines.append("  label=" + quoted("\n".join(notes)))
    for name, text in texts.items():
        styles = f"label={quoted(text)}", picture.boxes.get(name), places.get(name)
        lines.append(_statement([name], *styles))
    return "\n".join([*lines, *_arc_lines(picture), *_row_lines(picture), "}\n"])


def rendered(source: str, kind: str) -> bytes:
    from pygraphviz import AGraph

    graph = AGraph(string=source)
    with captured_stderr():  # the wheel's fontconfig complains about any newer system's settings
        return graph.draw(format=kind, prog=graph.graph_attr["layout"])


def _arc_lines(picture: Picture) -> Iterator[str]:
    row_of = {name: number for number, row in enumerate(picture.rows) for name in row}
    numbers = picture.shown_numbers
    for arc, style in picture.arcs.items():
        label = f"label={quoted(f'  {numbers[arc]} ')}" if arc in numbers else None
        if row_of and row_of[arc[0]] > row_of[arc[1]]:  # Graphviz would put its child lower
            yield _statement(arc[::-1], style.replace("arrowhead", "arrowtail"), "dir=back", label)
        else:
            yield _statement(arc, style, label)


def _row_lines(picture: Picture) -> Iterator[str]:
    """Where no arc leads from one row to the next, an invisible one keeps them in order."""
    for row in picture.rows:
        yield f"  {{rank=same {' '.join(map(quoted, row))}}}"
    for upper, lower in pairwise(picture.rows):
        if picture.arcs.keys().isdisjoint([*product(upper, lower), *product(lower, upper)]):
            yield _statement((upper[0], lower[0]), "style=invis weight=0")


def _statement(names: Sequence[str], *styles: str | None) -> str:
    style = " ".join(filter(None, styles))
    return f"  {' -> '.join(map(quoted, names))}" + (f" [{style}]" if style else "")


def _layout(nodes: Collection[str], arcs: Collection[Arc]) -> str:
    if len(nodes) > _MOST_NODES_BY_FORCES or len(arcs) > _MOST_ARCS_BY_FORCES:
        return _GRID
    children = max(Counter(parent for parent, _ in arcs).values(), default=0)
    layered = len(arcs) <= _MOST_ARCS_IN_LAYERS and children <= _MOST_CHILDREN_IN_LAYERS
    return _LAYERS if layered else _FORCES


def _grid(texts: Mapping[str, str], arcs: Iterable[Arc]) -> dict[str, str]:
    """Each node's `pos`, in points, in an order that keeps neighbours in nearby rows."""
    from scipy.sparse import lil_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    names = list(texts)
    index = {name: place for place, name in enumerate(names)}
    joined = lil_array((len(index), len(index)))
    for parent, child in arcs:
        joined[index[parent], index[child]] = 1
    labels = [text.split("\n") for text in texts.values()]
    width = 50 + 7 * max(length_of(line) for lines in labels for line in lines)
    height = 45 + 14 * max(map(len, labels))
    columns = math.ceil(math.sqrt(1.5 * len(index) * height / width))
    return {
        names[node]: f'pos="{place % columns * width},{place // columns * height}"'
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
    """A name from a DOT file as it was before `quoted`. Graphviz has undone the quotes."""
    return re.sub(r"\\\\|\\n|&amp;|^&#37;", lambda found: _UNESCAPES[found[0]], name)


def quoted(text: str) -> str:
    """A DOT string in which Graphviz finds no escape, entity or markup of the user's."""
    printable = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
    # To Graphviz, a name that begins with % is that of a nameless node.
    return f'"{re.sub("^%", "&#37;", printable.translate(_ESCAPES))}"'
