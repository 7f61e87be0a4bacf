"""The options of reading a table."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

from pydantic import SkipValidation, ValidationInfo, field_validator, model_validator

from distbn.data.choices import BINNINGS, DEFAULT_BINS, DEFAULT_NA, ROLES, Cuts, Kind, as_cuts
from distbn.data.codebook import Codebook, read_codebook, roles_in
from distbn.data.layout_options import LayoutOptions, as_label
from distbn.declaration import Options, flag, option
from distbn.errors import InputError, unknown
from distbn.limits import MAX_BINS

Names = str | Sequence[str]
"""A list of names, or one text with commas between them. It is checked into a tuple."""

_LISTS = ("columns", "drop", "categorical", "continuous", "keep_missing", "split", "rank_normal")
_ROLES = tuple(map(str, ROLES))
_ASSIGNMENT = re.compile(r"[^<>!=,\s]\s*=.")


class FileOptions(LayoutOptions):
    """How the file and its values are written."""

    na: SkipValidation[Names | Mapping[str, Any]] = option(
        DEFAULT_NA,
        "What means missing, besides an empty cell: labels for every column, or one column's "
        "further codes.",
        "LABELS|COLUMN=CODES",
        repeated=True,
    )
    codebook: SkipValidation[str | os.PathLike[str] | Mapping[str, Any] | None] = option(
        None, "The choices for each column, as `distbn inspect` writes them.", "FILE.toml"
    )


class RowOptions(Options):
    """What becomes of a row's blanks, and what the row stands for."""

    missing: str = option(
        "state",
        "Make missing a state of its own, drop such rows, or estimate the values by EM.",
        choices=("state", "drop", "em"),
    )
    keep_missing: Names = option((), "In these columns, missing stays a state.", "NAMES")
    counts: str | None = option(None, "Says how many cases each row stands for.", "COLUMN")
    survey_weights: str | None = option(None, "Holds each row's sampling weight.", "COLUMN")
    interventions: str | None = option(
        None, "Names the variables that an experiment set in each row, as in a;b.", "COLUMN"
    )

    @property
    def roles(self) -> dict[str, str]:
        """The columns that are no variables, by the option that names each."""
        return {role: name for role in _ROLES if (name := getattr(self, role)) is not None}


class ColumnOptions(Options):
    """Which columns become variables, and how."""

    columns: Names = option((), "Use just these columns, as in a,b,c.", "NAMES")
    drop: Names = option((), "Leave these columns out.", "NAMES")
    categorical: Names = option((), "Make each value of these columns a state.", "NAMES|all")
    continuous: Names = option((), "These hold measurements, however few the values.", "NAMES")
    split: Names = option((), "Make a yes/no variable of each answer in these.", "NAMES")
    numeric: str = option(
        "bin", "Cut measurements into bins, or keep them as numbers.", choices=("bin", "gaussian")
    )
    rank_normal: Names = option(
        (), "Keep these as numbers, but as the normal scores of their ranks.", "NAMES|all"
    )
    cuts: SkipValidation[Names | Mapping[str, Any] | None] = option(
        None, "Bin a column at these edges.", "COLUMN=E1,E2,...", repeated=True
    )
    bins: int = option(DEFAULT_BINS, "Bins for a column of measurements.", "N")
    binning: str | None = option(
        None,
        "Equal counts, equal widths, by a class, or to keep what the columns say of each other.",
        choices=BINNINGS,
        shown="quantile, or caim with a target",
    )
    target: str | None = option(None, "Bin by CAIM, with this column as the class.", "COLUMN")


