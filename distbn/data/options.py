"""The options of reading a table."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Self

from pydantic import ValidationInfo, field_validator, model_validator

from distbn.data.layout_options import LayoutOptions, as_label
from distbn.declaration import Options, flag, option
from distbn.errors import InputError, unknown
from distbn.limits import MAX_BINS

Names = str | Sequence[str]
"""A list of names, or one text with commas between them. It is checked into a tuple."""

DEFAULT_NA = ("?", "NA")
_LISTS = ("na", "columns", "drop", "categorical", "continuous", "keep_missing")
_ROLES = ("counts", "survey_weights", "interventions")


class FileOptions(LayoutOptions):
    """How the file and its values are written."""

    na: Names = option(DEFAULT_NA, "What means missing, besides an empty cell.", "LABELS")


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
    continuous: Names = option((), "Bin these columns, however few the values.", "NAMES")
    bins: int = option(4, "Bins for a column of measurements.", "N")
    binning: str | None = option(
        None,
        "Equal counts, equal widths, or by a class.",
        choices=("quantile", "uniform", "caim"),
        shown="quantile, or caim with a target",
    )
    target: str | None = option(None, "Bin by CAIM, with this column as the class.", "COLUMN")


class ReadOptions(FileOptions, RowOptions, ColumnOptions):
    def as_json(self) -> dict[str, Any]:
        """Keywords that read the same table again."""
        return self.model_dump(mode="json", include=set(ReadOptions.model_fields))

    @model_validator(mode="before")
    @classmethod
    def _choose_binning(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        if given.get("binning") == "caim" and "target" not in given:
            raise InputError("CAIM bins by a class. Name the class column with --target.")
        return {"binning": "caim" if "target" in given else "quantile", **given}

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
    def _as_labels(cls, value: Any, field: ValidationInfo) -> tuple[str, ...]:
        listed = isinstance(value, Iterable) and not isinstance(value, str)
        items = tuple(map(as_label, value if listed else [value]))
        if field.field_name == "na":
            return tuple(part for item in items for part in _split(item))
        return items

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


def named(items: Iterable[str], known: Sequence[str]) -> list[str]:
    """The columns that an option lists. Commas separate names, unless a name holds them."""
    lookup = set(known)
    names = [name for item in items for name in ([item] if item in lookup else _split(item))]
    for name in names:
        if name not in lookup:
            raise unknown("column", name, filter(None, known))
    return names


def _split(item: str) -> list[str]:
    return [label for part in item.split(",") if (label := as_label(part))]
