"""Reading the labels, groups and tiers that a user gives for a figure."""

import logging
import math
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from csv import Error as CsvError
from pathlib import Path
from typing import Any, NamedTuple

from distbn.data.codebook import read_codebook
from distbn.data.labels import label_of, number_in
from distbn.data.layout.dialect import find_dialect
from distbn.data.lookup import is_one_name, match_name
from distbn.errors import InputError, listing, unknown
from distbn.graph.knowledge import read_knowledge
from distbn.model.assemble import naming_the_file
from distbn.model.figures.options import STORED
from distbn.model.formats.text import decoded
from distbn.model.subject import Subject

Groups = dict[str, list[str]]
Pairs = list[tuple[str, str]]
"""Variables, each with its label or its group."""

_TABLES = (".csv", ".tsv", ".txt")

_log = logging.getLogger("distbn")


class Variables(NamedTuple):
    """Those of a graph, with what is stored about them."""

    names: Collection[str]
    labels: Mapping[str, str]
    tiers: Collection[Collection[str]]


def variables_of(*subjects: Subject) -> Variables:
    """Of two graphs over the same variables, the first one's labels and tiers come first."""
    models = [each.model for each in reversed(subjects) if each.model]
    labels = {v.name: v.label for model in models for v in model.variables.values() if v.label}
    tiers = next((each.arcs.tiers for each in subjects if each.arcs and each.arcs.tiers), ())
    return Variables(subjects[0].dag.parents.keys(), labels, tiers)


def read_labels(given: Any, variables: Variables) -> dict[str, str]:
    """Of several sources, a later one replaces an earlier one's labels."""
    pairs: Pairs = []
    for source in _sources(given):
        if hasattr(source, "items"):
            pairs += [(name, label_of(text)) for name, text in source.items() if text == text]
        elif _is_file(source):
            pairs += _in_file(Path(source), "label", variables.names)
        elif not isinstance(source, str):
            raise InputError(f"labels takes a dict of names and texts, or a file, not {source!r}.")
        elif source == STORED:
            pairs += _stored_labels(variables)
        else:
            pairs.append(_label_in(source, variables.names))
    return {_name(name, variables.names, "--labels"): text for name, text in pairs if text}


def read_groups(given: Any, variables: Variables, noun: str) -> Groups:
    """In the order given. `noun` is "group" or "tier"."""
    groups: Groups = {}
    group_of: dict[str, str] = {}
    for each, group in _memberships(given, variables, noun):
        name = _name(each, variables.names, f"--{noun}s")
        if name not in group_of:
            groups.setdefault(group, []).append(name)
        if (first := group_of.setdefault(name, group)) != group:
            raise InputError(
                f"In --{noun}s, {name!r} is in both {first!r} and {group!r}. Keep it in one."
            )
    return groups


def names_in(given: object, known: Collection[str], option: str) -> list[str]:
    """One name, a list of them, or a text with commas between them."""
    return [_name(name, known, option) for each in _sources(given) for name in _split(each, known)]


def _memberships(given: Any, variables: Variables, noun: str) -> Iterator[tuple[Any, str]]:
    known = variables.names
    for number, source in enumerate(_sources(given), 1):
        unnamed = f"{noun.capitalize()} {number}"
        if hasattr(source, "items"):
            for group, members in source.items():
                names = [members] if is_one_name(members, known) else members
                yield from ((name, label_of(group)) for name in names)
        elif _is_file(source):
            yield from _in_file(Path(source), noun, known)
        elif not isinstance(source, str):
            yield from ((name, unnamed) for name in _split(source, known))
        elif source == STORED:
            yield from _stored_tiers(variables, noun)
        else:
            group, named, members = source.partition("=")
            if not named or source in known:
                group, members = "", source
            yield from ((name, label_of(group) or unnamed) for name in _split(members, known))


def _sources(given: Any) -> list[Any]:
    if given is None:
        return []
    several = isinstance(given, Iterable) and not (
        isinstance(given, str) or hasattr(given, "items")
    )
    return list(given) if several else [given]


def _is_file(source: object) -> bool:
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    # Not `Path.is_file`, which raises for a text that is too long for a file's name.
    exists = source != STORED and os.path.isfile(source)  # noqa: PTH113
    return exists or ("=" not in source and source.lower().endswith((".toml", *_TABLES)))


