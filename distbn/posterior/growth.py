"""Which parent sets to list: those that the chains visit, and the promising ones near those."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from distbn.graph.parent_sets import NONE, ParentSet, as_tuple
from distbn.jit import FloatMatrix
from distbn.posterior.enumeration import best_pairs, best_subsets
from distbn.posterior.lists import Families
from distbn.posterior.target import Target, family_score, score_additions
from distbn.posterior.visits import Parents, Visits
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT

Promising = Iterator[tuple[Parents, float]]
"""Sets, each with a guess at how often a block could use it."""

LEAST_PROMISE = 5e-4
LEAST_SHARE, MOST_EXPANDED = 0.01, 24
"""Of the visited sets whose neighbours are scored."""
LONGEST_LIST = 400
FEW_SETS = 128
"""A node that may have no more has them all listed."""
LARGEST_BLANKET, TIE = 10, 0.05
"""The nodes of which all subsets are scored, and the share of the visits that makes one of them."""
PAIRS_PER_SWEEP = 50
FOLLOWED = 3
"""The best further parents of a set. They are mostly children, whose arcs may yet turn."""


def grow_lists(target: Target, visits: Visits, nodes: Iterable[int], sweeps: int) -> list[Families]:
    """After so many `sweeps`, beside which the search for pairs should cost little."""
    arcs, lists = visits.arc_shares(), []
    for node in nodes:
        family, visited = _Family(target, node), visits.of_node(node)
        ranked = sorted(visited, key=lambda each: -visited[each])[:MOST_EXPANDED]
        promise = defaultdict[Parents, float](float, visited)
        for parents in ranked:
            if (share := visited[parents]) >= LEAST_SHARE:
                for neighbour, chance in family.neighbours(parents, LEAST_PROMISE / share):
                    promise[neighbour] += share * chance
        pairs = family.with_pairs(ranked[0], sweeps * PAIRS_PER_SWEEP // len(arcs))
        for parents, chance in (
            *family.all_if_few(),
            *family.within_blanket(arcs),
            *family.taken_over(arcs, visits),
            *pairs,
        ):
            promise[parents] += chance
        lists.append(family.listed(promise))
    return lists


def joined(parts: Sequence[Families]) -> Families:
    return Families(*map(np.concatenate, zip(*parts, strict=True)))


class _Family:
    def __init__(self, target: Target, node: int) -> None:
        self._target, self._node = target, node
        self._required = as_tuple(target.rules.required[node])
        self._scores: dict[Parents, int] = {}
        self._additions = cache(self._score_additions)

    def score(self, parents: Parents) -> int:
        if parents not in self._scores:
            self._scores[parents] = family_score(self._target, self._node, self._row(parents))
        return self._scores[parents]

    def listed(self, promise: Mapping[Parents, float]) -> Families:
        ranked = sorted(promise, key=lambda each: -promise[each])[: LONGEST_LIST - 1]
        sets = dict.fromkeys([self._required, *ranked])
        kept = [each for each in sets if self.score(each) != IMPOSSIBLE]
        rows, scores = np.array(list(map(self._row, kept))), np.array(list(map(self.score, kept)))
        return Families(np.full(len(kept), self._node), rows, scores)

    def all_if_few(self) -> Promising:
        rules = self._target.rules
        others = np.flatnonzero(rules.optional[self._node]).tolist()
        if 2 ** len(others) <= FEW_SETS:
            for size in range(rules.max_parents - len(self._required) + 1):
                for chosen in combinations(others, size):
                    yield tuple(sorted((*self._required, *chosen))), LEAST_PROMISE

    def within_blanket(self, arcs: FloatMatrix) -> Promising:
        """What the node needs when the arcs around it turn. `arcs` is at [child, parent]."""
        children = np.flatnonzero(as_child := arcs[:, self._node])
        spouses = np.minimum(as_child[children] @ arcs[children], 1)
        ties = (arcs[self._node] + as_child + spouses / 2) * self._target.rules.optional[self._node]
        closest = np.argsort(-ties, kind="stable")[:LARGEST_BLANKET]
        for chosen, share in best_subsets(self._target, self._node, closest[ties[closest] > TIE]):
            yield tuple(sorted((*self._required, *chosen))), share

    def taken_over(self, arcs: FloatMatrix, visits: Visits) -> Promising:
        """A neighbour's parents, with which near copies of one variable can change places."""
        ties, optional = arcs[self._node] + arcs[:, self._node], self._target.rules.optional
        for other in np.flatnonzero(ties > TIE).tolist():
            for theirs, share in visits.of_node(other, TIE).items():
                allowed = (each for each in theirs if optional[self._node, each])
                parents = tuple(sorted((*self._required, *allowed)))
                fits = len(parents) <= self._target.rules.max_parents
                if fits and self.score(parents) > self.score(self._required):
                    yield parents, ties[other] * share / 4

    def with_pairs(self, parents: Parents, tried: int) -> Promising:
        """A pair that is not worth its prior may yet be two of three parents that are."""
        score = self.score(parents)
        pairs = best_pairs(self._target, self._node, self._row(parents), tried)
        sets = dict.fromkeys(tuple(sorted((*parents, *pair))) for pair in pairs)
        for more in sorted(sets, key=self.score, reverse=True)[:MOST_EXPANDED]:
            if (self.score(more) - score) / UNIT > math.log(LEAST_SHARE):
                yield more, LEAST_PROMISE
            yield from ((most, LEAST_PROMISE) for most, _ in self._added(more, score, 1 / 8))

    def neighbours(self, parents: Parents, least: float) -> Promising:
        score = self.score(parents)
        additions = list(self._added(parents, score, least))
        yield from additions
        for fewer in self._dropped(parents):
            yield fewer, 1.0
            yield from self._added(fewer, score, least)
            # What may stand in for the dropped parent once that has become a child.
            for other, chance in list(self._added(fewer, self.score(fewer), 0.25))[:FOLLOWED]:
                yield other, chance / 4
            yield from ((fewest, 1 / 16) for fewest in self._dropped(fewer))
        for more, chance in additions[:FOLLOWED]:
            if self.score(more) > score and chance / 4 >= least:
                for most, further in self._added(more, self.score(more), 0.25):
                    yield most, chance * further / 4

    def _added(self, parents: Parents, rival: int, least: float) -> Promising:
        """A set that beats `rival` would have been visited if it made no cycle, so ranks count."""
        for rank, (other, score) in enumerate(self._additions(parents), 1):
            gain = (score - rival) / UNIT
            chance = math.exp(gain) if gain < -math.log(rank) else 1 / rank
            if chance < least:
                return
            self._scores[more := tuple(sorted((*parents, other)))] = score
            yield more, chance

    def _dropped(self, parents: Parents) -> list[Parents]:
        optional = self._target.rules.optional[self._node]
        return [parents[:i] + parents[i + 1 :] for i, each in enumerate(parents) if optional[each]]

    def _score_additions(self, parents: Parents) -> list[tuple[int, int]]:
        """Further parents with their scores, the best first."""
        scores = np.zeros(len(self._target.counted), np.int64)
        floor = self.score(parents) + round(math.log(LEAST_PROMISE) * UNIT)
        score_additions(self._target, self._node, self._row(parents), floor, scores)
        others = np.flatnonzero(scores > floor)
        others = others[np.argsort(-scores[others], kind="stable")]
        return list(zip(others.tolist(), scores[others].tolist(), strict=True))

    def _row(self, parents: Parents) -> ParentSet:
        width = self._target.rules.required.shape[1]
        return np.array(parents + (NONE,) * (width - len(parents)), np.int16)