class ReadOptions(FileOptions, RowOptions, ColumnOptions):
    """Once they are checked, `na` holds the labels for every column, and `codebook` the content."""

    column_na: SkipValidation[tuple[str | Mapping[str, Sequence[str]], ...]] = ()
    """`na` as given, if some of it may name columns. Only a table's names can tell."""

    if TYPE_CHECKING:
        na: tuple[str, ...]
        cuts: Mapping[str, Cuts] | None
        codebook: Codebook | None

    def as_json(self) -> dict[str, Any]:
        """Keywords that read the same table again."""
        values = {name: getattr(self, name) for name in ReadOptions.model_fields}
        if entries := values.pop("column_na"):
            values["na"] = entries
        return json.loads(json.dumps(values))

    def measurement_kind(self, name: str, rank_normal: bool = False) -> Kind:
        """A class has states, even if it is a measurement."""
        is_class = name == self.target and self.binning == "caim"
        as_number = rank_normal or self.numeric == "gaussian"
        return Kind.GAUSSIAN if as_number and not is_class else Kind.BINNED

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        if given.get("binning") == "caim" and "target" not in given:
            raise InputError("CAIM bins by a class. Name the class column with --target.")
        values = {"binning": "caim" if "target" in given else "quantile", **given}
        if "na" in given:
            values["na"], values["column_na"] = _missing_labels(given["na"])
        if "cuts" in given:
            values["cuts"] = _cuts_by_column(given["cuts"])
        if "codebook" in given:
            values["codebook"] = read_codebook(given["codebook"])
            values = roles_in(values["codebook"]) | values
        return values

    @model_validator(mode="after")
    def _one_role_each(self) -> Self:
        taken = {self.target: "target"}
        for role, name in self.roles.items():
            if (other := taken.setdefault(name, role)) != role:
                raise InputError(
                    f"Column {name!r} cannot be both {flag(other)} and {flag(role)}. "
                    "Leave out one of the two, or name another column."
                )
        return self

    @field_validator(*_ROLES, mode="before")
    @classmethod
    def _column_name(cls, value: Any, field: ValidationInfo) -> str:
        if isinstance(value, Iterable) and not isinstance(value, str):
            raise InputError(
                f"`{field.field_name}` takes the name of one column of the table, "
                f"not a {type(value).__name__}."
            )
        return as_label(value)

    @field_validator(*_LISTS, mode="before")
    @classmethod
    def _as_labels(cls, value: Any) -> tuple[str, ...]:
        return tuple(map(as_label, value if isinstance(value, Mapping) else _items(value)))

    @field_validator("bins", mode="before")
    @classmethod
    def _whole_number(cls, value: Any) -> int:
        if not isinstance(value, Integral) or not 2 <= int(value) <= MAX_BINS:
            raise InputError(f"--bins must be a whole number from 2 to {MAX_BINS}, not {value!r}.")
        return int(value)

    @field_validator("target", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> str:
        return as_label(value)


def listed(items: Iterable[str], known: Sequence[str]) -> list[str]:
    """The names that an option lists. Commas separate them, unless a known name holds them."""
    lookup = set(known)
    return [name for item in items for name in ([item] if item in lookup else _split(item))]


def named(items: Iterable[str], known: Sequence[str]) -> list[str]:
    """The same, if all of them are `known` columns."""
    lookup, names = set(known), listed(items, known)
    for name in names:
        if name not in lookup:
            raise unknown("column", name, filter(None, known))
    return names


def is_assignment(text: str) -> bool:
    """Whether it has the form `COLUMN=CODE`, as `<=0` has not."""
    return bool(_ASSIGNMENT.search(text))


def _missing_labels(value: object) -> tuple[tuple[str, ...], tuple[object, ...]]:
    """Labels for every column, which replace the default ones, and `column_na`."""
    entries = tuple(map(_na_entry, _items(value)))
    plain = [each for each in entries if isinstance(each, str) and not is_assignment(each)]
    labels = tuple(label for each in plain for label in _split(each))
    if len(plain) == len(entries):
        return labels, ()
    return labels if plain else DEFAULT_NA, entries


def _na_entry(item: object) -> str | dict[str, list[str]]:
    if isinstance(item, Mapping):
        return {as_label(name): list(map(as_label, _items(item[name]))) for name in item}
    return as_label(item)


def _cuts_by_column(value: object) -> dict[str, Cuts]:
    pairs: list[tuple[object, object]] = []
    for item in _items(value):
        if isinstance(item, Mapping):
            pairs += item.items()
        elif isinstance(item, str) and "=" in item:
            pairs.append(item.rpartition("=")[::2])
        else:
            raise InputError(
                f"--cuts takes a column and its edges, as in age=18,40,65, not {item!r}. "
                "In Python, give a dict such as {'age': [18, 40, 65]}."
            )
    cuts: dict[str, Cuts] = {}
    for name, edges in ((as_label(name), edges) for name, edges in pairs):
        if name in cuts:
            raise InputError(f"--cuts names {name!r} twice. Give all its edges at once.")
        try:
            cuts[name] = as_cuts(edges)
        except InputError as error:
            raise InputError(f"--cuts of {name!r}: {error}") from None
    return cuts


def _items(value: Any) -> list[Any]:
    several = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return list(value) if several else [value]


def _split(item: str) -> list[str]:
    return [label for part in item.split(",") if (label := as_label(part))]
