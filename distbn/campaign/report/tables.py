"""A table of the report, as HTML, Markdown, CSV and LaTeX. Users' names stay text in each."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from distbn.data.summary import printable
from distbn.files import atomic, write_csv
from distbn.report import page

SUFFIXES = (".md", ".csv", ".tex")
LONGEST_TABULAR = 45
WIDEST_GRID = 90
"""In characters, with two between columns."""
WIDEST_TEXT = 40
"""LaTeX wraps a wider column, such as a list of algorithms or the reasons of failures."""
_SIZES = {110: r"\scriptsize", 80: r"\footnotesize"}
"""LaTeX's size for a table that is wider than so many characters, to fit the text of an A4 page."""
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
    | {"[": "{[}", "*": "{*}"}  # at the start of a row, the line break before would take them
    | {"±": r"$\pm$", "χ": r"$\chi$", "²": "$^2$", "′": "$'$"}
    | {"†": r"$^\dagger$", "‡": r"$^\ddagger$"}  # \dag may bring in a Type 3 font
)

Place = tuple[int, int]
"""A row's number and a column's."""


class Spread(NamedTuple):
    """A mean or a median, with the figures that say how far the runs differ."""

    centre: float
    pattern: str
    figures: Sequence[float]


class _Cell(NamedTuple):
    text: str
    bold: bool
    signs: str
    number: float | None


