"""Laying out a picture, with the bands of its tiers. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from distbn.model.drawing import FONT_SIZE, Picture, dot_source, quoted, rendered
from distbn.model.figures.sources import Groups
from distbn.model.wrapping import wrapped

MARGIN = 6
NOTE_SIZE = FONT_SIZE - 1
"""Of the text in the legend and on the bands."""

_TEXT = 'shape=plain style="" width=0 height=0 fontcolor="#26313c"'


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.bottom - by, self.right + by, self.top + by)


class Layout(NamedTuple):
    """DOT statements in which everything has its place, and the box around it all."""

    statements: Sequence[str]
    box: Box


class Text(NamedTuple):
    label: str
    """In DOT."""
    width: float
    height: float
    size: float

    def at(self, name: str, x: float, y: float) -> str:
        return node(name, x, y, f"{_TEXT} fontsize={self.size:.2f} label={self.label}")


def lay_out(picture: Picture, tiers: Groups) -> Layout:
    numbered = {
        name: f"{picture.boxes.get(name, '')} number={number}"
        for number, name in enumerate(picture.captions)
    }
    source, whole, places = _placed(dot_source(replace(picture, boxes=numbered)))
    drawing = Layout([source[source.index("{") + 1 : source.rindex("}")]], whole)
    if not tiers:
        return drawing
    boxes = dict(zip(picture.captions, places, strict=True))
    spans = {tier: around([boxes[name] for name in names]) for tier, names in tiers.items()}
    return _with_bands(drawing, spans, picture)


def _with_bands(layout: Layout, spans: dict[str, Box], picture: Picture) -> Layout:
    """Each tier gets a shaded band across the picture, with its name at the start."""
    sideways, inner, boxes = picture.sideways, layout.box.grown(MARGIN), list(spans.values())
    if sideways:
        between = [(one.right + other.left) / 2 for one, other in pairwise(boxes)]
        borders = list(pairwise([inner.left, *between, inner.right]))
        lengths = [int((end - start) / (0.62 * NOTE_SIZE)) for start, end in borders]
    else:
        between = [(one.bottom + other.top) / 2 for one, other in pairwise(boxes)]
        borders = list(pairwise([inner.top, *between, inner.bottom]))
        lengths = [14] * len(spans)
    texts = measured(list(map(wrapped, spans, lengths)), picture.font)
    room = MARGIN + max(text.height if sideways else text.width for text in texts)
    statements, shades, covered = list(layout.statements), [], []
    for number, (text, (start, end)) in enumerate(zip(texts, borders, strict=True)):
        if sideways:
            band = Box(start + 1.5, inner.bottom, end - 1.5, inner.top + room)
            x, y = band.centre[0], band.top - MARGIN - text.height / 2
        else:
            band = Box(inner.left - room, end + 1.5, inner.right, start - 1.5)
            x, y = band.left + MARGIN + text.width / 2, band.centre[1]
        statements.append(text.at(f"tier{number}", x, y))
        shades.append(_shade(band))
        covered += [band, _centred(x, y, text.width, text.height)]
    return Layout([*statements, f'graph [_background="{" ".join(shades)}"]'], around(covered))


def _shade(band: Box) -> str:
    """In xdot: the colours of the outline and of the fill, then a polygon."""
    left, bottom, right, top = (f"{each:.1f}" for each in band)
    corners = f"{left} {bottom} {right} {bottom} {right} {top} {left} {top}"
    return f"c 7 -#dfe2e5 C 7 -#f5f5f3 P 4 {corners}"


def node(name: str, x: float, y: float, style: str) -> str:
    """No variable has such a name, since `quoted` escapes every ampersand."""
    return f'"&{name}" [class=legend pos="{x:.2f},{y:.2f}" {style}]'


def measured(texts: Sequence[str], font: str, size: float = NOTE_SIZE) -> list[Text]:
    labels = [quoted(text) for text in texts]
    nodes = " ".join(
        f"{number} [number={number} label={label}]" for number, label in enumerate(labels)
    )
    style = f"node [{_TEXT} fontname={quoted(font)} fontsize={size:.2f}]"
    *_, boxes = _placed(f"digraph {{ layout=dot {style} {nodes} }}")
    return [
        Text(label, box.width, box.height, size) for label, box in zip(labels, boxes, strict=True)
    ]


def _placed(source: str) -> tuple[str, Box, list[Box]]:
    """The source with all places, the box around it, and those of its nodes by their `number`."""
    from pygraphviz import AGraph

    graph = AGraph(string=(placed := rendered(source, "dot").decode()))
    nodes = sorted(graph.nodes(), key=lambda each: int(each.attr["number"]))
    return placed, Box(*map(float, graph.graph_attr["bb"].split(","))), list(map(_box_of, nodes))


def _box_of(placed: Any) -> Box:
    x, y = map(float, placed.attr["pos"].split(","))
    return _centred(x, y, 72 * float(placed.attr["width"]), 72 * float(placed.attr["height"]))


def _centred(x: float, y: float, width: float, height: float) -> Box:
    return Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def around(boxes: Sequence[Box]) -> Box:
    left, bottom, right, top = zip(*boxes, strict=True)
    return Box(min(left), min(bottom), max(right), max(top))
