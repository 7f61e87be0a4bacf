"""When a search's best score rose, for whoever wants to know more than each epoch's end."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from distbn.jit import Ints
from distbn.scoring.fixed_point import SAME_SCORE

FIRST_POINTS = 12


class Gain(NamedTuple):
    generation: int
    evaluations: int  # of all the islands that ran in this thread
    time: float  # on `time.perf_counter`
    total: int


class Curve:
    def __init__(self) -> None:
        self.gains: list[Gain] = []
        self.generation = 0  # that is under way

    def note(self, evaluations: int, total: int) -> None:
        if not self.gains or total > self.gains[-1].total + SAME_SCORE:
            self.gains.append(Gain(self.generation, evaluations, time.perf_counter(), total))


_current: ContextVar[Curve | None] = ContextVar("curve", default=None)


def current_curve() -> Curve | None:
    return _current.get()


def in_parts(nodes: Ints) -> list[Ints]:
    """All at once, unless a curve has few points yet: a search can note a gain after each part."""
    curve = current_curve()
    is_sparse = curve and len(curve.gains) < FIRST_POINTS
    return np.array_split(nodes, FIRST_POINTS) if is_sparse else [nodes]


@contextmanager
def recording() -> Iterator[Curve]:
    """The curve of the search that runs in this thread meanwhile. It changes no result."""
    token = _current.set(curve := Curve())
    try:
        yield curve
    finally:
        _current.reset(token)
