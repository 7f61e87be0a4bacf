"""List every parent set that scores better than all its allowed subsets.

Some best network has only such sets, since dropping a parent closes no cycle. Sets are visited by
size. One goes unscored, with all its supersets, only if its table is too large or the score's
`upper_bound` is no more than a subset scores. Nothing else is pruned, so the list is complete.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distbn.errors import InputError
from distbn.graph.parent_sets import NONE, ParentSet, ParentSets, add_parent, drop_parent, size_of
from distbn.jit import Flags, Ints, allocating_kernel, kernel, subkernel
from distbn.scoring.fixed_point import IMPOSSIBLE, SAME_SCORE
from distbn.scoring.scorer import Scorer, fits, local_score, score_extensions, upper_bound
from distbn.search.exact.families import Families, ScoredSets, stacked
from distbn.search.problem import Candidate, Problem, Rules

MOST_STORED = 20_000_000
"""Sets of one size that wait to be extended. Also the kept sets, of which each node has a share."""
SETS_PER_CALL = 256
"""Python must get its turn, to notice Ctrl-C."""
FEWEST_SWEPT = 6
"""Fewer extensions of one set are quicker to score one by one."""


class TooManySets(InputError):
    """More than MOST_STORED."""


class Level(NamedTuple):
    """Sets with equally many optional parents, in lexicographic order."""

    added: ParentSets  # the optional parents alone, without padding
    best: Ints  # the highest score of each set's subsets, itself included


class Extended(NamedTuple):
    level: Level
    kept: Flags  # whether the set beats its subsets, so that `best` is its own score


class Work(NamedTuple):
    node: int
    first: int  # the sets of a level that are to be extended
    last: int


def list_sets(problem: Problem, node: int, halt: Flags) -> ScoredSets | None:
    """None if it was halted."""
    if halt[0]:
        return None
    required = problem.rules.required[node]
    score = local_score(problem.scorer, node, required)
    level = Level(np.zeros((1, 0), np.int16), np.array([score]))
    kept, count, room = [level], 1, free_parents(problem.rules, node)
    while len(level.best) and (size := level.added.shape[1]) < room:
        parts, stored = [], 0
        for first in range(0, len(level.best), SETS_PER_CALL):
            part, beats_subsets = _extend_some(problem, node, level, first, halt)
            if halt[0]:
                return None
            kept.append(Level(part.added[beats_subsets], part.best[beats_subsets]))
            parts.append(part if size + 1 < room else kept[-1])
            count, stored = count + len(kept[-1].best), stored + len(parts[-1].best)
            if max(count * problem.size, stored) > MOST_STORED:
                raise TooManySets(
                    f"{problem.table.names[node]!r} has too many parent sets that may be best to "
                    f"keep in memory. Give --max-parents {size_of(required) + size} or less."
                )
        level = Level(*map(np.concatenate, zip(*parts, strict=True)))
    return None if halt[0] else _best_first(kept, required)


def check_listed(problem: Problem, families: Families, known: Candidate) -> None:
    """Each family of a network has a listed subset that is as good, unless a bound is wrong."""
    for node, (parents, score) in enumerate(zip(*known, strict=True)):
        own = slice(*families.starts[node : node + 2])
        within = np.isin(families.parents[own], [*parents, NONE]).all(axis=1)
        if families.scores[own][within].max() < score - SAME_SCORE:
            names = [problem.table.names[each] for each in parents[: size_of(parents)]]
            raise InputError(
                f"The upper_bound of {problem.score.name} is too low, so nothing can be proved. It "
                f"rules out the parents {names} of {problem.table.names[node]!r}, which score "
                "more than it allows. Mend it or leave it out. ScoreContract tests it."
            )


def weak_bound(problem: Problem, listed: Sequence[ScoredSets]) -> int | None:
    """On any network, if only the first nodes' sets are listed. None if the score has no bound."""
    rest = range(len(listed), problem.size)
    bounds = [_upper_bound(problem.scorer, node, problem.rules.required[node]) for node in rest]
    if max(bounds, default=0) > -IMPOSSIBLE // 2:  # a prior may have lowered it
        return None
    return sum(bounds) + sum(int(each.scores[0]) for each in listed)


def free_parents(rules: Rules, node: int) -> int:
    """How many optional parents the node can have at once."""
    return min(rules.max_parents - size_of(rules.required[node]), int(rules.optional[node].sum()))


