"""The record of what reading did, and its few lines of text."""

from collections import defaultdict
from collections.abc import Iterator
from operator import itemgetter
from typing import Literal, NotRequired, TypedDict

from distbn.errors import listing

Treatment = Literal["categorical", "binned", "gaussian", "constant", "set aside"]


class ColumnSummary(TypedDict):
    name: str
    treatment: Treatment
    detail: str
    """Why it was set aside, how it was binned or transformed, or what it was split from."""
    states: int
    missing: int
    """Rows without a value, before any was dropped for that."""


class Summary(TypedDict):
    source: str
    decimal: str
    rows: int
    """Rows in the table. Here and below, a row with a count is so many rows."""
    incomplete_rows: int
    """Rows with a missing value in some variable, whether kept or dropped."""
    dropped_rows: dict[str, int]
    """By reason: `empty`, `not data` (totals, headings), `incomplete` and, if any, `no weight`."""
    columns: list[ColumnSummary]
    """In the source's order."""
    left_out: list[str]
    """Columns that --columns or --drop left out."""
    notices: list[str]
    missing: NotRequired[str]
    """`em` or `drop`, unless missing is a state in every column."""
    keep_missing: NotRequired[list[str]]
    """Then the variables in which it is."""
    blank_rows: NotRequired[int]
    """Those of `rows` with nothing but blanks, which EM leaves out."""
    roles: NotRequired[dict[str, str]]
    """The columns that `counts`, `survey_weights` and `interventions` name."""
    lines: NotRequired[int]
    """With counts, the rows of data that the source holds."""
    effective_rows: NotRequired[float]
    """The sum of the weights. With survey weights, that is Kish's effective sample size."""
    interventions: NotRequired[list[list[str]]]
    """The distinct sets of variables that experiments set together."""


def describe(summary: Summary) -> list[str]:
    """Lines that say what was read, and what was done to which column."""
    columns = summary["columns"]
    variables = [column for column in columns if column["treatment"] != "set aside"]
    counted = f"{plural(summary['lines'], 'line')} of " if "lines" in summary else ""
    lines = [
        f"Read {plural(summary['rows'], 'row')} and {plural(len(variables), 'variable')} "
        f"from {counted}{summary['source']}.",
        *_roles(summary),
    ]
    if summary["decimal"] == ",":
        lines.append("Numbers have a decimal comma.")
    groups = defaultdict(list)
    for column in columns:
        groups[column["treatment"], column["detail"]].append(printable(column["name"]))
    for (treatment, detail), names in groups.items():
        if treatment == "binned":
            lines.append(f"Binned ({detail}): {listing(names)}.")
        elif treatment == "gaussian":
            lines.append(f"Kept as numbers{f' ({detail})' if detail else ''}: {listing(names)}.")
        elif treatment == "categorical" and detail:
            lines.append(f"Split from {printable(detail)}: {listing(names)}.")
        elif treatment == "constant":
            lines.append(f"Constant, so kept without arcs: {listing(names)}.")
    if summary["left_out"]:
        lines.append(f"Left out: {listing(map(printable, summary['left_out']))}.")
    if empty := summary["dropped_rows"]["empty"]:
        lines.append(f"Skipped {plural(empty, 'empty row')}.")
    if weightless := summary["dropped_rows"].get("no weight"):
        lines.append(f"Dropped {plural(weightless, 'row')} with a weight of 0.")
    return [*lines, *_missing_values(summary, variables)]


def _roles(summary: Summary) -> Iterator[str]:
    names = {role: printable(name) for role, name in summary.get("roles", {}).items()}
    if "counts" in names:
        yield f"Each line counts as often as {names['counts']} says."
    if "effective_rows" in summary:
        weights, size = (
            names.get("survey_weights", "the instance weights"),
            summary["effective_rows"],
        )
        yield f"Weighted by {weights}: the effective sample size is {size:,.1f}."
    if "interventions" in names:
        targets = sorted({name for each in summary["interventions"] for name in each})
        found = listing(map(printable, targets)) or "no variable"
        yield f"Set by experiment, as {names['interventions']} says: {found}."


def _missing_values(summary: Summary, variables: list[ColumnSummary]) -> Iterator[str]:
    if blank := summary.get("blank_rows", 0):
        yield f"EM leaves out {plural(blank, 'row')} with nothing but blanks."
        variables = [{**each, "missing": each["missing"] - blank} for each in variables]
    gaps = sorted(filter(itemgetter("missing"), variables), key=lambda each: -each["missing"])
    kept = [each for each in gaps if each["name"] in summary.get("keep_missing", ())]
    others = [each for each in gaps if each not in kept]
    if dropped := summary["dropped_rows"].get("incomplete"):
        yield f"Dropped {plural(dropped, 'row')} with missing values: {_by_column(others)}."
        others = []
    by_em = summary.get("missing") == "em"
    if estimated := [each for each in others if by_em or each["treatment"] == "gaussian"]:
        cells = plural(sum(each["missing"] for each in estimated), "missing value")
        yield f"EM estimates {cells}: {_by_column(estimated)}."
    if others := [each for each in others if each not in estimated]:
        rows = "" if estimated else f" {plural(summary['incomplete_rows'], 'row')}:"
        yield (
            f"Missing is a state of its own in{rows} "
            f"{_by_column(others)}. --missing em estimates the values instead."
        )
    if kept:
        yield f"Missing stays a state of its own in {_by_column(kept)}."


def _by_column(columns: list[ColumnSummary]) -> str:
    return listing((f"{printable(each['name'])} ({each['missing']:,})" for each in columns), 5)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """Text that cannot break a line or command a terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)
