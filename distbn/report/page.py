"""A page and its parts. Every string is escaped, unless a function here has made it `Markup`."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup, escape

from distbn.report.assets import script, style
from distbn.version import RELEASE

MOST_ROWS = 2_000

_COMMAND = re.compile(r"`(distbn [a-z]+)`")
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
    title: str,
    headline: Mapping[str, object],
    sections: Iterable[Section],
    warning: str = "",
    findings: Sequence[str] = (),
    cautions: Sequence[str] = (),
    extra_style: str = "",
) -> str:
    """A whole document, which asks for no other file.

    At its top are the `headline`'s figures, a `warning` that must not be missed, and then the
    sentences on what was found and on what to be careful about.
    """
    page = fill(
        "page.html",
        title=title,
        headline={label: shown(value) for label, value in headline.items()},
        warning=warning,
        findings=findings,
        cautions=cautions,
        sections=list(sections),
        style=style() + Markup(extra_style),
        script=script("page.js"),
        version=RELEASE,
    )
    return str(page)


def notice(text: str) -> Markup:
    """One that was written for the terminal. A user's name in it may have backticks of its own."""
    return Markup(_COMMAND.sub(r"<code>\1</code>", str(escape(text))))


def warning_box(warnings: Sequence[str]) -> Markup:
    lines = Markup().join(Markup("<p>{}</p>").format(notice(each)) for each in warnings)
    return Markup('<div class="warning" role="note">{}</div>').format(lines) if lines else lines


def table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    formats: Mapping[str, str] | None = None,
    most: int = MOST_ROWS,
    shows: Sequence[str | None] = (),
) -> Markup:
    """A table that sorts on a click, and has a filter if it is long.

    `formats` gives columns a format spec, such as `.1%`. Rows past `most` are only counted, so put
    the important ones first. `shows` names for each row the part of a `one_of` that it brings up.
    """
    specs = [(formats or {}).get(name) for name in header]
    remaining = iter(rows)
    cells = [
        [_cell(value, spec) for value, spec in zip(row, specs, strict=True)]
        for row in islice(remaining, most)
    ]
    numeric = [any(row[place].number is not None for row in cells) for place in range(len(header))]
    left_out = sum(1 for _ in remaining)
    return fill(
        "table.html", header=header, rows=cells, numeric=numeric, left_out=left_out, shows=shows
    )


def terms(meanings: Mapping[str, str]) -> Markup:
    """What the words in a table or chart mean, to stand beside it."""
    item = Markup("<div><dt>{}</dt> <dd>{}</dd></div>")
    items = Markup().join(item.format(*each) for each in meanings.items())
    return Markup('<dl class="terms">{}</dl>').format(items)


def explained(part: Markup, meanings: Mapping[str, str]) -> Markup:
    """With its terms beside it, or below it where there is no room."""
    return Markup('<div class="explained"><div>{}</div>{}</div>').format(part, terms(meanings))


def one_of(label: str, parts: Mapping[str, Markup], first: str) -> Markup:
    """One part at a time: chosen from a list, or by a click on a row or point that shows it."""
    return fill("one_of.html", label=label, parts=parts, first=first)


def sentence(text: str, *values: object) -> Markup:
    """Our own `text`, with commands between backticks, and with `values` in place of each {}."""
    marked = re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text)))
    return Markup(marked).format(*values)


def paragraph(text: str, *values: object) -> Markup:
    return Markup("<p>{}</p>").format(sentence(text, *values))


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


def as_json(content: object) -> Markup:
    """For a page's scripts to read. Nothing in it can end the element."""
    text = htmlsafe_json_dumps(content, separators=(",", ":"), allow_nan=False)
    return Markup('<script type="application/json">{}</script>').format(text)


def fill(template: str, **values: Any) -> Markup:
    return Markup(_jinja.get_template(template).render(values))


def _cell(value: object, spec: str | None) -> Cell:
    if isinstance(value, Cell):
        return value
    sortable = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    return Cell(shown(value, spec), float(value) if sortable else None)  # type: ignore[arg-type]