def _split(names: Any, known: Collection[str]) -> Iterable[object]:
    if isinstance(names, str) and match_name(names, known) is None:
        return names.split(",")
    return [names] if is_one_name(names, known) else names


def _name(given: object, known: Collection[str], option: str) -> str:
    if (found := match_name(given, known)) is None:
        raise unknown(f"variable in {option}:", label_of(given), known)
    return found


def _label_in(text: str, known: Collection[str]) -> tuple[str, str]:
    """The name may hold `=` too."""
    splits = [(text[:at], label_of(text[at + 1 :])) for at, sign in enumerate(text) if sign == "="]
    if not splits:
        raise InputError(
            f"--labels takes `{STORED}`, a codebook, a CSV file or NAME=TEXT, not {text!r}."
        )
    return max(splits, key=lambda split: match_name(split[0], known) is not None)


def _stored_labels(variables: Variables) -> Pairs:
    if not variables.labels:
        raise InputError(
            "No variable has a stored label. Those come from a codebook, or an SPSS, Stata or SAS "
            "file. Give --labels a codebook, a CSV file or NAME=TEXT."
        )
    return list(variables.labels.items())


def _stored_tiers(variables: Variables, noun: str) -> Pairs:
    if not variables.tiers:
        raise InputError(
            "No tiers are stored: only the folder of a run with tiers in its knowledge has them. "
            f"Give --{noun}s a knowledge file, a CSV file or {noun.upper()}=A,B."
        )
    return [pair for pair in _numbered(variables.tiers) if pair[0] in variables.names]


def _numbered(tiers: Iterable[Iterable[str]]) -> Pairs:
    return [(name, f"Tier {number}") for number, tier in enumerate(tiers, 1) for name in tier]


def _in_file(path: Path, column: str, known: Collection[str]) -> Pairs:
    """A file may describe a whole table, of which the graph has only some columns."""
    if path.suffix.lower() != ".toml":
        with naming_the_file(path):
            pairs = _in_table(path, column, known)
    elif column == "label":
        entries = read_codebook(path)["columns"].items()
        pairs = [(name, entry["label"]) for name, entry in entries if entry.get("label")]
    else:
        pairs = _numbered(read_knowledge(path).tiers)
    absent = [repr(name) for name, _ in pairs if match_name(name, known) is None]
    if len(absent) == len(pairs):
        names = f" It names {listing(absent)}." if absent else ""
        raise InputError(f"{path} gives no {column} to any variable of the graph.{names}")
    if absent:
        _log.warning(f"{path} names variables that the graph lacks: {listing(absent)}.")
    return [pair for pair in pairs if match_name(pair[0], known) is not None]


def _read_rows(path: Path) -> list[list[str]]:
    try:
        lines = decoded(path.expanduser().read_bytes()).splitlines(keepends=True)
        cells = find_dialect(lines, None).reader(lines, strict=True)
        return [labels for row in cells if any(labels := list(map(label_of, row)))]
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None
    except CsvError as error:
        raise InputError(f"It is not valid CSV: {error}.") from None


def _headed(
    rows: list[list[str]], column: str, known: Collection[str]
) -> tuple[list[str], list[list[str]]]:
    """The header, and the rows below it. Two columns need none."""
    for number, row in enumerate(rows):
        header = [cell.lower().removesuffix("s") for cell in row]
        if column in header and len(header) > 1 and row[0] not in known:
            return header, rows[number + 1 :]
    if not rows or len(rows[0]) != 2:
        raise InputError(f"It needs the columns `variable` and `{column}`.")
    return ["variable", column], rows if rows[0][0] in known else rows[1:]


def _in_table(path: Path, column: str, known: Collection[str]) -> Pairs:
    header, rows = _headed(_read_rows(path), column, known)
    names = next((header.index(each) for each in ("variable", "name") if each in header), 0)
    if ragged := [row[names] for row in rows if any(row[len(header) :])]:
        raise InputError(f"The row of {ragged[0]!r} has too many cells. Put its text in quotes.")
    filled = (row + [""] * len(header) for row in rows)
    pairs = [pair for row in filled if all(pair := (row[names], row[header.index(column)]))]
    numbered = column != "label" and not any(math.isnan(number_in(text)) for _, text in pairs)
    return sorted(pairs, key=lambda pair: number_in(pair[1])) if numbered else pairs
