"""Several tables read as one, so that all of them have the same states and bins."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from distbn.data.column import Column
from distbn.data.load import Observations, check_choice, load_observations
from distbn.data.options import ReadOptions
from distbn.data.read import Reading, announce, read_observed
from distbn.data.rows import incomplete_rows
from distbn.data.sources import Data
from distbn.errors import InputError, listing


def read_tables(tables: Sequence[Data], settings: ReadOptions) -> Reading:
    parts = [load_observations(table, settings) for table in tables]
    joined = _join(parts)
    reading = announce(read_observed(joined, settings))
    owners = np.repeat(np.arange(len(parts)), [len(part.columns[0].codes) for part in parts])
    if settings.missing == "drop":
        names = set(reading.table.names)
        owners = owners[~incomplete_rows([each for each in joined.columns if each.name in names])]
    sizes = np.bincount(owners, minlength=len(parts)).tolist()
    if 0 in sizes:
        raise InputError(
            f"--missing drop leaves no row of the table at index {sizes.index(0)}. "
            "Use --missing state, or leave that table out."
        )
    return replace(reading, parts=sizes)


def _join(parts: Sequence[Observations]) -> Observations:
    by_name = [{column.name: column for column in part.columns} for part in parts]
    for index, columns in enumerate(by_name):
        if odd := sorted(columns.keys() ^ by_name[0].keys()):
            raise InputError(
                f"The tables must have the same columns, but those at index 0 and {index} "
                f"differ in {listing(map(repr, odd))}."
            )
        if parts[index].columns[0].decimal != parts[0].columns[0].decimal:
            raise InputError(
                f"The tables at index 0 and {index} seem to have different decimal marks. "
                "Name the one that they share with `decimal`."
            )
    names = list(by_name[0])
    source = replace(
        parts[0].source,
        title=f"the list of {len(parts):,} tables",
        names=names,
        rows=sum(len(part.columns[0].codes) for part in parts),
        notices=list(dict.fromkeys(notice for part in parts for notice in part.source.notices)),
    )
    check_choice(source, range(len(names)))
    return replace(
        parts[0],
        source=source,
        columns=[_stack([columns[name] for columns in by_name]) for name in names],
        empty_rows=sum(part.empty_rows for part in parts),
        stray_rows=sum(part.stray_rows for part in parts),
    )


def _stack(columns: Sequence[Column]) -> Column:
    labels: list[str] = []
    codes = []
    for column in columns:
        codes.append(column.codes.astype(np.int64) + len(labels))
        labels += column.labels.tolist()
    nominal = any(column.nominal for column in columns)
    stacked = Column.of(columns[0].name, labels, np.concatenate(codes), nominal)
    return replace(stacked, decimal=columns[0].decimal)
