"""Metrics that a spec names as FILE.py:NAME.

They are computed from the stored graphs once the cells have run, and each value is a line of the
journal. So a new or edited metric repeats no search, and a faulty one loses none.
"""

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from distbn.campaign.grid import Cell, Grid, OwnMetric
from distbn.campaign.journal import Journal
from distbn.campaign.learner import as_frame
from distbn.campaign.records import SCHEMA
from distbn.campaign.sources import Source, Split
from distbn.campaign.spec import MetricSpec
from distbn.em.measures import fit_network
from distbn.errors import InputError, unknown
from distbn.graph.dag import Dag
from distbn.plugins import Plugin

# A metric's name is that of a column of the results, and of a table of the report.
_TAKEN = {*SCHEMA.names, "overview", "failures", "friedman", "verdict"}
_ARGUMENTS: dict[str, Callable[[Dag, Split], Any]] = {
    "arcs": lambda dag, split: list(dag.arcs),
    "network": lambda dag, split: fit_network(split.train, dag),
    "truth": lambda dag, split: split.truth and list(split.truth.arcs),
    "table": lambda dag, split: as_frame(split.train),
    "test": lambda dag, split: split.test and as_frame(split.test),
    "target": lambda dag, split: split.target,
}


class Task(NamedTuple):
    key: str
    cell: Cell
    metric: int
    arcs: list[list[str]]


def open_metric(
    entry: MetricSpec, folder: Path, earlier: Sequence[OwnMetric]
) -> tuple[OwnMetric, Plugin]:
    plugin = Plugin.named(entry.function, folder)
    _parameters(plugin)
    name = entry.name or plugin.attribute
    if not (name.isascii() and name.isidentifier()):
        raise InputError(f"Give it a `name` of ASCII letters, digits and _, not {name!r}.")
    if name.lower() in _TAKEN | {each.name.lower() for each in earlier}:
        raise InputError(f"The name {name!r} is taken. Give it another `name`.")
    return OwnMetric(name=name, key=plugin.digest, better=entry.better), plugin


def missing_values(grid: Grid, journal: Journal, retry_failed: bool) -> Iterator[Task]:
    """Algorithms that found the same graph on the same rows share one task."""
    seen = set()
    for cell in grid.cells():
        record = grid.record(cell, journal)
        if not record or record["status"] != "ok":
            continue
        for place, metric in enumerate(grid.metrics):
            stored = journal.get(key := grid.metric_key(cell, record["arcs"], metric))
            if key not in seen and (not stored or (retry_failed and "reason" in stored)):
                seen.add(key)
                yield Task(key, cell, place, record["arcs"])


class MetricRunner:
    """Computes tasks, in the process that a worker keeps for them."""

    def __init__(self, sources: Sequence[Source], plugins: Sequence[Plugin]) -> None:
        self._sources, self._plugins = sources, plugins
        self._rows: tuple[int, ...] | None = None

    def prepare(self, task: Task) -> None:
        self._plugins[task.metric].load()
        dataset, seed, fold, _ = task.cell
        if self._rows != (rows := (dataset, seed, fold)):
            self._split, self._rows = self._sources[dataset].split(seed, fold), rows

    def run(self, task: Task) -> float | None:
        """None if the table lacks something that the metric cannot do without."""
        plugin, split = self._plugins[task.metric], self._split
        dag = Dag(split.train.names, [(parent, child) for parent, child in task.arcs])
        needed = _parameters(plugin)
        given = {name: _ARGUMENTS[name](dag, split) for name in needed}
        if any(given[name] is None and needed[name] for name in needed):
            return None
        value = plugin.load()(**{name: each for name, each in given.items() if each is not None})
        if value is not None and not (isinstance(value, Real) and not math.isinf(value)):
            raise InputError(f"It returned {value!r:.80}, not a finite number.")
        return None if value is None or math.isnan(value) else float(value)


def _parameters(plugin: Plugin) -> dict[str, bool]:
    """The arguments that it names, and whether each is required."""
    try:
        parameters = inspect.signature(plugin.load()).parameters
    except TypeError as error:
        raise InputError(f"{plugin.name} is no function: {error}.") from None
    named = {
        name: each.default is each.empty
        for name, each in parameters.items()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }
    for name, required in named.items():
        if required and name not in _ARGUMENTS:
            raise unknown("parameter", name, _ARGUMENTS)
    return {name: required for name, required in named.items() if name in _ARGUMENTS}
