"""Deciding what to do with each column, from what was chosen for it and what it holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from distbn.data.bins.binning import bin_labels
from distbn.data.bins.censoring import Bounds, bounds_in, words_in
from distbn.data.choices import Choices, Kind
from distbn.data.column import Column, quoted
from distbn.data.load import Observations
from distbn.data.numbers import respelled
from distbn.data.options import ReadOptions
from distbn.data.variables.kinds import MOST_WORDS, Useless, is_measurement, why_useless
from distbn.data.variables.matching import in_states
from distbn.data.variables.splitting import split_columns
from distbn.data.variables.states import declared_order
from distbn.errors import InputError, unknown


@dataclass(frozen=True)
class Plan:
    column: Column
    choices: Choices
    """As they were made. Their `kind` is None unless the user or a network gave it."""
    kind: Kind
    """Categorical, binned, Gaussian or set aside."""
    useless: Useless | None = None
    bins: int = 0
    binning: str | None = None
    """With `bins`, how edges are computed if there is need."""
    missing: str = "state"
    """What --missing and --keep-missing come to for this column."""
    order: tuple[str, ...] = ()
    """Of the labels, if one was declared."""

    @cached_property
    def bounds(self) -> Bounds:
        """Of a binned column. A network or a codebook may keep one as a state of its own."""
        known = self.choices.known
        return bounds_in(self.column, known.states if known else self.choices.states)

    @cached_property
    def labels(self) -> list[str]:
        """The column's labels as states. If the user asked for it, `1.1` and `1.10` stay apart."""
        written, choices = self.column.labels.tolist(), self.choices
        if self.kind is not Kind.CATEGORICAL:
            return written
        labels = respelled(written, self.column.decimal)
        listed_as_one = choices.states and set(choices.states) <= set(labels)
        apart = choices.kind and len(set(labels)) < len(labels) and not listed_as_one
        return written if apart or choices.known else labels

    @property
    def words(self) -> list[str]:
        """The labels that become states, besides bins."""
        wanted = self.column.present.copy()
        if self.kind is Kind.BINNED:
            wanted &= np.isnan(self.column.numbers)
            wanted[list(self.bounds)] = False
        return list(compress(self.labels, wanted))

    @property
    def fixed_cuts(self) -> bool:
        """Whether its edges stay, whichever rows are used for training."""
        cuts, computed = self.choices.cuts, self.choices.computed
        named = cuts is not None and not self.choices.rename.keys().isdisjoint(bin_labels(cuts))
        return cuts is not None and (named or not computed)


def plan_columns(observed: Observations, settings: ReadOptions) -> list[Plan]:
    names, only_named = observed.source.all_names, bool(settings.columns)
    pairs = split_columns(observed.columns, observed.chosen, names, only_named)
    if settings.target is not None:
        _check_target(settings.target, [column for column, _ in pairs], observed.left_out)
    return [_plan(*pair, pair[0].name == observed.row_names, settings) for pair in pairs]


def _plan(column: Column, choices: Choices, is_row_names: bool, settings: ReadOptions) -> Plan:
    if choices.known:
        column, choices = in_states(column, choices)
    if useless := _why_aside(column, choices, is_row_names):
        return Plan(column, choices, Kind.SET_ASIDE, useless)
    kind = choices.kind
    if kind is None:
        measured = settings.measurement_kind(column.name, choices.rank_normal)
        kind = measured if is_measurement(column) else Kind.CATEGORICAL
    elif kind is Kind.BINNED and not choices.known:
        _require_numbers(column)
    plan = Plan(column, choices, kind, missing=_missing(column, choices, kind, settings))
    if kind is Kind.BINNED:
        binning = choices.binning or settings.binning
        is_class = binning == "caim" and settings.target in (None, column.name)
        bins = len(choices.cuts) + 1 if choices.cuts else choices.bins or settings.bins
        plan = replace(plan, bins=bins, binning="quantile" if is_class else binning)
    if kind is Kind.GAUSSIAN or not (choices.states or column.declared.order):
        return plan
    return replace(plan, order=declared_order(column, choices, plan.words))


def _why_aside(column: Column, choices: Choices, is_row_names: bool) -> Useless | None:
    if not column.present.any() or choices.kind is Kind.SPLIT:
        return Useless.EMPTY
    if choices.kind is Kind.SET_ASIDE:
        return Useless.CHOSEN
    if choices.kind or choices.wanted:
        return None
    if is_row_names and len(column.labels) == len(column.codes):
        return Useless.IDENTIFIER
    return why_useless(column)


def _missing(column: Column, choices: Choices, kind: Kind, settings: ReadOptions) -> str:
    if kind is Kind.GAUSSIAN:
        if choices.keep_missing:
            raise InputError(
                f"Column {column.name!r} stays a number, so missing cannot be a state of it. "
                "Bin it, or leave it out of --keep-missing."
            )
        return "drop" if settings.missing == "drop" else "em"
    has_state = choices.known is not None and choices.known.missing is not None
    keep = choices.keep_missing or (has_state and settings.missing == "em")
    return "state" if keep else settings.missing


def _check_target(name: str, columns: Sequence[Column], left_out: Sequence[str]) -> None:
    if name in left_out:
        raise InputError(f"The --target {name!r} is left out by --columns or --drop. Keep it.")
    by_name = {column.name: column for column in columns}
    if name not in by_name:
        raise unknown("column", name, by_name)
    if by_name[name].present.sum() < 2:
        raise InputError(f"The --target {name!r} needs at least two different values.")


def _require_numbers(column: Column) -> None:
    words = words_in(column)
    if np.isnan(column.numbers).all() or len(words) > MOST_WORDS:
        raise InputError(
            f"Column {column.name!r} cannot be --continuous or binned: it holds "
            f"{quoted(words or column.labels.tolist())}. If those stand for missing values, list "
            "them with --na."
        )
