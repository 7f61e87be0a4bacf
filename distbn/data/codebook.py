"""Reading a codebook: a TOML file, or a dict, with the choices for each column."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

from distbn.data.choices import BINNINGS, ROLES, Choices, Kind, as_cuts
from distbn.data.layout_options import as_label
from distbn.errors import TOO_DEEP, InputError, unknown
from distbn.limits import MAX_BINS
from distbn.toml_text import parse_toml

FORMAT = "distbn-codebook"
VERSION = 1

Codebook = Mapping[str, Any]
"""As the file has it, checked, and in the types of JSON so that a run can record it."""

_SECTIONS = ("format", "version", "columns", "computed")
_KIND_FOR = {
    "cuts": Kind.BINNED,
    "bins": Kind.BINNED,
    "binning": Kind.BINNED,
    "separator": Kind.SPLIT,
    "answers": Kind.SPLIT,
    "rank_normal": Kind.GAUSSIAN,
}


def read_codebook(source: object) -> Codebook:
    book = _read_toml(Path(source)) if isinstance(source, str | os.PathLike) else source
    if not book and book is not source:
        raise InputError(f"The codebook {source} is empty. Delete it, and have `inspect` write it.")
    if not isinstance(book, Mapping):
        raise InputError("The codebook must be a TOML file, or a dict with its keys.")
    _check_format(book)
    sections = {name: _entries(book.get(name, {}), name) for name in ("columns", "computed")}
    checked = {"format": FORMAT, "version": VERSION, **sections}
    roles: dict[Kind, str] = {}
    for name, choices in choices_in(checked).items():
        if choices.kind in ROLES and (other := roles.setdefault(choices.kind, name)) != name:
            raise mistake(name, "kind", f"{other!r} holds the {choices.kind} already.")
    return checked


def choices_in(book: Codebook) -> dict[str, Choices]:
    computed = book["computed"]
    return {
        name: _choices(name, entry, computed.get(name, {}))
        for name, entry in book["columns"].items()
    }


def roles_in(book: Codebook) -> dict[str, str]:
    """The options that the kinds of its columns stand for."""
    kinds = {entry.get("kind"): name for name, entry in book["columns"].items()}
    return {str(role): kinds[role] for role in ROLES if role in kinds}


def mistake(column: str, key: str, problem: object) -> InputError:
    return InputError(f"In the codebook, column {column!r}, key `{key}`: {problem}")


def _choices(name: str, entry: Mapping[str, Any], computed: Mapping[str, Any]) -> Choices:
    given: dict[str, Any] = {
        key: tuple(each) if isinstance(each, list) else each for key, each in entry.items()
    }
    unedited = "cuts" in entry and entry["cuts"] == computed.get("cuts")
    if unedited:
        del given["cuts"]  # so that they do not stand against another kind, or other bins
    kind = given.get("kind")
    for key, needed in _KIND_FOR.items():
        if given.get(key, False) is False or kind in (Kind.SET_ASIDE, Kind.LEFT_OUT):
            continue
        if (kind := kind or needed) != needed:
            raise mistake(name, key, f'It is for kind = "{needed}", but the kind is "{kind}".')
    choices = replace(Choices(**given), kind=Kind(kind) if kind else None)
    if method := next((key for key in ("bins", "binning") if key in given), None):
        if "cuts" in given:
            raise mistake(name, method, "It is for computing edges. Delete it, or `cuts`.")
    elif unedited and kind in (Kind.BINNED, None):
        cuts, binning = tuple(entry["cuts"]), computed.get("binning")
        return replace(choices, kind=Kind.BINNED, cuts=cuts, binning=binning, computed=True)
    return choices


def _check_format(book: Mapping[str, Any]) -> None:
    if book.get("format", FORMAT) != FORMAT:
        raise InputError(f"The codebook has the format {book['format']!r}, not {FORMAT!r}.")
    if (version := book.get("version", VERSION)) not in (VERSION, str(VERSION)):
        raise InputError(
            f"The codebook has format version {version!r}, and this release reads {VERSION}. "
            "Upgrade distbn."
        )
    for key in book:
        if key not in _SECTIONS:
            problem = unknown("key in the codebook:", key, _SECTIONS)
            raise InputError(f"{problem} A column's choices go under `columns`.")


def _entries(section: object, title: str) -> dict[str, dict[str, Any]]:
    if not isinstance(section, Mapping):
        raise InputError(f"In the codebook, `{title}` must hold a table for each column.")
    return {as_label(name): _entry(as_label(name), entry) for name, entry in section.items()}


def _entry(column: str, entry: object) -> dict[str, Any]:
    if not isinstance(entry, Mapping):
        raise InputError(
            f"In the codebook, column {column!r} must be a table of keys such as `kind`, "
            f"not {entry!r}."
        )
    checked = {}
    for key, value in entry.items():
        with _blaming(column, key):
            checked[key] = _CHECKS[_one_of("key", _CHECKS)(key)](value)
    return checked


@contextmanager
def _blaming(column: str, key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise mistake(column, key, error) from None


def _one_of(noun: str, names: Iterable[str]) -> Callable[[Any], str]:
    def check(value: object) -> str:
        if not isinstance(value, str) or value not in known:
            raise unknown(noun, value, known)
        return str(value)

    known = list(map(str, names))
    return check


def _label(value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise InputError(f"{value!r} is neither a text nor a number.")
    return as_label(value)


def _labels(value: Any) -> list[str]:
    listed = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return list(filter(None, map(_label, value if listed else [value])))


def _states(value: object) -> list[str]:
    if isinstance(value, str):
        raise InputError(f'It must be a list, such as ["low", "high"], not {value!r}.')
    states = _labels(value)
    if len(set(states)) < len(states):
        raise InputError(f"{max(states, key=states.count)!r} is there twice. Give it once.")
    return states


def _new_names(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise InputError(f'It must be a table, such as {{ "1" = "yes" }}, not {value!r}.')
    names = {_label(old): _label(new) for old, new in value.items()}
    if not all(names) or not all(names.values()):
        raise InputError("A label cannot be empty. To make one missing, list it in `na`.")
    return names


def _truth(value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"It must be true or false, not {value!r}.")
    return value


def _bins(value: object) -> int:
    if not isinstance(value, Integral) or not 2 <= int(value) <= MAX_BINS:
        raise InputError(f"It must be a whole number from 2 to {MAX_BINS}, not {value!r}.")
    return int(value)


def _separator(value: object) -> str:
    if not isinstance(value, str) or not value:
        raise InputError(f'It must be a text, such as ";", not {value!r}.')
    return value


_CHECKS: Mapping[str, Callable[[Any], Any]] = {
    "kind": _one_of("kind", Kind),
    "label": _label,
    "na": _labels,
    "keep_missing": _truth,
    "rename": _new_names,
    "states": _states,
    "ordered": _truth,
    "cuts": lambda edges: list(as_cuts(edges)),
    "bins": _bins,
    "binning": _one_of("method", BINNINGS),
    "separator": _separator,
    "answers": _states,
    "rank_normal": _truth,
}


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return parse_toml(path.expanduser().read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise InputError(
            f"There is no codebook {path}. `distbn inspect DATA --codebook FILE` writes one."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot read the codebook {path}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"The codebook {path} is not TOML in UTF-8: {error}") from None
    except RecursionError:
        raise InputError(f"Cannot read the codebook {path}. {TOO_DEEP}") from None
