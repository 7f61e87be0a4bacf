"""A table with a row for each arc, or an adjacency matrix with a row for each parent."""

import csv
import io
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from distbn.data.labels import label_of
from distbn.errors import InputError, listing
from distbn.files import as_text
from distbn.graph.dag import Dag
from distbn.graph.edges import Edges

Rows = Sequence[Sequence[str]]

_HEADINGS = [
    ("from", "to"),
    ("parent", "child"),
    ("source", "target"),
    ("cause", "effect"),
    ("tail", "head"),
]
_TRUTH = {"0": False, "0.0": False, "false": False, "": False, "1": True, "1.0": True, "true": True}
_ROW_NUMBER = re.compile(r"\d+|\[\d+,\]")
_EXCEL_HINT = re.compile(r'\A"?sep=."?[,;\t]*(?=\n)')

_log = logging.getLogger("distbn")


def parse_arc_text(text: str) -> Edges:
    """By the separator that shows a header or a matrix, or else by one that gives pairs."""
    splits = list(_splits(_EXCEL_HINT.sub("", text)))
    headed = [rows for rows in splits if _header(rows) or _is_matrix(rows)]
    return _edges(next(chain(headed, filter(_are_pairs, splits)), []))


def parse_arc_rows(cells: Iterable[Iterable[object]]) -> Edges:
    """The cells of a sheet."""
    return _edges(_labels(cells))


def parse_arc_frame(frame: Any) -> Edges:
    """Two columns need no names, but other names would suggest data in the place of the graph."""
    names, cells = list(frame.columns), frame.astype(object).where(frame.notna(), None)
    if names == list(frame.index) and cells.isin([0, 1]).all(axis=None):
        return _from_matrix(_labels([["", *names], *cells.itertuples()]))
    rows = _labels([_HEADINGS[0] if names == [0, 1] else names, *cells.itertuples(index=False)])
    if not (header := _header(rows[:1])):
        raise InputError(
            "Give a graph's arcs in the columns `from` and `to`, not a DataFrame of "
            f"{listing(rows[0])}. If that is the data, it comes after the graph."
        )
    return _from_table(rows, *header)


def format_arc_list(dag: Dag) -> bytes:
    """A variable without arcs has a row of its own, with no child."""
    joined, text = {name for arc in dag.arcs for name in arc}, io.StringIO()
    rows = [("from", "to"), *dag.arcs, *((name, "") for name in dag.nodes if name not in joined)]
    csv.writer(text, lineterminator="\n").writerows(map(as_text, row) for row in rows)
    return text.getvalue().encode()


def _splits(text: str) -> Iterator[Rows]:
    for separator in "\t;|, ":
        lines = (line.rstrip(" \n") + "\n" for line in io.StringIO(text))  # R pads its columns
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            yield _labels(reader)


def _labels(cells: Iterable[Iterable[object]]) -> Rows:
    return [[_unguarded(label_of(cell)) for cell in row] for row in cells]


def _unguarded(cell: str) -> str:
    return cell[1:] if cell and as_text(cell[1:]) == cell else cell


def _edges(rows: Rows) -> Edges:
    if _is_matrix(rows):
        return _from_matrix(rows)
    if header := _header(rows):
        return _from_table(rows, *header)
    if not _are_pairs(rows):
        raise InputError(
            "It is not a graph. An arc list has the columns `from` and `to`; a model string "
            "looks like [A][B|A], DOT like digraph { A -> B }, and dagitty like dag { A -> B }."
        )
    return _from_pairs([row[:2] for row in rows if any(row)])


def _from_pairs(pairs: Rows) -> Edges:
    first, *others = pairs
    if others and set(first).isdisjoint(chain.from_iterable(others)):
        _log.warning(
            f"The first row of the arc list is taken as an arc, {' -> '.join(first)}. If it is a "
            "header, call the columns `from` and `to`."
        )
    edges = Edges(complete=False)
    for parent, child in pairs:
        edges.join(parent, "->", child)
    return edges


def _header(rows: Rows) -> tuple[int, int, int] | None:
    """Its row, and the columns of the parents and the children."""
    for place, row in enumerate(rows):
        cells = [cell.lower() for cell in row]
        for parent, child in _HEADINGS:
            # Under no header, such names would be those of two variables.
            if parent in cells and child in cells and not _are_pairs(rows[:place]):
                return place, cells.index(parent), cells.index(child)
    return None


def _are_pairs(rows: Rows) -> bool:
    filled = list(filter(any, rows))
    return bool(filled) and all(
        len(row) > 1 and all(row[:2]) and not any(row[2:]) for row in filled
    )


def _from_table(rows: Rows, start: int, parent_at: int, child_at: int) -> Edges:
    header, edges = rows[start], Edges(complete=False)
    if others := [
        name for at, name in enumerate(header) if name and at not in (parent_at, child_at)
    ]:
        _log.warning(
            f"Every row of the arc list is taken as an arc, whatever its {listing(others)}."
        )
    body = [(number, row) for number, row in enumerate(rows[start + 1 :], start + 2) if any(row)]
    # R starts each row with its number, and gives that column no heading.
    numbered = all(
        len(row) == len(header) + 1 and _ROW_NUMBER.fullmatch(row[0]) and row[-1] for _, row in body
    )
    lone: list[str] = []
    for number, row in body:
        cells = [*row[numbered:], *[""] * len(header)]
        parent, child = cells[parent_at], cells[child_at]
        if any(cells[len(header) :]):
            raise InputError(
                f"Row {number:,} has more cells than the header: {listing(map(repr, row))}. "
                "Put a name that holds the separator in double quotes."
            )
        if not (parent and child):
            lone += filter(None, (parent, child))
        elif (parent, child) != (header[parent_at], header[child_at]):  # files joined end to end
            edges.join(parent, "->", child)
    if lone:
        _log.warning(f"A row with one name gives a variable, but no arc: {listing(lone)}.")
    edges.nodes.update(lone)
    return edges


def _is_matrix(rows: Rows) -> bool:
    names, *body = list(filter(any, rows)) or [[]]
    return len(body) > 1 and list(names[-len(body) :]) == [row[0] for row in body]


def _from_matrix(rows: Rows) -> Edges:
    _, *body = filter(any, rows)
    names = [row[0] for row in body]
    edges = Edges(set(names))
    for parent, *cells in body:
        if len(cells) != len(names) or not _TRUTH.keys() >= set(map(str.lower, cells)):
            raise InputError(
                f"In the matrix, the row of {parent!r} must hold a 0 or 1 for each column."
            )
        edges.arcs |= {
            (parent, child)
            for child, cell in zip(names, cells, strict=True)
            if _TRUTH[cell.lower()]
        }
    return edges
