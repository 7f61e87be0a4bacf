"""The options that say where a file's names and cells are."""

import codecs
from typing import Any, Self

from pydantic import ValidationInfo, field_validator, model_validator

from distbn.declaration import Options, option
from distbn.errors import InputError
from distbn.limits import MAX_DATA_CELLS

SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class LayoutOptions(Options):
    no_header: bool = option(False, "The first row is data. Columns are named V1, V2...")
    header_row: int | None = option(
        None,
        "The row that holds the names, from 1.",
        "N",
        shown="detected",
        ge=1,
        le=MAX_DATA_CELLS,
    )
    skip_rows: int | None = option(
        None, "Rows to skip below the header.", "N", shown="detected", ge=0, le=MAX_DATA_CELLS
    )
    transpose: bool = option(False, "Each row of the file is a variable, named by its first cell.")
    encoding: str = option("utf-8", "The text's encoding.", "NAME")
    separator: str | None = option(
        None, "Between cells; also `tab` or `space`.", "CHARACTER", shown="detected"
    )
    decimal: str | None = option(None, "The decimal mark.", choices=(".", ","), shown="detected")
    sheet: str | None = option(None, "The sheet of a workbook.", "NAME", shown="the first")

    @model_validator(mode="after")
    def _header_or_none(self) -> Self:
        if self.no_header and self.header_row is not None:
            raise InputError(
                "--header-row and --no-header contradict each other. To skip the first rows of a "
                "file without a header, pass --no-header with --skip-rows."
            )
        return self

    @field_validator("no_header", "transpose", mode="before")
    @classmethod
    def _true_or_false(cls, value: Any, field: ValidationInfo) -> bool:
        if value not in (True, False):
            raise InputError(f"{field.field_name} must be True or False, not {value!r}.")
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
