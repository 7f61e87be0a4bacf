"""What all chains share, and how it is tuned. None of it changes what a cold chain samples."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from distbn.jit import FloatMatrix, Floats, IntMatrix
from distbn.posterior.agreement import Agreement
from distbn.posterior.arc_moves import make_arc_move
from distbn.posterior.blocks import Schedule, make_block
from distbn.posterior.growth import LEAST_SHARE
from distbn.posterior.lists import Families, make_lists
from distbn.posterior.sweeps import Moves
from distbn.posterior.target import Target
from distbn.posterior.visits import Visits

Arrays = Mapping[str, NDArray[Any]]
Part = TypeVar("Part", Visits, Families, Schedule)

BLOCK_SIZES = (5, 6, 7, 8)
ARC_MOVES, RARE_ARC_MOVES = 1, 50
"""For a node in a sweep, and more by its share of visits to rare sets, which are seldom listed."""
NEIGHBOURS, CENTRES_PER_NODE = 64, 8
ANY_NODE, RARE_ARC, DOUBT = 0.05, 3, 2
"""Beside a sure arc's 1, the pull of all other nodes, of each share of the visits of a rare arc,
and of the least precise arc."""
FOCUS = 0.7
"""The share of the blocks that start where the arcs' probabilities are least precise."""
FIRST_RATIO, SWAP_CHANCE = 0.7, 0.4
RATIOS = 0.4, 0.95
"""The limits of the ratio of two neighbouring inverse temperatures."""


class Tuning:
    """Named arrays, which the driver replaces between epochs."""

    def __init__(self, target: Target, temperatures: int) -> None:
        self.target = target
        self.arrays = {
            "inverse_temperatures": FIRST_RATIO ** np.arange(temperatures),
            "comparison": np.array([0, np.inf]),  # the last: its epoch, and the tolerance met
        }

    def absorb(self, findings: Arrays | None) -> None:
        # Arrays that came through Ray are read-only, which kernels do not take.
        self.arrays |= {name: np.array(array) for name, array in (findings or {}).items()}
        if findings and findings.keys() & {"Families.nodes", "Schedule.sizes"}:
            vars(self).pop("moves", None)

    restore = absorb

    def save(self) -> Arrays:
        return self.arrays

    def part(self, kind: type[Part]) -> Part:
        return kind(*(self.arrays[f"{kind.__name__}.{field}"] for field in kind._fields))

    @cached_property
    def moves(self) -> Moves:
        lists, arc_move = make_lists(self.part(Families)), make_arc_move(self.target.rules.required)
        schedule = self.part(Schedule)
        return Moves(self.target, lists, schedule, make_block(lists), arc_move)


def as_arrays(part: Part) -> dict[str, NDArray[Any]]:
    return {f"{type(part).__name__}.{field}": array for field, array in part._asdict().items()}


def tune_moves(visits: Visits, agreement: Agreement | None) -> Schedule:
    """Blocks grow along the arcs that were seen. Both moves favour the least precise arcs."""
    nodes = len(seen := visits.arc_shares())
    doubts = np.zeros((nodes, nodes))
    if agreement and agreement.errors.any():
        doubts.flat[agreement.arcs] = (agreement.errors / agreement.errors.max()) ** 2
    ties, doubts = seen + seen.T, np.maximum(doubts, doubts.T)
    ties = np.minimum(RARE_ARC * ties, np.sqrt(ties)) + DOUBT * doubts + ANY_NODE / nodes
    worst = doubts.max(axis=1)
    effort = 1 - FOCUS + FOCUS * (worst / worst.mean() if worst.any() else np.ones(nodes))
    rare = np.bincount(visits.nodes, visits.shares * (visits.shares < LEAST_SHARE))
    arc_moves = np.ceil(ARC_MOVES + RARE_ARC_MOVES * rare * effort).astype(np.int64)
    return Schedule(
        centres=_repeated(effort[None], CENTRES_PER_NODE * nodes)[0],
        neighbours=_repeated(ties, NEIGHBOURS),
        sizes=np.minimum(BLOCK_SIZES, nodes),
        arc_moves=arc_moves,
    )


def tune_ladder(inverse_temperatures: Floats, chances: Floats) -> Floats:
    """Widen the steps across which swaps were likelier than SWAP_CHANCE, and narrow the others."""
    steps = np.diff(np.log(inverse_temperatures)) * np.exp(chances - SWAP_CHANCE)
    return np.append(1, np.clip(np.exp(steps), *RATIOS).cumprod())


def _repeated(weights: FloatMatrix, length: int) -> IntMatrix:
    """Rows of column numbers, each of which stands about in proportion to its weight."""
    points = (np.arange(length) + 0.5) / length
    return np.array([np.searchsorted(row.cumsum() / row.sum(), points) for row in weights])
