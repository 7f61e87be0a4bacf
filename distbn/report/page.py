"""A page and its parts. Every string is escaped, unless a function here has made it `Markup`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from distbn.version import RELEASE

MOST_ROWS = 2_000

_TEMPLATES = Path(__file__).with_name("templates")
_jinja = Environment(
    loader=FileSystemLoader(_TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Section(NamedTuple):
    """A heading, and what stands under it. A plain string becomes a paragraph."""

    title: str
    parts: Sequence[str | Markup]


class Cell(NamedTuple):
    text: str
    number: float | None
    """What the column is sorted by, if not the text."""


def render_page(
    title: str, headline: Mapping[str, object], sections: Iterable[Section], warning: str = ""
) -> str:
    """A whole document, which asks for no other file. `headline` and `warning` go at its top."""
    page = fill(
        "page.html",
        title=title,
        headline={label: shown(value) for label, value in headline.items()},
        warning=warning,
        sections=list(sections),
        style=asset("page.css"),
        script=asset("page.js"),
        version=RELEASE,
    )
    return str(page)


def table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    formats: Mapping[str, str] | None = None,
    most: int = MOST_ROWS,
) -> Markup:
    """A table that sorts on a click. `formats` gives columns a format spec, such as `.1%`.

    Rows past `most` are only counted, so put the important ones first.
    """
    specs = [(formats or {}).get(name) for name in header]
    remaining = iter(rows)
    cells = [
        [_cell(value, spec) for value, spec in zip(row, specs, strict=True)]
        for row in islice(remaining, most)
    ]
    numeric = [any(row[place].number is not None for row in cells) for place in range(len(header))]
    left_out = sum(1 for _ in remaining)
    return fill("table.html", header=header, rows=cells, numeric=numeric, left_out=left_out)


def fields(values: Mapping[str, object]) -> Markup:
    """Labels, each beside its value."""
    item = Markup("<div><dt>{}</dt><dd>{}</dd></div>")
    items = Markup().join(item.format(label, shown(value)) for label, value in values.items())
    return Markup('<dl class="fields">{}</dl>').format(items)


def bullets(lines: Iterable[str]) -> Markup:
    items = Markup().join(Markup("<li>{}</li>").format(line) for line in lines)
    return Markup("<ul>{}</ul>").format(items)


def subheading(text: str) -> Markup:
    return Markup("<h3>{}</h3>").format(text)


def folded(summary: str, part: Markup) -> Markup:
    """A part that shows when its summary is clicked."""
    return Markup("<details><summary>{}</summary>{}</details>").format(summary, part)


def side_by_side(*parts: Markup) -> Markup:
    """In a narrow window, they stack."""
    return Markup('<div class="columns">{}</div>').format(Markup().join(parts))


def shown(value: object, spec: str | None = None) -> str:
    """A value as people read it."""
    if value is None or (isinstance(value, Real) and math.isnan(value)):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return value if isinstance(value, str) else str(value)
    if spec is None:
        spec = (
            "," if isinstance(value, Integral) else ",.1f" if abs(float(value)) >= 1000 else ".4g"
        )
    return format(value, spec)


def fill(template: str, **values: Any) -> Markup:
    return Markup(_jinja.get_template(template).render(values))


def asset(name: str) -> Markup:
    return Markup((_TEMPLATES / name).read_text(encoding="utf-8"))


def _cell(value: object, spec: str | None) -> Cell:
    sortable = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    return Cell(shown(value, spec), float(value) if sortable else None)  # type: ignore[arg-type]
