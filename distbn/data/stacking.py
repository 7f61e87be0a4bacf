"""Several tables read as one, so that all of them have the same states and bins."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from distbn.data.checks import check_choice
from distbn.data.choices import Choices
from distbn.data.column import Column
from distbn.data.design import Design, stack_designs
from distbn.data.load import Observations, load_observations
from distbn.data.options import ReadOptions
from distbn.data.read import Reading, announce, read_planned
from distbn.data.sources import Data
from distbn.data.variables.plan import plan_columns
from distbn.errors import InputError, listing


def read_tables(tables: Sequence[Data], settings: ReadOptions) -> Reading:
    parts = [_load(table, index, settings) for index, table in enumerate(tables)]
    observed = _join(parts)
    reading, _ = read_planned(observed, plan_columns(observed, settings), settings)
    return announce(reading)


def _load(table: Data, index: int, settings: ReadOptions) -> Observations:
    try:
        return load_observations(table, settings)
    except InputError as error:
        raise InputError(f"In the table at index {index}: {error}") from None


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
        rows=sum(len(part.columns[0].codes) for part in parts),
        notices=list(dict.fromkeys(notice for part in parts for notice in part.source.notices)),
    )
    check_choice(replace(source, names=names), range(len(names)))
    design = stack_designs([part.design for part in parts])
    skipped: Counter[str] = Counter()
    for part in parts:
        skipped.update(part.skipped)
    lines = sum(part.lines or len(part.design.counts) for part in parts)
    return replace(
        parts[0],
        source=source,
        columns=[_stack([columns[name] for columns in by_name], design) for name in names],
        chosen={name: _with_all_codes(name, parts) for name in parts[0].chosen},
        design=design,
        skipped=skipped,
        lines=lines if any(part.lines for part in parts) else None,
    )


def _with_all_codes(name: str, parts: Sequence[Observations]) -> Choices:
    codes = (code for part in parts if name in part.chosen for code in part.chosen[name].na)
    return replace(parts[0].chosen[name], na=tuple(dict.fromkeys(codes)))


def _stack(columns: Sequence[Column], design: Design) -> Column:
    labels: list[str] = []
    codes = []
    for column in columns:
        codes.append(column.codes.astype(np.int64) + len(labels))
        labels += column.labels.tolist()
    nominal = any(column.nominal for column in columns)
    stacked = Column.of(columns[0].name, labels, np.concatenate(codes), nominal)
    order = tuple(dict.fromkeys(label for column in columns for label in column.declared.order))
    label = next((column.declared.label for column in columns if column.declared.label), "")
    declared = replace(columns[0].declared, order=order, label=label)
    return replace(stacked, decimal=columns[0].decimal, repeats=design.repeats, declared=declared)
