"""A weighted set of fitted graphs, such as an ensemble's members, and its file."""

import gzip
import json
import logging
import math
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat

from cluster.errors import ClusterError
from cluster.folder import Folder
from cluster.pool import Failure, WorkerPool
from distbn.data.stored import StoredVariable, variable_record
from distbn.data.table import Variable
from distbn.errors import InputError
from distbn.graph.dag import Arc, Dag
from distbn.model.local import Regression, regression_for
from distbn.model.local.stored import read_regression, regression_record
from distbn.model.model import Model
from distbn.model.native import StoredPrior, prior_record, short_numbers
from distbn.model.prior import Prior

FILE_NAME, POSTERIOR_FILE_NAME = "graphs.json.gz", "posterior.json.gz"
FORMAT, VERSION = "distbn-graphs", 2
DISCRETE_VERSION = 1

PROGRESS_SECONDS = 5

Result = TypeVar("Result")

_log = logging.getLogger("distbn")


class Family(NamedTuple):
    child: str
    parents: tuple[str, ...]
    counts: NDArray[np.float64]
    """With an axis for each parent, then the child. After EM, expected counts."""
    rows: NDArray[np.float64]
    """The observed rows behind each line."""


class RegressionFamily(NamedTuple):
    child: str
    parents: tuple[str, ...]
    regression: Regression


@dataclass(frozen=True, eq=False)
class GraphSet:
    """Graphs that were learned from one table share most families, so each is held once."""

    variables: Mapping[str, Variable]
    families: Sequence[Family | RegressionFamily]
    graphs: Sequence[Sequence[int]]
    """For each graph, the places of its families."""
    weights: Sequence[float]
    prior: Prior
    fixed: frozenset[Arc]
    """The arcs, of any graph, whose direction the knowledge or experiments settle."""

    @property
    def shares(self) -> NDArray[np.float64]:
        return np.array(self.weights) / math.fsum(self.weights)

    @property
    def has_measurements(self) -> bool:
        return any(each.gaussian for each in self.variables.values())

    def model(self, number: int) -> Model:
        families = [self.families[place] for place in self.graphs[number]]
        arcs = [(parent, each.child) for each in families for parent in each.parents]
        counted = [each for each in families if isinstance(each, Family)]
        return Model(
            self.variables,
            Dag(self.variables, arcs),
            {each.child: self.prior.estimate(each.counts) for each in counted},
            {each.child: each.rows for each in counted},
            self.prior,
            causal=False,
            fixed=self.fixed.intersection(arcs),
            regressions={
                each.child: each.regression for each in families if not isinstance(each, Family)
            },
        )

    def map(self, function: Callable[[Model, int], Result], pool: WorkerPool) -> list[Result]:
        """`function(model, number)` for each graph, as tasks. The results are in order."""
        results: dict[int, Result] = {}
        last_told = time.monotonic()
        for number, result in pool.map(_apply, (self, function), range(len(self.graphs))):
            if isinstance(result, Failure):
                raise ClusterError(f"Graph {number} gave no answer: {result.reason}")
            if isinstance(result, InputError):
                raise result
            results[number] = result
            if time.monotonic() - last_told >= PROGRESS_SECONDS:
                _log.info(f"{len(results):,} of {len(self.graphs):,} graphs")
                last_told = time.monotonic()
        return [results[number] for number in sorted(results)]


def _apply(shared: tuple[GraphSet, Callable[[Model, int], Any]], number: int) -> Any:
    graphs, function = shared
    try:
        return function(graphs.model(number), number)
    except InputError as error:  # a pool would report it as a fault of the worker
        return error


@dataclass(frozen=True)
class SavedGraphs:
    """Most commands never need the graphs of a run, so they are parsed on demand."""

    content: bytes = field(repr=False)
    posterior: bool = False
    """Whether they were sampled from the posterior. Answers then average over them by default."""

    def __call__(self) -> GraphSet:
        return parse_graphs(self.content)


def saved_graphs(folder: Folder) -> SavedGraphs | None:
    for name in (FILE_NAME, POSTERIOR_FILE_NAME):
        with suppress(OSError):
            return SavedGraphs(folder.read(name), name == POSTERIOR_FILE_NAME)
    return None


def format_graphs(graphs: GraphSet) -> bytes:
    document = {
        "format": FORMAT,
        "version": VERSION if graphs.has_measurements else DISCRETE_VERSION,
        "prior": prior_record(graphs.prior),
        "variables": list(map(variable_record, graphs.variables.values())),
        "fixed": sorted(graphs.fixed),
        "families": list(map(_family_record, graphs.families)),
        "graphs": [
            {"weight": weight, "families": places}
            for weight, places in zip(graphs.weights, graphs.graphs, strict=True)
        ],
    }
    return gzip.compress(json.dumps(document, separators=(",", ":")).encode(), 6, mtime=0)


@lru_cache(maxsize=1)
def parse_graphs(content: bytes) -> GraphSet:
    try:
        document = json.loads(gzip.decompress(content))
        if (version := document["version"]) <= VERSION:
            return _StoredGraphs.model_validate(document).as_graph_set()
    except (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError, RecursionError):
        raise InputError(
            "The run's file of graphs is damaged. Repeat the run's command with --resume to write "
            "it again, or pass --no-average."
        ) from None
    raise InputError(
        f"The run's file of graphs has format version {version}, and this release reads up to "
        f"{VERSION}. Upgrade distbn."
    )


def _family_record(family: Family | RegressionFamily) -> dict[str, object]:
    if isinstance(family, RegressionFamily):
        return family._asdict() | {"regression": regression_record(family.regression)}
    record = family._asdict() | {"counts": short_numbers(family.counts)}
    if np.array_equal(record.pop("rows"), family.counts.sum(axis=-1)):
        return record
    return record | {"rows": short_numbers(family.rows)}


class _StoredFamily(BaseModel, allow_inf_nan=False):
    child: str
    parents: tuple[str, ...]
    counts: list[NonNegativeFloat] = []
    rows: list[NonNegativeFloat] | None = None
    regression: dict[str, list[float]] = {}

    def as_family(self, variables: Mapping[str, Variable]) -> Family | RegressionFamily:
        if list(self.parents) != sorted(set(self.parents)):
            raise ValueError("the parents are not sorted")
        family = [variables[name] for name in (*self.parents, self.child)]
        if regression_for(family):
            regression = read_regression(family, self.regression)
            return RegressionFamily(self.child, self.parents, regression)
        shape = [len(each.states) for each in family]
        counts = np.reshape(self.counts, shape)
        rows = counts.sum(axis=-1) if self.rows is None else np.reshape(self.rows, shape[:-1])
        return Family(self.child, self.parents, counts, np.asarray(rows))


class _StoredGraph(BaseModel, allow_inf_nan=False):
    weight: PositiveFloat
    families: list[NonNegativeInt]


class _StoredGraphs(BaseModel):
    format: Literal["distbn-graphs"]
    prior: StoredPrior
    variables: list[StoredVariable]
    fixed: frozenset[Arc]
    families: list[_StoredFamily]
    graphs: Annotated[list[_StoredGraph], Field(min_length=1)]

    def as_graph_set(self) -> GraphSet:
        variables = {each.name: each.as_variable() for each in self.variables}
        families = [each.as_family(variables) for each in self.families]
        graphs = [each.families for each in self.graphs]
        if any([families[place].child for place in each] != list(variables) for each in graphs):
            raise ValueError("a graph needs one family for each variable")
        weights = [each.weight for each in self.graphs]
        return GraphSet(variables, families, graphs, weights, self.prior.as_prior(), self.fixed)
