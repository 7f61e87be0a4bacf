"""The record of what reading did, and its few lines of text."""

from collections import defaultdict
from operator import itemgetter
from typing import Literal, NotRequired, TypedDict

from distbn.errors import listing

Treatment = Literal["categorical", "binned", "constant", "set aside"]


class ColumnSummary(TypedDict):
    name: str
    treatment: Treatment
    detail: str
    """Why it was set aside, or how it was binned."""
    states: int
    missing: int
    """Rows without a value, before any was dropped for that."""


class Summary(TypedDict):
    source: str
    decimal: str
    rows: int
    """Rows in the table."""
    incomplete_rows: int
    """Rows with a missing value in some variable, whether kept or dropped."""
    dropped_rows: dict[str, int]
    """By reason: `empty`, `not data` (totals, headings) and `incomplete`."""
    columns: list[ColumnSummary]
    """In the source's order."""
    left_out: list[str]
    """Columns that --columns or --drop left out."""
    notices: list[str]
    effective_rows: NotRequired[float]
    """With survey weights, Kish's effective sample size."""
    interventions: NotRequired[list[list[str]]]
    """The distinct sets of variables that experiments set together."""


def describe(summary: Summary) -> list[str]:
    """Lines that say what was read, and what was done to which column."""
    columns = summary["columns"]
    variables = [column for column in columns if column["states"]]
    lines = [
        f"Read {plural(summary['rows'], 'row')} and {plural(len(variables), 'variable')} "
        f"from {summary['source']}."
    ]
    if summary["decimal"] == ",":
        lines.append("Numbers have a decimal comma.")
    groups = defaultdict(list)
    for column in columns:
        groups[column["treatment"], column["detail"]].append(printable(column["name"]))
    for (treatment, detail), names in groups.items():
        if treatment == "binned":
            lines.append(f"Binned ({detail}): {listing(names)}.")
        elif treatment == "constant":
            lines.append(f"Constant, so kept without arcs: {listing(names)}.")
    if summary["left_out"]:
        lines.append(f"Left out: {listing(map(printable, summary['left_out']))}.")
    if empty := summary["dropped_rows"]["empty"]:
        lines.append(f"Skipped {plural(empty, 'empty row')}.")
    if summary["incomplete_rows"]:
        rows = plural(summary["incomplete_rows"], "row")
        gaps = sorted(filter(itemgetter("missing"), variables), key=lambda each: -each["missing"])
        where = listing((f"{printable(each['name'])} ({each['missing']:,})" for each in gaps), 5)
        lines.append(
            f"Dropped {rows} with missing values: {where}."
            if summary["dropped_rows"]["incomplete"]
            else f"Missing is a state of its own in {rows}: {where}. --missing drop drops them."
        )
    return lines


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """Text that cannot break a line or command a terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)
