"""Placing a figure's legend below it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from distbn.model.figures.figure import Key
from distbn.model.figures.layout import NOTE_SIZE, Box, Layout, Text, around, measured, node
from distbn.model.wrapping import wrapped

# In multiples of the text's size.
_GAP, _SAMPLE, _SPACE, _LINE, _LETTER = 1.4, 3.0, 0.5, 1.4, 0.56


class _Entry(NamedTuple):
    key: Key
    text: Text

    @property
    def kind(self) -> int:
        """Boxes, arcs and notes each begin a line of their own."""
        return 0 if self.key.box is not None else 1 if self.key.arc is not None else 2

    @property
    def length(self) -> float:
        sampled = self.key.box is not None or self.key.arc is not None
        return self.text.width + sampled * (_SAMPLE + _SPACE) * self.text.size

    def statements(self, name: str, left: float, y: float) -> Iterator[str]:
        key, size = self.key, self.text.size
        yield self.text.at(name, left + self.length - self.text.width / 2, y)
        if key.box is not None:
            extent = f"fixedsize=true width={size / 30:.3f} height={size * _LINE / 72:.3f}"
            yield node(f"{name}box", left + 1.8 * size, y, f'{key.box} label="" {extent}')
        if key.arc is not None:
            for end, x in (("tail", left), ("head", left + _SAMPLE * size)):
                yield node(name + end, x, y, "shape=point style=invis width=0 height=0")
            yield f'"&{name}tail" -> "&{name}head" [class=legend {key.arc}]'


def with_legend(
    layout: Layout, keys: Sequence[Key], font: str, width: float, size: float = NOTE_SIZE
) -> Layout:
    """In centred lines of at most `width`, with text of that `size`."""
    if not keys:
        return layout
    letters = max(12, int((width / size - _SAMPLE - _SPACE) / _LETTER))
    texts = measured([wrapped(key.text, letters) for key in keys], font, size)
    statements, box, gap = list(layout.statements), layout.box, _GAP * size
    top, middle = box.bottom - gap, box.centre[0]
    for line in _lines(list(map(_Entry, keys, texts)), width, gap):
        length = sum(entry.length + gap for entry in line) - gap
        height = max(_LINE * size, *(entry.text.height for entry in line))
        left = middle - length / 2
        box = around([box, Box(left, top - height, left + length, top)])
        for entry in line:
            statements += entry.statements(f"key{len(statements)}", left, top - height / 2)
            left += entry.length + gap
        top -= height + _SPACE * size
    return Layout(statements, box)


def _lines(entries: Sequence[_Entry], width: float, gap: float) -> Iterator[list[_Entry]]:
    line: list[_Entry] = []
    for entry in sorted(entries, key=lambda entry: entry.kind):
        used = sum(each.length + gap for each in line)
        if line and (used + entry.length > width or entry.kind != line[0].kind):
            yield line
            line = []
        line.append(entry)
    yield line