@dataclass(frozen=True)
class ReportTable:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    formats: Mapping[str, str] = field(default_factory=dict)
    bold: Collection[Place] = ()
    signs: Mapping[Place, str] = field(default_factory=dict)
    """What stands after a value, for the `notes` to explain."""
    notes: Sequence[str] = ()
    """Short lines below the table."""
    is_grid: bool = False
    """Columns that would not fit on a page go on below, where the first is repeated."""
    csv: "ReportTable | None" = None
    """For the CSV file, if that has more figures, or has them in columns of their own."""

    def save(self, stem: Path) -> None:
        for suffix, text in [(".md", self.markdown()), (".tex", self.latex())]:
            with atomic(stem.with_suffix(suffix)) as draft:
                draft.write_text(text, encoding="utf-8")
        plain = self.csv or self
        rows = ([None if _absent(value) else value for value in row] for row in plain.rows)
        write_csv(stem.with_suffix(".csv"), plain.header, rows)

    def transposed(self, corner: str) -> "ReportTable":
        """Of a grid, whose first column has names and whose others share a format."""
        names, *columns = zip(*self.rows, strict=True)
        return replace(
            self,
            header=[corner, *names],
            rows=[[title, *each] for title, each in zip(self.header[1:], columns, strict=True)],
            formats=dict.fromkeys(names, self.formats[self.header[1]]),
            bold={(column - 1, row + 1) for row, column in self.bold},
            signs={(column - 1, row + 1): sign for (row, column), sign in self.signs.items()},
        )

    def html(self) -> Markup:
        tables = (
            page.table(header, [list(map(_html, row)) for row in rows])
            for header, rows in self._panels()
        )
        notes = Markup('<p class="note">{}</p>').format(" ".join(self.notes))
        return Markup().join(tables) + (notes if self.notes else "")

    def markdown(self) -> str:
        rule = ["--:" if numeric else "---" for numeric in _numeric(self._cells)]
        body = [list(map(_markdown_cell, row)) for row in self._cells]
        lines = [list(map(_markdown, self.header)), rule, *body]
        notes = f"\n{_markdown(' '.join(self.notes))}\n" if self.notes else ""
        return "".join(f"| {' | '.join(line)} |\n" for line in lines) + notes

    def latex(self) -> str:
        panels = list(self._panels())
        long = len(self.rows) * len(panels) > LONGEST_TABULAR
        kind, numeric = ("longtable" if long else "tabular"), _numeric(self._cells)
        if len(panels) > 1:
            numeric = [False, *[True] * (max(len(header) for header, _ in panels) - 1)]
        columns = "".join(map(_latex_column, numeric, _widths(self.header, self._cells)))
        lines = [f"\\begin{{{kind}}}{{{columns}}}"]
        for header, rows in panels:
            lines += [
                r"\toprule",
                " & ".join(printable(title).translate(_LATEX) for title in header) + r" \\",
                r"\midrule" + (r" \endhead" if long and len(panels) == 1 else ""),
                *(" & ".join(map(_latex, row)) + r" \\" for row in rows),
            ]
        notes = (
            rf"\multicolumn{{{len(numeric)}}}{{l}}{{\scriptsize {_latex_numbers(note)}}} \\"
            for note in self.notes
        )
        body = "\n".join([*lines, r"\bottomrule", *notes, f"\\end{{{kind}}}"])
        packages = f"% Needs \\usepackage{{booktabs{',longtable' if long else ''}}}"
        width = max(sum(min(each, WIDEST_TEXT) for each in _widths(*panel)) for panel in panels)
        return f"{packages}\n{_fitted(body, width)}\n"

    @cached_property
    def _cells(self) -> list[list[_Cell]]:
        specs = [self.formats.get(title) for title in self.header]
        return [
            [
                _Cell(
                    printable(_text(value, specs[column])),
                    (number, column) in self.bold,
                    self.signs.get((number, column), ""),
                    _number(value),
                )
                for column, value in enumerate(row)
            ]
            for number, row in enumerate(self.rows)
        ]

    def _panels(self) -> Iterator[tuple[list[str], list[list[_Cell]]]]:
        """The header and the cells of each part of a grid, or of the whole of another table."""
        first, *widths = _widths(self.header, self._cells)
        most = max((WIDEST_GRID - first) // max(widths), 1) if self.is_grid else len(widths)
        size = math.ceil(len(widths) / math.ceil(len(widths) / most))
        for start in range(1, len(self.header), size):
            part = slice(start, start + size)
            yield (
                [self.header[0], *self.header[part]],
                [[row[0], *row[part]] for row in self._cells],
            )


def _widths(header: Sequence[str], rows: Sequence[Sequence[_Cell]]) -> list[int]:
    columns = zip(header, *([cell.text for cell in row] for row in rows), strict=True)
    return [max(map(len, column)) + 2 for column in columns]


def _absent(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _number(value: object) -> float | None:
    number = value.centre if isinstance(value, Spread) else value
    return number if isinstance(number, int | float) and not _absent(number) else None


def _numeric(rows: Sequence[Sequence[_Cell]]) -> list[bool]:
    return [any(cell.number is not None for cell in column) for column in zip(*rows, strict=True)]


def _text(value: object, spec: str | None) -> str:
    if not isinstance(value, Spread):
        return page.shown(value, spec and f"z{spec}")  # z keeps a rounded -0.0 from its sign
    rest = value.pattern.format(*(_text(each, spec) for each in value.figures))
    return _text(value.centre, spec) + ("" if any(map(_absent, value.figures)) else rest)


def _html(cell: _Cell) -> page.Cell:
    text = Markup("<strong>{}</strong>").format(cell.text) if cell.bold else cell.text
    return page.Cell(text + cell.signs, cell.number)


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", text).replace("&", "&amp;").replace("<", "&lt;")


def _markdown_cell(cell: _Cell) -> str:
    text = _markdown(cell.text)
    return (f"**{text}**" if cell.bold else text) + _markdown(cell.signs)


def _latex_column(numeric: bool, width: int) -> str:
    """A character is about half an em wide."""
    return "r" if numeric else "l" if width <= WIDEST_TEXT else f"p{{{WIDEST_TEXT // 2}em}}"


def _latex(cell: _Cell) -> str:
    text = cell.text.translate(_LATEX) if cell.number is None else _latex_numbers(cell.text)
    return (f"\\textbf{{{text}}}" if cell.bold else text) + cell.signs.translate(_LATEX)


def _latex_numbers(text: str) -> str:
    """With true minus signs and powers of ten."""
    text = re.sub(r"(?<![\de])-(?=\d)", "$-$", text.translate(_LATEX))
    return re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r"$\\times 10^{\1\2}$", text)


def _fitted(latex: str, width: int) -> str:
    size = next((size for least, size in _SIZES.items() if width > least), None)
    return f"{{{size}\\setlength{{\\tabcolsep}}{{3pt}}%\n{latex}}}" if size else latex
