"""A table of the report, and its Markdown, CSV and LaTeX files. Users' names stay text in each."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from distbn.data.summary import printable
from distbn.files import atomic, write_csv
from distbn.report.page import shown

SUFFIXES = (".md", ".csv", ".tex")
LONGEST_TABULAR = 45
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
    | {"[": "{[}", "*": "{*}"}  # at the start of a row, the line break before would take them
)


@dataclass(frozen=True)
class ReportTable:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    formats: Mapping[str, str] = field(default_factory=dict)
    bold: Collection[tuple[int, str]] = ()
    """Row numbers, each with a column's title."""

    def save(self, stem: Path) -> None:
        for suffix, text in [(".md", self.markdown()), (".tex", self.latex())]:
            with atomic(stem.with_suffix(suffix)) as draft:
                draft.write_text(text, encoding="utf-8")
        rows = ([None if _absent(value) else value for value in row] for row in self.rows)
        write_csv(stem.with_suffix(".csv"), self.header, rows)

    def markdown(self) -> str:
        rule = ["--:" if numeric else "---" for numeric in self._numeric()]
        body = [
            [f"**{text}**" if bold else _markdown(text) for text, bold, _ in row]
            for row in self._cells()
        ]
        lines = [list(map(_markdown, self.header)), rule, *body]
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def latex(self) -> str:
        long = len(self.rows) > LONGEST_TABULAR
        kind, columns = ("longtable" if long else "tabular"), self._numeric()
        lines = [
            f"% Needs \\usepackage{{booktabs{',longtable' if long else ''}}}",
            f"\\begin{{{kind}}}{{{''.join('r' if numeric else 'l' for numeric in columns)}}}",
            r"\toprule",
            " & ".join(title.translate(_LATEX) for title in self.header) + r" \\",
            r"\midrule" + (r" \endhead" if long else ""),
            *(" & ".join(_latex(*cell) for cell in row) + r" \\" for row in self._cells()),
            r"\bottomrule",
            f"\\end{{{kind}}}",
        ]
        return "\n".join(lines) + "\n"

    def _cells(self) -> Iterator[list[tuple[str, bool, bool]]]:
        """Each cell's text, whether it is bold, and whether it is a number."""
        for number, row in enumerate(self.rows):
            yield [
                (
                    printable(shown(value, self.formats.get(title))),
                    (number, title) in self.bold,
                    isinstance(value, int | float),
                )
                for title, value in zip(self.header, row, strict=True)
            ]

    def _numeric(self) -> list[bool]:
        places = range(len(self.header))
        return [any(isinstance(row[place], int | float) for row in self.rows) for place in places]


def _absent(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", text).replace("&", "&amp;").replace("<", "&lt;")


def _latex(text: str, bold: bool, numeric: bool) -> str:
    text = text.translate(_LATEX)
    if numeric and re.match(r"-\d", text):
        text = f"$-${text[1:]}"
    return f"\\textbf{{{text}}}" if bold else text
