"""An algorithm written in plain Python, and the adapter that runs it as a `Search`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, ClassVar, get_origin, get_type_hints

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, PositiveInt, PydanticUserError, create_model

from distbn.errors import InputError
from distbn.graph.parent_sets import NONE, as_row, as_tuple, linearise
from distbn.jit import FlagMatrix, Flags
from distbn.plugins import Plugin
from distbn.scoring.fixed_point import IMPOSSIBLE, in_nats
from distbn.scoring.scorer import graph_fits, local_score
from distbn.search.attributes import restore_attributes, save_attributes
from distbn.search.base import Search, Settings
from distbn.search.matrices.evaluation import make_repair, repair_graph
from distbn.search.matrices.graphs import as_matrix, as_parent_sets
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import Rng
from distbn.search.salvage import gaining_families

Graph = NDArray[np.bool_]


class Algorithm(ABC):
    """The base of your own search algorithm. Define `step`, and perhaps `start` and `receive`.

    A graph is a square array of booleans, true at `[parent, child]`. Variables are numbered from 0,
    in an order that changes with the seed. The best graph given to `evaluate` is the result.

    A class attribute with a type and a default is a setting, which `--set` can change. What you
    assign to `self` goes into checkpoints, so it must be made of NumPy arrays, numbers, text, None,
    lists, tuples and dicts. The names of the attributes and methods below are taken.

    Attributes:
        generations: A setting: how often `step` is called.
        names: The variables' names.
        rng: A NumPy `Generator`. Draw from nothing else, so that a seed fixes the result.
        required: The graph of the arcs that every network must have.
        allowed: The graph of the arcs that a network may have.
        max_parents: The most parents of one variable.
    """

    generations: int = 100
    names: tuple[str, ...]
    rng: np.random.Generator
    required: Graph
    allowed: Graph
    max_parents: int
    _search: "PluginSearch"

    def start(self) -> None:  # noqa: B027
        """Optional: set up your state. It is called before the first `step`."""

    @abstractmethod
    def step(self) -> None:
        """Run one generation. A budget or time limit ends it for you, when it asks for a score."""

    def receive(self, graph: Graph, score: float) -> None:  # noqa: B027
        """Optional: take in a network from another island, or from `+refine`."""

    @property
    def generation(self) -> int:
        """How many steps are done."""
        return self._search.generation

    @property
    def best(self) -> Graph:
        """A copy of the best graph so far, received ones included. At first it is `required`."""
        return _as_graph(self._search.best)

    @property
    def best_score(self) -> float:
        """The score of `best`."""
        return in_nats(self._search.best.total)

    def evaluate(self, graph: ArrayLike) -> float:
        """A graph's score, at one evaluation a variable. −inf for a cycle or a broken rule."""
        return self._search.evaluate(graph)

    def local_score(self, child: int, parents: Iterable[int]) -> float:
        """One family's score, at one evaluation. −inf if it breaks a rule."""
        return self._search.local_score(child, parents)

    def repair(self, graph: ArrayLike) -> Graph:
        """A copy that `evaluate` accepts: with the required arcs, and others dropped as needed."""
        return self._search.repair(graph)


class _Halted(BaseException):
    """Ends a plug-in's step. It is no `Exception`, so that the plug-in does not catch it."""


