"""`k2` (Cooper and Herskovits 1992): along an ordering, add parents while one helps."""

from typing import Any

import numpy as np
from pydantic import PositiveInt, field_validator

from distbn.errors import InputError, listing, unknown
from distbn.graph.parent_sets import add_parent, linearise, size_of
from distbn.jit import Flags, Ints
from distbn.scoring.scorer import known_score
from distbn.search.base import Search, Settings
from distbn.search.problem import Candidate, Problem
from distbn.search.rng import permutation


class K2Settings(Settings):
    generations: PositiveInt = 1
    order: tuple[str, ...] | None = None

    @field_validator("order", mode="before")
    @classmethod
    def _split(cls, order: Any) -> Any:
        return [name.strip() for name in order.split(",")] if isinstance(order, str) else order

    def check(self, problem: Problem) -> None:
        if self.order is None:
            return
        for name in self.order:
            if name not in problem.data.names:
                raise unknown("variable in k2's order:", name, problem.data.names)
        if faulty := sorted(name for name in problem.table.names if self.order.count(name) != 1):
            raise InputError(f"k2's order must name each variable once. Check {listing(faulty)}.")
        for parent, child in problem.knowledge.required:
            if self.order.index(parent) > self.order.index(child):
                raise InputError(f"The required arc {parent} -> {child} runs against k2's order.")


class K2(Search[K2Settings]):
    """Without a given order, each generation tries a new random one."""

    settings_type = K2Settings

    def run_generation(self, halt: Flags) -> None:
        network, earlier = self.problem.required_network, np.zeros(self.problem.size, bool)
        for node in self._order():
            if not halt[0]:
                self._add_parents(node, network, earlier & self.problem.rules.optional[node])
                self.record(network)
            earlier[node] = True

    def _order(self) -> Ints:
        problem = self.problem
        if self.settings.order is not None:
            return np.argsort([self.settings.order.index(name) for name in problem.table.names])
        order = np.arange(problem.size)
        linearise(problem.rules.required, permutation(self.rng, problem.size), order)
        return order

    def _add_parents(self, node: int, network: Candidate, candidates: Flags) -> None:
        parents = network.graph[node]
        while size_of(parents) < self.problem.rules.max_parents:
            scores = self.problem.extension_scores(node, parents, candidates)
            if scores.max() <= network.scores[node]:
                return
            add_parent(parents, int(scores.argmax()))
            network.scores[node] = known_score(self.problem.scorer, node, parents)
