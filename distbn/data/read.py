"""From a file or a frame to the coded table."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from distbn.data.checks import too_few_columns
from distbn.data.choices import Chosen, Kind
from distbn.data.column import Source
from distbn.data.evidence import check_roles
from distbn.data.load import Observations, load_observations
from distbn.data.options import ReadOptions, named
from distbn.data.sources import Data
from distbn.data.summarize import summarize
from distbn.data.summary import Summary, describe
from distbn.data.table import Table, Variable
from distbn.data.uncoded import Uncoded
from distbn.data.variables.choosing import choose_for_learning, choose_for_network
from distbn.data.variables.matching import warn_of_doubtful_marks
from distbn.data.variables.plan import Plan, plan_columns
from distbn.errors import InputError, listing, unknown

_log = logging.getLogger("distbn")


@dataclass(frozen=True)
class Reading:
    table: Table
    summary: Summary
    options: dict[str, Any]
    """Every reading option, defaults included."""
    parts: Sequence[int] = ()
    """The stored rows of each table, if several were stacked."""
    reinterpreted: Collection[str] = ()
    """Columns with censored values or Stata's markers, which release 0.1 made states of."""

    def in_natural_order(self) -> "Reading":
        return replace(self, table=self.table.in_natural_order())


def read_table(data: Data, /, **options: Any) -> Reading:
    """Read a path, DataFrame or Arrow table, and log what was done to it."""
    return announce(read_quietly(data, ReadOptions.check(options)))


def announce(reading: Reading) -> Reading:
    for line in describe(reading.summary):
        _log.info("%s", line)
    for notice in reading.summary["notices"]:
        _log.warning("%s", notice)
    return reading


def read_like(data: Data, variables: Sequence[Variable], options: ReadOptions) -> Table:
    """Read the columns of a network's variables, in its bins but with the data's own states."""
    check_roles(variables, options)
    settings = options.model_copy(update={"columns": (), "target": None})

    def choose(source: Source, settings: ReadOptions) -> Chosen:
        names = source.all_names
        named(settings.keep_missing, names)
        for variable in variables:
            if variable.name not in names and not (variable.answer and variable.answer[0] in names):
                raise unknown("column", variable.name, names)
        return choose_for_network(source, settings, variables)

    observed = load_observations(data, settings, choose, in_context=True)
    for notice in observed.source.notices:
        _log.warning("%s", notice)
    if not (plans := [plan for plan in plan_columns(observed, settings) if not plan.useless]):
        raise InputError("The data has no values for any variable of the network.")
    for plan in plans:
        if settings.decimal is None and plan.choices.known:
            warn_of_doubtful_marks(plan.column, plan.choices.known)
    return Uncoded(plans, observed.design, settings).without_dropped_rows().code()


def read_with_uncoded(
    data: Data, settings: ReadOptions, known: Sequence[Variable] = (), keep: Collection[str] = ()
) -> tuple[Reading, Uncoded]:
    """What `read_quietly` gives, and the same rows and columns before they are coded."""
    choose = partial(choose_for_learning, known=known, keep=keep)
    observed = load_observations(data, settings, choose)
    return read_planned(observed, plan_columns(observed, settings), settings)


def read_quietly(
    data: Data, settings: ReadOptions, known: Sequence[Variable] = (), keep: Collection[str] = ()
) -> Reading:
    """Unless the user chose otherwise, a column takes the bins and states of a `known` variable.

    Columns in `keep` are never set aside.
    """
    return read_with_uncoded(data, settings, known, keep)[0]


def read_planned(
    observed: Observations, plans: Sequence[Plan], settings: ReadOptions
) -> tuple[Reading, Uncoded]:
    _require_two(observed.source, plans)
    kept = [plan for plan in plans if not plan.useless]
    usable = Uncoded(kept, observed.design, settings).without_dropped_rows()
    table = usable.code()
    summary = summarize(observed, plans, usable, table)
    special = [p for p in kept if p.choices.markers or (p.kind is Kind.BINNED and p.bounds)]
    names = [plan.column.name for plan in special]
    return Reading(table, summary, settings.as_json(), usable.design.parts, names), usable


def _require_two(source: Source, plans: Sequence[Plan]) -> None:
    aside = [f"{plan.column.name!r} ({plan.useless})" for plan in plans if plan.useless]
    if len(plans) - len(aside) >= 2:
        return
    if not aside:
        raise too_few_columns(source, [plan.column.name for plan in plans])
    raise InputError(
        f"A network needs at least two columns, but in {source.title} too many were set aside: "
        f"{listing(aside)}. --categorical keeps a column that has values."
    )
