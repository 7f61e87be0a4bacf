"""Pool the fronts of several runs, and choose one member."""

import moocore
import numpy as np
from numpy.typing import NDArray

from distbn.errors import InputError

Points = NDArray[np.number]
"""A row for each network: its MDL, and its error or log-loss."""


def non_dominated(points: Points) -> NDArray[np.intp]:
    """The rows on the front, by rising MDL. Of equal points, the first stays."""
    distinct, rows = np.unique(points, axis=0, return_index=True)
    # Ranks, because a double cannot hold every MDL in fixed point.
    ranks = np.column_stack([np.unique(each, return_inverse=True)[1] for each in distinct.T])
    return rows[moocore.is_nondominated(ranks.astype(float))]


def knee(front: Points) -> int:
    """The member nearest (0, 0) once each objective runs from 0 to 1. A tie goes to less loss."""
    spread = np.ptp(front, axis=0)
    distances = np.hypot(*((front - front.min(axis=0)) / np.where(spread > 0, spread, 1)).T)
    return int(np.lexsort((front[:, 1], distances))[0])


def choose(front: Points, pick: str | int) -> int:
    if pick == "knee":
        return knee(front)
    if isinstance(pick, str):
        return int(front[:, 0 if pick == "mdl" else 1].argmin())
    if pick >= len(front):
        raise InputError(
            f"--pick {pick} is past the end of the front, whose last member is {len(front) - 1}."
        )
    return pick
