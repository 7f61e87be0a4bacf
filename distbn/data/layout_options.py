"""The options that say where a file's names and cells are."""

import codecs
from typing import Any

from pydantic import ValidationInfo, field_validator

from distbn.declaration import Options, option
from distbn.errors import InputError

SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class LayoutOptions(Options):
    no_header: bool = option(False, "The first row is data. Columns are named V1, V2...")
    encoding: str = option("utf-8", "The text's encoding.", "NAME")
    separator: str | None = option(
        None, "Between cells; also `tab` or `space`.", "CHARACTER", shown="detected"
    )
    decimal: str | None = option(None, "The decimal mark.", choices=(".", ","), shown="detected")
    sheet: str | None = option(None, "The sheet of a workbook.", "NAME", shown="the first")

    @field_validator("no_header", mode="before")
    @classmethod
    def _true_or_false(cls, value: Any) -> bool:
        if value not in (True, False):
            raise InputError(f"no_header must be True or False, not {value!r}.")
        return bool(value)

    @field_validator("encoding", "separator", "sheet", mode="before")
    @classmethod
    def _text(cls, value: Any, field: ValidationInfo) -> str:
        if field.field_name == "encoding":
            return _encoding(str(value))
        return _separator(str(value)) if field.field_name == "separator" else as_label(value)


def as_label(value: object) -> str:
    from distbn.data.labels import label_of  # it imports NumPy, which `--help` does without

    return label_of(value)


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
