"""The section in which a reader chooses evidence, and the distributions that it computes with."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.data.summary import plural
from distbn.data.table import Variable
from distbn.model.graph_set import Family, RegressionFamily, SavedGraphs
from distbn.model.local import Regression
from distbn.model.local.stored import regression_record
from distbn.model.model import Model
from distbn.model.native import short_numbers
from distbn.report.assets import script
from distbn.report.page import Section, as_json, fill, paragraph
from distbn.report.states import reading_order

MOST_BYTES = 1_000_000
"""Of the network's tables and the graphs' together. The largest tables are left out first."""
DIGITS = 10

_INTRODUCTION = (
    "Enter what is known about a case, and see what the network expects of the other variables. "
    "What you enter is the evidence, and a distribution without evidence is the prior. The answers "
    "describe cases that are observed to have these values. To learn what changing a value would "
    "do, use `distbn effect`."
)
_CONSENSUS_ALONE = (
    "The sampled graphs are too large for this page, so it answers from the consensus network "
    "alone. `distbn query` averages over them."
)

Content = dict[str, Any]


class Source(NamedTuple):
    """What answers are averaged over, and the flag with which `distbn query` does the same."""

    title: str
    flag: str
    graphs: Sequence[Sequence[int]]
    """For each, the place of each variable's family."""
    weights: Sequence[float]


def ask_section(model: Model, saved: SavedGraphs | None) -> Section:
    """The first source is the one that `distbn query` takes by default."""
    place = {name: number for number, name in enumerate(model.dag.nodes)}
    families = _within_limit(model, place)
    posterior = bool(saved and saved.posterior)
    own = "the consensus network alone" if posterior else "the network in the picture"
    sources = [Source(own, "--no-average" * posterior, [range(len(place))], [1])]
    parts = [paragraph(_INTRODUCTION)]
    if saved and (others := _of_graphs(saved, place, MOST_BYTES - _size(families))):
        sources.insert(0 if posterior else 1, _averaged(saved, place, len(families)))
        families += others
    elif posterior:
        parts.append(paragraph(_CONSENSUS_ALONE))
    content = {
        "variables": [_variable(model.variables[name]) for name in place],
        "families": families,
        "sources": [each._asdict() | {"graphs": list(map(list, each.graphs))} for each in sources],
    }
    solver = script("inference/worker.js")
    parts.append(fill("ask.html", content=as_json(content), sources=sources, solver=solver))
    return Section("Ask the network", parts)


def _averaged(saved: SavedGraphs, place: dict[str, int], offset: int) -> Source:
    graphs, posterior = saved(), saved.posterior
    count = plural(len(graphs.graphs), "distinct graph")
    places = [
        [
            offset + each
            for each in sorted(graph, key=lambda each: place[graphs.families[each].child])
        ]
        for graph in graphs.graphs
    ]
    title = f"the average over the {'posterior' if posterior else 'members'} ({count})"
    return Source(title, "" if posterior else "--average", places, graphs.shares.tolist())


def _variable(variable: Variable) -> Content:
    content = {
        "name": variable.name,
        "label": variable.label,
        "states": variable.states,
        "order": reading_order(variable),
    }
    return content | ({"transform": vars(variable.transform)} if variable.transform else {})


def _within_limit(model: Model, place: dict[str, int]) -> list[Content]:
    """Each variable's family. One that has no room keeps only its parents."""
    families = {name: {"parents": [place[p] for p in model.dag.parents[name]]} for name in place}
    cells = {name: table.size for name, table in model.tables.items()}
    room = MOST_BYTES
    for name in sorted(place, key=lambda name: cells.get(name, 0)):
        if 2 * cells.get(name, 0) > room:
            break
        regression = model.regressions.get(name)
        parameters = _regression(regression) if regression else _table(model, name)
        if (size := _size(parameters)) <= room:
            families[name] |= parameters
            room -= size
    return list(families.values())


def _table(model: Model, name: str) -> Content:
    """A line's probabilities are in proportion to its `cells`, each with `added` added."""
    table = model.tables[name]
    if model.rows is None:
        return {"cells": _rounded(table), "added": 0}
    counts, rows = model.counts(name).round(), model.rows[name]
    if np.allclose(model.prior.estimate(counts), table, rtol=10**-DIGITS, atol=0):
        return _counted(counts, rows, model.prior.per_cell(table.size))  # shorter, and exact
    return {"cells": _rounded(table), "added": 0, "rows": short_numbers(rows.round(1))}


def _counted(counts: NDArray[np.float64], rows: NDArray[np.float64], added: float) -> Content:
    return {"cells": _rounded(counts), "added": added, "rows": short_numbers(rows.round(1))}


def _regression(regression: Regression) -> Content:
    return dict(regression_record(regression, with_uncertainty=False))


def _of_graphs(saved: SavedGraphs, place: dict[str, int], room: int) -> list[Content]:
    """All of their families, or none if those need more bytes than `room`."""
    if len(saved.content) > room:  # even when compressed
        return []
    graphs = saved()

    def content(family: Family | RegressionFamily) -> Content:
        parents = {"parents": [place[each] for each in family.parents]}
        if isinstance(family, RegressionFamily):
            return parents | _regression(family.regression)
        added = graphs.prior.per_cell(family.counts.size)
        return parents | _counted(family.counts, family.rows, added)

    room -= _size(graphs.graphs)
    families = []
    for family in graphs.families:
        families.append(content(family))
        if (room := room - _size(families[-1])) < 0:
            return []
    return families


def _rounded(numbers: NDArray[np.float64]) -> Sequence[float]:
    """To significant digits, since rare evidence makes a tiny probability matter."""
    flat = short_numbers(numbers)
    return flat if isinstance(flat[0], int) else [float(f"{each:.{DIGITS}g}") for each in flat]


def _size(content: object) -> int:
    return len(json.dumps(content, separators=(",", ":")))
