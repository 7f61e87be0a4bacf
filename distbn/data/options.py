"""The options of reading, checked once."""

import codecs
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from numbers import Integral
from typing import Any, Literal, TypedDict

from distbn.data.labels import label_of
from distbn.errors import InputError, unknown
from distbn.limits import MAX_BINS

Names = str | Sequence[str]
"""A list of names, or one text with commas between them."""

SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_CHOICES = {
    "decimal": (".", ","),
    "missing": ("state", "drop"),
    "binning": ("quantile", "uniform", "caim"),
}
_LISTS = ("na", "columns", "drop", "categorical", "continuous")


class ReadOptions(TypedDict, total=False):
    """The keywords of reading, named as the flags are. None stands for the default."""

    no_header: bool | None
    encoding: str | None
    separator: str | None
    decimal: Literal[".", ","] | None
    sheet: str | None
    na: Names | None
    missing: Literal["state", "drop"] | None
    columns: Names | None
    drop: Names | None
    categorical: Names | None
    continuous: Names | None
    bins: int | None
    binning: Literal["quantile", "uniform", "caim"] | None
    target: str | None


@dataclass(frozen=True)
class Settings:
    """`ReadOptions` with the defaults filled in."""

    no_header: bool = False
    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    na: tuple[str, ...] = ("?", "NA")
    missing: str = "state"
    columns: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    continuous: tuple[str, ...] = ()
    bins: int = 4
    binning: str = "quantile"
    target: str | None = None

    def as_json(self) -> dict[str, Any]:
        """Keywords that read the same table again."""
        return {key: list(value) if key in _LISTS else value for key, value in asdict(self).items()}


def settle(options: Mapping[str, object]) -> Settings:
    """Check a user's keywords."""
    known = [field.name for field in fields(Settings)]
    for key in options:
        if key not in known:
            raise unknown("option", key, known)
    given = {key: _checked(key, value) for key, value in options.items() if value is not None}
    if "target" in given:
        given.setdefault("binning", "caim")
    settings = Settings(**given)
    if settings.binning == "caim" and settings.target is None:
        raise InputError("CAIM bins by a class. Name the class column with --target.")
    return settings


def named(items: Iterable[str], known: Sequence[str]) -> list[str]:
    """The columns that an option lists. Commas separate names, unless a name holds them."""
    lookup = set(known)
    names = [name for item in items for name in ([item] if item in lookup else _split(item))]
    for name in names:
        if name not in lookup:
            raise unknown("column", name, filter(None, known))
    return names


def _split(item: str) -> list[str]:
    return [label for part in item.split(",") if (label := label_of(part))]


def _checked(key: str, value: Any) -> Any:
    if key in _LISTS:
        listed = isinstance(value, Iterable) and not isinstance(value, str)
        items = tuple(map(label_of, value if listed else [value]))
        return tuple(part for item in items for part in _split(item)) if key == "na" else items
    if key in _CHOICES:
        if value not in _CHOICES[key]:
            raise unknown(f"--{key} value", value, _CHOICES[key])
        return value
    if key == "no_header":
        if value not in (True, False):
            raise InputError(f"no_header must be True or False, not {value!r}.")
        return bool(value)
    if key == "bins":
        if not isinstance(value, Integral) or not 2 <= int(value) <= MAX_BINS:
            raise InputError(f"--bins must be a whole number from 2 to {MAX_BINS}, not {value!r}.")
        return int(value)
    if key == "encoding":
        return _encoding(str(value))
    return _separator(str(value)) if key == "separator" else label_of(value)


def _encoding(name: str) -> str:
    try:
        "".encode(name)  # unlike a look-up, this also refuses codecs that are not for text
    except LookupError:
        raise InputError(
            f"Unknown encoding {name!r}. Common ones are utf-8, cp1252, latin-1 and utf-16."
        ) from None
    return codecs.lookup(name).name.removesuffix("-sig")


def _separator(name: str) -> str:
    separator = SEPARATORS.get(name, name)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(f"--separator must be one character, `tab` or `space`, not {name!r}.")
    return separator
