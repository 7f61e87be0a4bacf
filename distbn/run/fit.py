"""`fit`: estimate the tables and regressions of a graph that the user gives, and perhaps edits."""

import logging
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from distbn.data.lookup import match_name
from distbn.data.sources import Data
from distbn.data.summary import plural
from distbn.em.measures import fit_and_measure, fit_network
from distbn.errors import InputError, listing
from distbn.graph.dag import Arc
from distbn.graph.edges import Edges
from distbn.graph.knowledge import Knowledge
from distbn.jit import load_kernels
from distbn.model.graph_sources import GraphSource, as_arc, read_graph
from distbn.model.model import Model
from distbn.model.network import Network, model_of
from distbn.model.prior import DEFAULT_PRIOR, MAXIMUM_LIKELIHOOD, Prior
from distbn.registry import ScoreSpec, plugin_digests
from distbn.run.folder import RunFolder
from distbn.run.given import read_for_graph
from distbn.run.job import make_record, note_blank_arcs, note_regressions
from distbn.run.options import FitOptions
from distbn.run.result import Result

_log = logging.getLogger("distbn")


def fit_graph(graph: GraphSource, data: Data, keywords: Mapping[str, Any]) -> Result:
    options = FitOptions.check(keywords)
    prior, score = chosen_prior(options), _score(options)
    if options.out is not None:
        RunFolder(options.out)  # refuses one that is taken, before any work
    given = read_graph(graph)
    edits = _edit(given.edges, options)
    reading, dag = read_for_graph(given, data, options)
    reading = reading.in_natural_order()  # as in `learn`, so that EM makes the same draws
    score = score.suited_to(reading.table)
    load_kernels()
    start = time.perf_counter()
    network, value, losses = fit_and_measure(reading.table, dag, score)
    if prior != DEFAULT_PRIOR:  # under which EM scores, so that a graph has one score on a table
        network = fit_network(reading.table, dag, prior)
    model = model_of(network)
    directed = {*given.fixed, *edits["add"], *(arc[::-1] for arc in edits["reverse"])}
    settings = {
        **{name: list(map(list, arcs)) for name, arcs in edits.items()},
        "prior": options.prior or ("pseudo-count" if prior.pseudo_count else "bdeu"),
        "pseudo_count": options.pseudo_count,
        "score": score.name,
        "ess": options.ess,
        "penalty": score.penalty,
        "mixed": options.mixed,
        "knowledge": _as_knowledge(directed.intersection(dag.arcs)).model_dump(mode="json"),
        "reading": reading.options,
        **({"plugins": plugins} if (plugins := plugin_digests(score)) else {}),
    }
    record = make_record("fit", reading, settings, value, time.perf_counter() - start, 0, "fitted")
    note_blank_arcs(record, reading, dag)
    if prior == MAXIMUM_LIKELIHOOD:
        _warn_of_empty_lines(model)
    note_regressions(record, reading, model)
    result = Result(Network(replace(model, causal=given.causal)), record, [], losses)
    if options.out is not None:
        result.save(options.out)
    return result


def chosen_prior(options: Any) -> Prior:
    """By the options `prior`, `ess` and `pseudo_count`."""
    if options.pseudo_count is None:
        return MAXIMUM_LIKELIHOOD if options.prior == "mle" else Prior(ess=options.ess)
    if options.prior is not None:
        raise InputError(f"--pseudo-count is a prior itself. Leave out --prior {options.prior}.")
    return Prior(pseudo_count=options.pseudo_count)


def _score(options: FitOptions) -> ScoreSpec:
    score = options.find_score("bic")
    score.load()
    if not chosen_prior(options).ess:  # or `ess` has an effect, whatever the score
        score.check()
    return score


def _edit(edges: Edges, options: FitOptions) -> dict[str, list[Arc]]:
    """Returns the arcs of each kind of edit."""
    edits = {}
    for name, apply in {"remove": edges.remove, "reverse": edges.reverse, "add": edges.add}.items():
        pairs = _listed(getattr(options, name), edges)
        edits[name] = list(dict.fromkeys(as_arc(each, edges.nodes, f"--{name}") for each in pairs))
        for arc in edits[name]:
            apply(arc)
    return edits


def _listed(given: Any, edges: Edges) -> list[object]:
    """One arc needs no list around it."""

    def is_name(item: object) -> bool:
        if isinstance(item, str):
            return bool(match_name(item, edges.nodes)) or not ("," in item or "->" in item)
        return not isinstance(item, Iterable)

    if isinstance(given, str) or not isinstance(given, Iterable):
        return [given]
    items = list(given)
    is_one = isinstance(given, list | tuple) and len(items) == 2 and all(map(is_name, items))
    return [items] if is_one else items


def _as_knowledge(directed: Iterable[Arc]) -> Knowledge:
    return Knowledge(forbidden=tuple(sorted((child, parent) for parent, child in directed)))


def _warn_of_empty_lines(model: Model) -> None:
    empty = {name: int((rows == 0).sum()) for name, rows in (model.rows or {}).items()}
    if names := [f"{name} ({plural(count, 'line')})" for name, count in empty.items() if count]:
        _log.warning(
            f"No row shows some combinations of parents, in the tables of {listing(names)}. "
            "Maximum likelihood says nothing there, so those lines are uniform."
        )