class PluginSearch(Search[Any]):
    algorithm_type: ClassVar[type[Algorithm]]
    own_settings: ClassVar[tuple[str, ...]]

    def __init__(self, problem: Problem, settings: Settings, rng: Rng) -> None:
        super().__init__(problem, settings, rng)
        self._halt, self._halted = np.zeros(1, bool), np.array(False)
        self._families = problem.required_network  # each node's best, until a network is a gain
        self._required = as_matrix(problem.rules.required)
        self._repair = make_repair(problem, "random-arc")
        self._provided = {
            "_search": self,
            "generations": settings.generations,
            "names": problem.table.names,
            "rng": np.random.default_rng(int(rng[0])),
            "required": _read_only(self._required.T),
            "allowed": _read_only((self._required | problem.rules.optional).T),
            "max_parents": problem.max_parents,
        }
        self._algorithm = self.algorithm_type()
        own = {name: getattr(settings, name) for name in self.own_settings}
        vars(self._algorithm).update(own | self._provided)

    def run_generation(self, halt: Flags) -> None:
        """After a halt the plug-in's state may not be whole, so it starts again, with the best."""
        self._halt, again = halt, bool(self._halted)
        with self._haltable():
            if self.generation == 0 or again:
                self._algorithm.start()
            if again:
                self._pass_on(self.best)
            self._algorithm.step()
        self._halt = np.zeros(1, bool)
        if self.budget.exhausted and not self.has_gained:
            self.record(gaining_families(self.problem, self._families))

    def admit(self, immigrant: Candidate) -> None:
        self.record(immigrant)
        if self.generation and not self._halted:
            with self._haltable():
                self._pass_on(immigrant)

    def arrays(self) -> Mapping[str, Any]:
        return {"halted": self._halted, "families": self._families._asdict()}

    def save(self, prefix: str = "state") -> dict[str, NDArray[Any]]:
        own = {k: v for k, v in vars(self._algorithm).items() if k not in self._provided}
        own["rng"] = self._algorithm.rng.bit_generator.state
        return super().save(prefix) | save_attributes(own, prefix, self.algorithm_type.__name__)

    def restore(self, saved: Mapping[str, NDArray[Any]], prefix: str = "state") -> None:
        super().restore(saved, prefix)
        own = restore_attributes(saved, prefix)
        self._algorithm.rng.bit_generator.state = own.pop("rng")
        vars(self._algorithm).update(own)

    def evaluate(self, graph: ArrayLike) -> float:
        self._stop_if_halted()
        problem, arcs = self.problem, self._as_arcs(graph)
        too_many = arcs.sum(axis=1).max() > problem.max_parents
        if too_many or ((arcs & ~problem.rules.optional) != self._required).any():
            return -math.inf
        parent_sets, nodes = as_parent_sets(arcs, problem.width), np.arange(problem.size)
        if not linearise(parent_sets, nodes, nodes.copy()):
            return -math.inf
        if not graph_fits(problem.scorer, parent_sets):
            return -math.inf
        candidate = problem.candidate(parent_sets)
        self._stop_if_refused()
        self.record(candidate)
        if not self.has_gained:
            better = candidate.scores > self._families.scores
            self._families.graph[better] = candidate.graph[better]
            self._families.scores[better] = candidate.scores[better]
        return in_nats(candidate.total)

    def local_score(self, child: int, parents: Iterable[int]) -> float:
        self._stop_if_halted()
        rules, chosen = self.problem.rules, set(listed := list(parents))
        if len(chosen) < len(listed):
            raise InputError(f"`parents` must hold each parent's number once, not {listed}.")
        if not all(0 <= node < self.problem.size for node in (child, *chosen)):
            raise InputError(f"Variables are numbered from 0 to {self.problem.size - 1}.")
        required = set(as_tuple(rules.required[child]))
        allowed = all(rules.optional[child, parent] for parent in chosen - required)
        if not (allowed and required <= chosen and len(chosen) <= rules.max_parents):
            return -math.inf
        score = local_score(self.problem.scorer, int(child), as_row(chosen))
        if score == IMPOSSIBLE:
            self._stop_if_refused()
            return -math.inf
        if score > self._families.scores[child]:
            self._families.graph[child], self._families.scores[child] = NONE, score
            self._families.graph[child, : len(chosen)] = sorted(chosen)
        return in_nats(score)

    def repair(self, graph: ArrayLike) -> Graph:
        arcs = self._as_arcs(graph)
        repair_graph(arcs, self._repair, self.rng)
        return arcs.T.copy()

    def _pass_on(self, network: Candidate) -> None:
        self._algorithm.receive(_as_graph(network), in_nats(network.total))

    @contextmanager
    def _haltable(self) -> Iterator[None]:
        self._halted[...] = True
        with suppress(_Halted):
            yield
            self._halted[...] = False

    def _stop_if_refused(self) -> None:
        if self.budget.exhausted:
            raise _Halted

    def _stop_if_halted(self) -> None:
        if self._halt[0]:
            raise _Halted

    def _as_arcs(self, graph: ArrayLike) -> FlagMatrix:
        """Kernels index it as [child, parent], and check no bounds."""
        arcs = np.asarray(graph, bool).T.copy()
        if arcs.shape != self._required.shape:
            raise InputError(f"A graph has the shape {self._required.shape}, not {arcs.T.shape}.")
        return arcs


def load_search(plugin: Plugin) -> type[PluginSearch]:
    algorithm = plugin.load_subclass(Algorithm)
    try:
        return _search_type(algorithm, repr(_own_settings(algorithm)))
    except (PydanticUserError, NameError, TypeError) as error:
        raise InputError(
            f"The settings of {algorithm.__name__} must have plain types: "
            f"{str(error).splitlines()[0]}"
        ) from None


@cache
def _search_type(algorithm: type[Algorithm], _defaults: str) -> type[PluginSearch]:
    """`_defaults` is part of the cache's key, since a user may assign to the class."""
    own, name = _own_settings(algorithm), algorithm.__name__
    taken = {*dir(Algorithm), *Algorithm.__annotations__, "kicks"} - {"generations"}
    if clashes := sorted(taken & own.keys()):
        raise InputError(f"distbn uses the name {clashes[0]}. Rename that setting of {name}.")
    own["generations"] = PositiveInt, Field(algorithm.generations, validate_default=True)
    settings = create_model(f"{name}Settings", __base__=Settings, **own)
    members = {"algorithm_type": algorithm, "settings_type": settings, "own_settings": tuple(own)}
    return type(name, (PluginSearch,), members)


def _own_settings(algorithm: type[Algorithm]) -> dict[str, Any]:
    """The type and default of each."""
    return {
        name: (hint, getattr(algorithm, name))
        for name, hint in get_type_hints(algorithm, include_extras=True).items()
        if hasattr(algorithm, name) and name[0] != "_" and get_origin(hint) is not ClassVar
    }


def _read_only(graph: Graph) -> Graph:
    return np.broadcast_to(graph, graph.shape)


def _as_graph(candidate: Candidate) -> Graph:
    return as_matrix(candidate.graph).T.copy()
