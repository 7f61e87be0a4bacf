"""A graph that the user gave: reading a table for it, and measuring it there."""

import logging
from collections.abc import Collection
from dataclasses import replace

from distbn.data.options import ColumnOptions, ReadOptions
from distbn.data.read import Reading, announce, read_like, read_quietly
from distbn.data.sources import Data
from distbn.data.table import Table, Variable
from distbn.data.variables.matching import IF_BINS
from distbn.declaration import flag
from distbn.em.measures import graph_score
from distbn.errors import listing
from distbn.graph.dag import Dag
from distbn.model.graph_sources import GivenGraph
from distbn.registry import ScoreSpec
from distbn.run.score_options import GraphScoreOptions

_log = logging.getLogger("distbn")


def read_for_graph(given: GivenGraph, data: Data, options: ReadOptions) -> tuple[Reading, Dag]:
    """The graph's columns, in a network's bins and labels. An arc list gets the others too."""
    given.refuse_latent()
    dag = given.dag()  # a cycle is refused before a large table is read
    if given.complete:
        options = options.model_copy(update={"columns": dag.nodes})
    known = list(given.variables.values())
    if options.missing != "state":
        known = list(map(_without_missing_state, known))
    if any(each.cuts is not None for each in known):
        _warn_of_unused(options, ["bins"])
    _warn_of_unused(options, _contradicted(options, known))
    reading = read_quietly(data, options, known, keep=dag.nodes)
    given.require_columns(reading.table.names, options.drop)
    announce(reading)
    warn_of_forgotten_roles(given, options)
    _warn_of_new_missing_states(given, reading.table, options)
    _warn_of_other_states(known, reading.table)
    if unnamed := sorted(set(reading.table.names) - set(dag.nodes)):
        _log.warning(
            f"These columns are in no arc, so they are variables without arcs: {listing(unnamed)}. "
            "--drop leaves them out."
        )
    return reading, Dag(reading.table.names, dag.arcs)


def score_on_table(
    given: GivenGraph, data: Data, options: GraphScoreOptions
) -> tuple[float, ScoreSpec]:
    """With the form of the score that suits the table, and its penalty."""
    (score := options.find_score()).check()
    table, dag = table_to_measure(given, data, options)
    return graph_score(table, dag, score), score.suited_to(table)


def table_to_measure(given: GivenGraph, data: Data, options: ReadOptions) -> tuple[Table, Dag]:
    """For scores and tests. A network gives its bins, but the states are the data's own."""
    if given.variables.keys() != given.edges.nodes or not given.complete:
        reading, dag = read_for_graph(given, data, options)
        return reading.table.in_natural_order(), dag
    known, unused = list(given.variables.values()), ColumnOptions.model_fields.keys() - {"binning"}
    repeated = {"numeric", "rank_normal"} if any(each.transform for each in known) else {"numeric"}
    _warn_of_unused(options, [*(unused - repeated), *_contradicted(options, known)])
    table = read_like(data, known, options)
    warn_of_forgotten_roles(given, options)
    _warn_of_new_missing_states(given, table, options)
    # Other labels change no score, unless there are more of them.
    sizes = {each.name: len(each.states) for each in table.variables}
    _warn_of_other_states([v for v in known if sizes.get(v.name, 0) > len(v.states)], table)
    return table, given.dag()


def warn_of_forgotten_roles(given: GivenGraph, options: ReadOptions) -> None:
    for role, column in given.roles.items():
        if role not in options.roles:
            _log.warning(
                f"The network was learned with {flag(role)} {column}, which is not given now, so "
                "every row counts as one plain observation."
            )


def _warn_of_new_missing_states(given: GivenGraph, table: Table, options: ReadOptions) -> None:
    lacking = {name for name, each in given.variables.items() if each.missing is None}
    gained = (each.name in lacking and each.missing is not None for each in table.variables)
    if options.missing == "state" and any(gained):
        _log.warning(
            "Blanks count as a state, which the network does not have. --missing em takes them "
            "as unknown values."
        )


def _without_missing_state(variable: Variable) -> Variable:
    states = [state for code, state in enumerate(variable.states) if code != variable.missing]
    return replace(variable, states=tuple(states), missing=None)


def _warn_of_other_states(known: Collection[Variable], table: Table) -> None:
    """Most formats of other tools cannot hold the labels of bins, which show their edges."""
    read = {
        each.name: (each, codes) for each, codes in zip(table.variables, table.codes, strict=True)
    }

    def is_shown(variable: Variable) -> bool:
        found, codes = read[variable.name]
        shown = {found.states[code] for code in set(codes.tolist()) if code < len(found.states)}
        return found.gaussian or found.cuts is not None or not shown.isdisjoint(variable.words)

    if names := [
        each.name for each in known if each.name in read and each.words and not is_shown(each)
    ]:
        _log.warning(f"No row has a state that the network has for {listing(names)}. {IF_BINS}")


def _contradicted(options: ReadOptions, known: Collection[Variable]) -> list[str]:
    """`numeric`, if the network has measurements, but none that it reads in that way."""
    ways = {"gaussian" if each.gaussian else "bin" for each in known if each.gaussian or each.bins}
    return ["numeric"] if ways and options.numeric not in ways else []


def _warn_of_unused(options: ReadOptions, names: Collection[str]) -> None:
    if unused := sorted(options.model_fields_set.intersection(names)):
        _log.warning(
            f"The network has its own columns and bins, so {listing(map(flag, unused))} is not "
            "used. Give its arcs.csv, or another list of its arcs, to read the table afresh."
        )
