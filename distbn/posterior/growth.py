"""Which parent sets to list: those that the chains visit, and the promising ones near those."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from distbn.graph.parent_sets import NONE, ParentSet, as_tuple, no_parents
from distbn.posterior.lists import Families
from distbn.posterior.target import Target, family_score, score_additions
from distbn.scoring.fixed_point import IMPOSSIBLE, UNIT

Parents = tuple[int, ...]
Promising = Iterator[tuple[Parents, float]]
"""Sets, each with a guess at how often a block could use it."""

LEAST_PROMISE = 5e-4
LEAST_SHARE, MOST_EXPANDED = 0.01, 24
"""Of the visited sets whose neighbours are scored."""
LONGEST_LIST = 400
FOLLOWED = 3
"""The best further parents of a set. They are mostly children, whose arcs may yet turn."""


def grow_list(target: Target, node: int, visited: Mapping[Parents, float]) -> Families:
    """`visited` gives each set's share of the visits."""
    family, promise = _Family(target, node), defaultdict[Parents, float](float, visited)
    for parents in sorted(visited, key=lambda each: -visited[each])[:MOST_EXPANDED]:
        if (share := visited[parents]) >= LEAST_SHARE:
            for neighbour, chance in family.neighbours(parents, LEAST_PROMISE / share):
                promise[neighbour] += share * chance
    promise[as_tuple(target.rules.required[node])] = math.inf
    ranked = sorted(promise, key=lambda each: -promise[each])[:LONGEST_LIST]
    kept = [each for each in ranked if family.score(each) != IMPOSSIBLE]
    sets = no_parents(len(kept), width=target.rules.required.shape[1])
    for row, parents in zip(sets, kept, strict=True):
        row[: len(parents)] = parents
    return Families(np.full(len(kept), node), sets, np.array(list(map(family.score, kept))))


def joined(parts: Sequence[Families]) -> Families:
    return Families(*map(np.concatenate, zip(*parts, strict=True)))


class _Family:
    def __init__(self, target: Target, node: int) -> None:
        self._target, self._node = target, node
        self._scores: dict[Parents, int] = {}
        self._additions = cache(self._score_additions)

    def score(self, parents: Parents) -> int:
        if parents not in self._scores:
            self._scores[parents] = family_score(self._target, self._node, self._row(parents))
        return self._scores[parents]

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
