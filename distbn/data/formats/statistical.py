"""Stata, SPSS and SAS files, through pyreadstat."""

import math
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from distbn.data.column import Column, Declared, Source, column_of, distinct_labels
from distbn.data.formats.dates import date_speller
from distbn.data.formats.file import DataFile
from distbn.data.formats.xport import check_transport_file
from distbn.data.labels import label_of
from distbn.data.variables.value_labels import with_value_labels
from distbn.errors import InputError


class _Format(NamedTuple):
    program: str
    function: str
    """Of pyreadstat."""


STATISTICAL_FORMATS = {
    ".dta": _Format("Stata", "read_dta"),
    ".sav": _Format("SPSS", "read_sav"),
    ".zsav": _Format("SPSS", "read_sav"),
    ".por": _Format("SPSS", "read_por"),
    ".sas7bdat": _Format("SAS", "read_sas7bdat"),
    ".xpt": _Format("SAS", "read_xport"),
}

_BATCH_CELLS = 20_000_000
"""Read in one pass over the file. The library makes a Python object of each."""
_RENAMED = re.compile(r"_duplicated\d+$")
"""What the library adds to a name that it has seen before."""
_DAMAGE = (ValueError, OverflowError, IndexError)
"""What the library raises when it trips over nonsense in a file."""
_ICONV_NAMES = {"mac-roman": "macintosh"}


def open_statistical(file: DataFile, suffix: str, encoding: str) -> Source:
    kind, stream = STATISTICAL_FORMATS[suffix], file.open_seekable()
    reader = _Reader(file.title, stream, kind, encoding)
    with_missing_codes = {"user_missing": True} if kind.function == "read_sav" else {}
    _, metadata = reader.read(metadataonly=True, **with_missing_codes)
    if suffix == ".xpt":
        check_transport_file(stream, file.title, sum(metadata.variable_storage_width.values()))
    table = _Table(reader, metadata, _most_rows(metadata, stream.size(), suffix))
    if suffix == ".sas7bdat" and (catalogue := _catalogue_beside(file)):
        table.use_catalogue(catalogue)

    def locate(row: int) -> str:
        return f"row {row + 1:,} of {file.title}"

    names = list(map(_name_of, metadata.column_names))
    return Source(file.title, names, table.rows, table.load, locate, notices=table.notices)


@dataclass(frozen=True)
class _Reader:
    title: str
    stream: pa.NativeFile
    kind: _Format
    encoding: str

    def read(self, **options: Any) -> tuple[dict[str, list[Any]], Any]:
        """Values and metadata. Whatever the file declares missing comes as None."""
        import pyreadstat

        # The default stands for the encoding that the file states. A .por file has its own table.
        if self.encoding != "utf-8" and self.kind.function != "read_por":
            options["encoding"] = _ICONV_NAMES.get(self.encoding, self.encoding.replace("_", "-"))
        function = getattr(pyreadstat, self.kind.function)
        self.stream.seek(0)
        try:
            with warnings.catch_warnings(action="ignore"):
                return function(self.stream, output_format="dict", **options)
        except UnicodeError:
            raise self._other_encoding() from None
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, *_DAMAGE) as error:
            if "encoding" in str(error) or "character set" in str(error):
                raise self._other_encoding() from None
            raise self.damaged(str(error)) from None

    def damaged(self, reason: str) -> InputError:
        return InputError(
            f"Cannot read {self.title} as a file of {self.kind.program}: {reason.rstrip('.')}. It "
            "may be cut off, damaged or of another format. Copy or save it again."
        )

    def _other_encoding(self) -> InputError:
        return InputError(
            f"Cannot decode the text in {self.title}. Name its encoding: in western Europe and "
            f"the Americas, {self.kind.program} on Windows wrote --encoding cp1252."
        )


@dataclass(frozen=True)
class _Table:
    reader: _Reader
    metadata: Any
    rows: int
    notices: list[str] = field(default_factory=list)

    def load(self, positions: Sequence[int]) -> list[Column]:
        keys = [self.metadata.column_names[position] for position in positions]
        step = max(1, _BATCH_CELLS // max(1, self.rows))
        batches = (keys[start : start + step] for start in range(0, len(keys), step))
        return [column for batch in batches for column in self._load_batch(batch)]

    def use_catalogue(self, path: Path) -> None:
        """SAS keeps value labels apart from the data, as formats in a catalogue."""
        formats = self.metadata.variable_to_label
        if not formats:
            return
        file, kind = DataFile(path), _Format("SAS", "read_sas7bcat")
        _, catalogue = _Reader(file.title, file.open_seekable(), kind, self.reader.encoding).read()
        known = {name.upper(): labels for name, labels in catalogue.value_labels.items()}
        found = {key: known[name.upper()] for key, name in formats.items() if name.upper() in known}
        self.metadata.variable_value_labels.update(found)
        if found:
            self.notices.append(f"Took value labels from {file.title}.")

    def _load_batch(self, keys: list[str]) -> list[Column]:
        values, _ = self.reader.read(usecols=keys, disable_datetime_conversion=True)
        if set(values) != set(keys):
            raise self.reader.damaged("its columns have no valid names")
        return [self._column(key, values[key]) for key in keys]

    def _column(self, key: str, values: list[Any]) -> Column:
        metadata, name = self.metadata, _name_of(key)
        storage, shown_as = metadata.readstat_variable_types[key], metadata.original_variable_types
        declared = Declared(label_of(metadata.column_names_to_labels[key]))
        if storage != "string" and (spell := date_speller(self.reader.kind.program, shown_as[key])):
            return column_of(name, values, spell).declare(declared)
        spell = _single_precision if storage == "float" else label_of
        labels: Mapping[Any, str] = metadata.variable_value_labels.get(key, {})
        # Among numbers, a code that is text is a special missing value, such as Stata's `.a`.
        by_code = {
            label_of(code): label_of(label)
            for code, label in labels.items()
            if storage == "string" or not isinstance(code, str)
        }
        missing = _missing_codes(metadata.missing_ranges.get(key, ()), labels)
        nominal = metadata.variable_measure.get(key) == "nominal"
        declared = replace(declared, missing=missing, holds_codes=nominal)
        column = column_of(name, values, spell).declare(declared)
        return with_value_labels(column, by_code, self.notices)


def _missing_codes(ranges: Sequence[Mapping[str, Any]], labels: Iterable[Any]) -> tuple[str, ...]:
    """Of a range, its ends and the codes that have a label."""
    return distinct_labels(
        code
        for each in ranges
        for code in (each["lo"], *labels, each["hi"])
        if each["lo"] <= code <= each["hi"] and code not in (-math.inf, math.inf)
    )


def _name_of(key: str | None) -> str:
    return _RENAMED.sub("", label_of(key))


def _single_precision(value: float | None) -> str:
    return label_of(None if value is None else np.float32(value))


def _most_rows(metadata: Any, size: int, suffix: str) -> int:
    """Some files do not state their rows, but cannot have more than fit in their size."""
    if metadata.number_rows is not None:
        return int(metadata.number_rows)
    widths = metadata.variable_storage_width.values()
    return size // max(1, sum(widths) if suffix == ".xpt" else len(widths))


def _catalogue_beside(file: DataFile) -> Path | None:
    stem = Path(file.path.name.removesuffix(".gz")).stem
    paths = (file.path.with_name(f"{name}.sas7bcat") for name in (stem, "formats"))
    return next((path for path in paths if path.is_file()), None)
