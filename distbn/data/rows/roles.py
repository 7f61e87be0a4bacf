"""The columns that are no variables, since they hold counts, weights or interventions."""

from collections.abc import Mapping
from dataclasses import replace
from math import prod

import numpy as np

from distbn.data.column import Column, Mask, Source
from distbn.data.design import Design, check_cases
from distbn.data.options import ReadOptions
from distbn.data.rows.interventions import intervened_rows
from distbn.data.rows.weights import WeightColumn
from distbn.declaration import flag
from distbn.errors import InputError, unknown
from distbn.limits import MAX_CASES


def role_positions(source: Source, settings: ReadOptions) -> list[int]:
    names = source.all_names
    for option, name in settings.roles.items():
        if name not in names:
            raise InputError(f"{flag(option)}: {unknown('column', name, names)}")
    return [position for position, name in enumerate(names) if name in settings.roles.values()]


class Roles:
    """These columns, and the weights of an ARFF file, for every row of a source."""

    def __init__(self, source: Source, loaded: Mapping[int, Column], settings: ReadOptions) -> None:
        """`loaded` holds at least the columns at `role_positions`."""
        columns = {
            option: replace(loaded[source.all_names.index(name)], name=name)
            for option, name in settings.roles.items()
        }
        self._source, self._na = source, settings.na
        self._interventions = columns.pop("interventions", None)
        if (instance_weights := source.load_weights()) is not None:
            columns["instance_weights"] = instance_weights
        self._weights = [WeightColumn(column, option) for option, column in columns.items()]
        rows = len(next(iter(loaded.values())).codes)
        counts = prod((each.by_row for each in self._weights if each.are_counts), start=1.0)
        weights = [each.by_row for each in self._weights if not each.are_counts]
        self.unchecked = Design(
            np.full(rows, np.minimum(counts, MAX_CASES + 1), np.int64),
            np.prod(weights, axis=0) if weights else None,
            is_survey=settings.survey_weights is not None,
            places=np.arange(rows),
        )
        """Enough to tell which rows are data. A faulty cell counts as 1."""

    @property
    def has_counts(self) -> bool:
        return any(each.are_counts for each in self._weights)

    def design(self, rows: Mask) -> Design:
        """That of these rows, whose cells must all be valid."""
        for each in self._weights:
            each.check(rows, self._source)
        check_cases(self.unchecked.cases(rows))
        if self._interventions is None:
            return self.unchecked.take(rows)
        barred = [each.column.name for each in self._weights]
        intervened = intervened_rows(self._interventions, rows, self._source, self._na, barred)
        return replace(self.unchecked, intervened=intervened).take(rows)

    def notices(self) -> list[str]:
        if self.unchecked.weights is None or self.unchecked.is_survey:
            return []
        return [
            "The instance weights are not all whole numbers, so they are not counts. They are "
            "used as they are, and their sum is the sample size."
        ]
