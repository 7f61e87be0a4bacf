"""Fitting a figure to its width and height, and making the content of its file."""

import logging
import math
import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from distbn.errors import InputError
from distbn.model.drawing import FONT_SIZE, Picture, dot_source, rendered
from distbn.model.figures.figure import Figure
from distbn.model.figures.fonts import warn_of_fonts
from distbn.model.figures.layout import MARGIN, NOTE_SIZE, Layout, lay_out
from distbn.model.figures.legend import with_legend
from distbn.model.figures.options import MOST_POINTS, FigureOptions
from distbn.model.wrapping import wrapped

SUFFIXES = (".pdf", ".svg", ".png", ".dot")
GOOD_SIZE, LEAST_SIZE = 8, 6
"""Of text, in points: what is worth another layout, and what journals accept."""
USUAL_PIXELS, MOST_PIXELS = 5_760, 12_000
"""The longest side of a PNG: if no size is given, and if one is."""

_SHORT_LINES = 14
_LEAST_LEGEND_WIDTH = 300
_AS_PLACED = "layout=nop2 notranslate=true pack=false pad=0 margin=0"
_PNG_HEADER = 33
# Or else a Hebrew question has its question mark at the wrong end.
_TEXT_IN_ITS_OWN_DIRECTION = b'<text style="unicode-bidi:plaintext" '

_log = logging.getLogger("distbn")


class _Page(NamedTuple):
    layout: Layout
    zoom: float

    @property
    def font_size(self) -> float:
        return FONT_SIZE * self.zoom


def figure_content(figure: Figure, suffix: str, options: FigureOptions) -> bytes:
    _refuse_idle_options(figure.picture, suffix, options)
    if options.no_legend:
        figure = replace(figure, keys=())
    if suffix == ".dot":
        return dot_source(figure.picture, _notes(figure)).encode()
    page = _best_page(figure, options)
    box = page.layout.box.grown(MARGIN)
    width, height = options.width or box.width * page.zoom, options.height or box.height * page.zoom
    dpi = _dpi(max(width, height), options) if suffix == ".png" else 72
    _warn_of_small_text(page.font_size, options)
    if suffix != ".svg":
        texts = [*figure.picture.captions.values(), *figure.picture.shown_numbers.values()]
        texts += [*figure.tiers, *(key.text for key in figure.keys)]
        warn_of_fonts(texts, figure.picture.font)
    view = ",".join(f"{each:.5f}" for each in (width, height, page.zoom, *box.centre))
    settings = f'graph [{_AS_PLACED} dpi={dpi} viewport="{view}"]'
    source = "\n".join(["digraph network {", *page.layout.statements, settings, "}"])
    content = rendered(source, suffix[1:])
    if suffix == ".svg":
        return content.replace(b"<text ", _TEXT_IN_ITS_OWN_DIRECTION)
    return _with_resolution(content, dpi) if suffix == ".png" else content


def _refuse_idle_options(picture: Picture, suffix: str, options: FigureOptions) -> None:
    if options.dpi and suffix != ".png":
        raise InputError(f"--dpi is for a .png file. A {suffix} file has no pixels.")
    sizes = [flag for flag in options.given() if flag in ("--width", "--height", "--font-size")]
    if sizes and suffix == ".dot":
        raise InputError(f"{sizes[0]} is for a .pdf, .svg or .png file. DOT is not yet laid out.")
    if options.direction and not picture.layered:
        raise InputError(
            "--direction needs a layout in layers, for which this graph has too many arcs. Draw a "
            "part with --around, or give --tiers."
        )


def _notes(figure: Figure) -> list[str]:
    """The legend in words. Samples would be nodes and arcs to a program that reads the file."""
    keys = [f"{key.look}: {key.text}." if key.look else f"{key.text}." for key in figure.keys]
    return keys + [f"Tiers, in order: {', '.join(figure.tiers)}."] * bool(figure.tiers)


def _best_page(figure: Figure, options: FigureOptions) -> _Page:
    """The first layout whose text is large enough, or else that with the largest."""
    pages = []
    for picture in _variants(figure.picture, options):
        pages.append(page := _fitted(replace(figure, picture=picture), options))
        if round(page.font_size, 1) >= round(options.font_size or GOOD_SIZE, 1):
            return page
    return max(pages, key=lambda page: page.zoom)


def _variants(picture: Picture, options: FigureOptions) -> Iterator[Picture]:
    yield picture
    if not (options.width or options.height):
        return
    wraps = any("\n" in wrapped(text, _SHORT_LINES) for text in picture.captions.values())
    turns = picture.layered and not options.direction
    for sideways in [picture.sideways, *[True] * turns]:
        for length in [picture.line_length, *[_SHORT_LINES] * wraps]:
            yield replace(picture, tight=True, sideways=sideways, line_length=length)


def _fitted(figure: Figure, options: FigureOptions) -> _Page:
    """A figure shrinks to fit, but its legend stays legible. No text grows past the font size."""
    layout = lay_out(figure.picture, figure.tiers)
    zoom = _zoom(layout, options)
    size = max(NOTE_SIZE, min(LEAST_SIZE + 1, options.font_size or math.inf) / zoom)
    room = max(layout.box.width, _LEAST_LEGEND_WIDTH)
    if options.width:
        room = options.width / zoom - 2 * MARGIN
    layout = with_legend(layout, figure.keys, figure.picture.font, room, size)
    return _Page(layout, _zoom(layout, options))


def _zoom(layout: Layout, options: FigureOptions) -> float:
    box = layout.box.grown(MARGIN)
    return min(
        (options.font_size or FONT_SIZE) / FONT_SIZE,
        (options.width or MOST_POINTS) / box.width,
        (options.height or MOST_POINTS) / box.height,
    )


def _warn_of_small_text(size: float, options: FigureOptions) -> None:
    if round(size, 1) < round(options.font_size or LEAST_SIZE, 1):
        _log.warning(
            f"The text is only {size:.1f} pt, so that the figure fits. Give it more --width or "
            "--height, shorter --labels, or draw a part with --around."
        )


def _dpi(side: float, options: FigureOptions) -> float:
    inches = side / 72
    if not (options.dpi or options.width or options.height):
        return min(144, USUAL_PIXELS / inches)
    if (dpi := options.dpi or 300) * inches > MOST_PIXELS:
        raise InputError(
            f"At {dpi} dpi the PNG would be {dpi * inches:,.0f} pixels long, and the limit is "
            f"{MOST_PIXELS:,}. Pass --dpi {math.floor(MOST_PIXELS / inches)}, or export as .pdf."
        )
    return dpi


def _with_resolution(png: bytes, dpi: float) -> bytes:
    """With a pHYs chunk, by which a word processor or a publisher knows its size."""
    per_metre = round(dpi / 0.0254)
    chunk = b"pHYs" + struct.pack(">IIB", per_metre, per_metre, 1)
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return png[:_PNG_HEADER] + framed + png[_PNG_HEADER:]