def _extend_some(problem: Problem, node: int, level: Level, first: int, halt: Flags) -> Extended:
    last = min(first + SETS_PER_CALL, len(level.best))
    most, size = (last - first) * problem.size, level.added.shape[1] + 1
    added, best = np.empty((most, size), np.int16), np.empty(most, np.int64)
    found = Extended(Level(added, best), np.empty(most, bool))
    count = _extend(problem.scorer, problem.rules, Work(node, first, last), level, found, halt)
    return Extended(Level(added[:count].copy(), best[:count].copy()), found.kept[:count])


def _best_first(levels: list[Level], required: ParentSet) -> ScoredSets:
    """Among equals, the smaller set comes first."""
    fixed, blocks = required[: size_of(required)], []
    for added in (each.added for each in levels if len(each.best)):
        block = np.sort(np.hstack([np.tile(fixed, (len(added), 1)), added]))
        blocks.append(np.pad(block, [(0, 0), (0, 1)], constant_values=NONE))
    scores = np.concatenate([each.best for each in levels])
    order = np.argsort(-scores, kind="stable")
    return ScoredSets(stacked(blocks)[order], scores[order])


@kernel
def _upper_bound(scorer: Scorer, node: int, parents: ParentSet) -> int:
    return upper_bound(scorer, node, parents)


@subkernel
def _compare(row: ParentSet, added: ParentSet, dropped: int) -> int:
    """All but the last of `row`, with all of `added` but its place `dropped`."""
    for place in range(len(added) - 1):
        other = added[place if place < dropped else place + 1]
        if row[place] != other:
            return row[place] - other
    return 0


@subkernel
def _look_up_subsets(level: Level, index: int, present: Ints, to_beat: Ints) -> None:
    """For this set with each later parent: its other subsets in `level`, and the best score."""
    added, sets = level.added[index], len(level.best)
    for other in range(len(present)):
        present[other], to_beat[other] = 0, level.best[index]
    for dropped in range(len(added)):
        row, end = index, sets
        while row < end:
            middle = (row + end) // 2
            if _compare(level.added[middle], added, dropped) < 0:
                row = middle + 1
            else:
                end = middle
        while row < sets and _compare(level.added[row], added, dropped) == 0:
            other = level.added[row, -1]
            present[other] += 1
            to_beat[other] = max(to_beat[other], level.best[row])
            row += 1


@subkernel
def _may_beat(scorer: Scorer, node: int, parents: ParentSet, other: int, score: int) -> bool:
    add_parent(parents, other)
    may = fits(scorer, node, parents) and upper_bound(scorer, node, parents) > score
    drop_parent(parents, other)
    return may


@subkernel
def _score_each(
    scorer: Scorer, node: int, parents: ParentSet, candidates: Flags, scores: Ints, halt: Flags
) -> None:
    """With no floor: a sweep may skip a set below one, whose supersets could still be good."""
    count = 0
    for candidate in candidates:
        count += candidate
    if count >= FEWEST_SWEPT:
        score_extensions(scorer, node, parents, candidates, IMPOSSIBLE, scores)
        return
    for other in range(len(candidates)):
        if candidates[other] and not halt[0]:
            add_parent(parents, other)
            scores[other] = local_score(scorer, node, parents)
            drop_parent(parents, other)


@allocating_kernel
def _extend(
    scorer: Scorer,
    rules: Rules,
    work: Work,
    level: Level,
    found: Extended,
    halt: Flags,
) -> int:
    """Add each later parent to each of some sets. Returns how many are `found`."""
    node, nodes, size, count = work.node, len(rules.required), level.added.shape[1], 0
    present, to_beat = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    scores, candidates = np.zeros(nodes, np.int64), rules.optional[node].copy()
    for index in range(work.first, work.last):
        if halt[0]:
            break
        added, parents = level.added[index], rules.required[node].copy()
        for parent in added:
            add_parent(parents, parent)
        _look_up_subsets(level, index, present, to_beat)
        for other in range(nodes):
            later = rules.optional[node, other] and (size == 0 or other > added[-1])
            unpruned = later and present[other] == size
            candidates[other] = unpruned and _may_beat(scorer, node, parents, other, to_beat[other])
        _score_each(scorer, node, parents, candidates, scores, halt)
        for other in range(nodes):
            if candidates[other]:
                for place in range(size):
                    found.level.added[count, place] = added[place]
                found.level.added[count, size] = other
                found.level.best[count] = max(scores[other], to_beat[other])
                found.kept[count] = scores[other] > to_beat[other]
                count += 1
    return count
