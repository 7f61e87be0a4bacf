"""Reading the table and checking everything, before the first fold."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from distbn.analysis.validation.learners import Command, FixedGraph, Learner, collecting_warnings
from distbn.analysis.validation.logistic import numeric_columns
from distbn.analysis.validation.options import ValidateOptions
from distbn.analysis.validation.target import Target
from distbn.classify.folds import Folds, fold_cases
from distbn.classify.target import with_known_classes
from distbn.data.column import Counts
from distbn.data.read import Reading, announce, read_with_uncoded
from distbn.data.sources import Data
from distbn.data.summary import plural, printable
from distbn.data.table import Table
from distbn.data.uncoded import Uncoded
from distbn.errors import InputError, listing, unknown
from distbn.model.graph_sources import GivenGraph, read_graph
from distbn.run.given import warn_of_forgotten_roles

_log = logging.getLogger("distbn")


@dataclass(frozen=True)
class Study:
    """All that a fold's task needs besides its number."""

    reading: Reading
    """In the bins of all rows. No fold learns or is measured on its table."""
    uncoded: Uncoded
    folds: Folds
    learner: Learner
    target: Target | None
    missing_as_state: bool

    def predicted_cases(self, fold: int) -> Counts:
        """For each row, the cases that this fold holds out and whose target it predicts."""
        return self.folds.held_out(fold) * (self.target is not None and self.target.predictable)


def prepare(data: Data, options: ValidateOptions) -> Study:
    learner: Learner
    if options.learner is None:
        reading, uncoded, learner = _read_for_graph(data, options)
    else:
        reading, uncoded = read_with_uncoded(data, options)
    announce(reading)
    if options.folds > reading.table.cases:
        raise InputError(
            f"{plural(reading.table.cases, 'row')} cannot make {options.folds:,} folds. "
            "Lower --folds."
        )
    if options.learner == "pareto":  # which drops the rows without a class
        reading = with_known_classes(reading, options.target or "", options.folds)
        uncoded = uncoded.with_known_target()
    elif options.target is not None:
        reading = _with_checked_target(reading, options.target, options.folds)
    if options.learner is not None:
        with collecting_warnings() as warnings:
            learner = Command.checked(options.learner, options, reading)
        for warning in warnings:
            if warning not in reading.summary["notices"]:
                _log.warning("%s", warning)
    target = None
    if options.target is not None:
        numbers = numeric_columns(uncoded.plans)
        target = Target.of(reading.table, options.target, numbers.get(options.target))
        uncoded = _with_fixed_classes(uncoded, reading.table, target.name)
    folds = _deal(reading.table, options)
    return Study(reading, uncoded, folds, learner, target, options.missing_as_state)


def _read_for_graph(data: Data, options: ValidateOptions) -> tuple[Reading, Uncoded, FixedGraph]:
    """Only its arcs are taken. A network's own bins may have been cut on the held-out rows."""
    given = read_graph(options.graph)
    given.refuse_latent()
    if given.complete and options.target not in (None, *given.nodes):
        raise unknown("variable of the graph, in --target:", options.target, given.nodes)
    warn_of_forgotten_roles(given, options)
    _warn_of_other_reading(given, options)
    only = {"columns": tuple(given.nodes)} if given.complete else {}
    reading, uncoded = read_with_uncoded(data, options.model_copy(update=only), keep=given.nodes)
    given.require_columns(reading.table.names, options.drop)
    return reading, uncoded, FixedGraph.checked(given.dag(reading.table.names), options)


def _warn_of_other_reading(given: GivenGraph, options: ValidateOptions) -> None:
    variables, asked = given.variables.values(), options.model_fields_set
    lacking = {
        "--numeric gaussian": any(each.gaussian for each in variables) and "numeric" not in asked,
        "--rank-normal": any(each.transform for each in variables) and "rank_normal" not in asked,
        "--split": any(each.answer for each in variables) and "split" not in asked,
    }
    if any(lacking.values()) and options.codebook is None:
        _log.warning(
            f"The network was learned with {listing(filter(lacking.get, lacking))}, but only its "
            "arcs are taken. To read the table in the same way, give those options again."
        )


def _with_checked_target(reading: Reading, name: str, folds: int) -> Reading:
    """With the notices about the target. Rows without its value stay, as they do in `learn`."""
    table = reading.table
    target = Target.of(table, name)
    labelled = table.take(np.flatnonzero(target.codes < max(len(target.classes), 1)))
    notices = list(reading.summary["notices"])
    if target.classes:
        notices = with_known_classes(replace(reading, table=labelled), name, folds).summary[
            "notices"
        ]
    elif not target.predictable.any():
        raise InputError(
            f"An experiment set the --target {name!r} in every row, so none can be predicted. "
            "Name another, or leave out --interventions."
        )
    if blanks := table.cases - labelled.cases:
        notices.append(
            f"The target {printable(name)} is missing in {plural(blanks, 'row')}. They are "
            "learned from and count for the log-likelihood, but are not predicted."
        )
        _log.warning("%s", notices[-1])
    return replace(reading, summary={**reading.summary, "notices": notices})


def _with_fixed_classes(uncoded: Uncoded, table: Table, target: str) -> Uncoded:
    """A binned target is cut once, since its edges are part of the question that is asked."""
    if (cuts := table.variables[table.names.index(target)].cuts) is None:
        return uncoded
    plans = [
        replace(plan, choices=replace(plan.choices, cuts=cuts, computed=False))
        if plan.column.name == target
        else plan
        for plan in uncoded.plans
    ]
    return replace(uncoded, plans=plans)


def _deal(table: Table, options: ValidateOptions) -> Folds:
    """Stratified by the target. Neither the learner nor the order of the states matters."""
    classes = np.zeros(table.rows, np.uint8)
    if options.target is not None:
        classes = table.select([options.target]).in_natural_order().codes[0]
    folds = fold_cases(classes, table.row_counts, options.folds, options.seed)
    if len(np.unique(folds.folds)) < options.folds:
        raise InputError(f"Some of the {options.folds:,} folds would be empty. Lower --folds.")
    return folds
