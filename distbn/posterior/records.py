"""What a chain remembers of its sweeps, in a space that does not grow with their number.

An arc is the number child × nodes + parent.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from distbn.graph.parent_sets import NONE, no_parents
from distbn.jit import Floats, IntMatrix, Ints

BURN_IN = 4
"""The first of so many parts of a run is left out, however long the run becomes."""
MOST_BATCHES = 64


class Trace:
    """Evenly spaced graphs. When there are more than `capacity`, every second one goes."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self.sweeps, self._stride = capacity, 0, 1
        self._parts = [np.zeros((2, 0), np.int32)]  # the sweep of each arc, and the arc

    def add(self, arcs: IntMatrix) -> None:
        """A row for each sweep, padded with NONE."""
        start, self.sweeps = self.sweeps, self.sweeps + len(arcs)
        while self.sweeps > self._capacity * self._stride:
            self._stride *= 2
            whole = np.hstack(self._parts)
            self._parts = [whole[:, whole[0] % self._stride == 0]]
        first = -start % self._stride
        rows, slots = np.nonzero((kept := arcs[first :: self._stride]) != NONE)
        sweeps = start + first + rows * self._stride
        self._parts.append(np.array([sweeps, kept[rows, slots]], np.int32))

    def graphs(self, nodes: int, width: int) -> NDArray[np.int16]:
        """Those after the burn-in, at [graph, node, slot]."""
        skipped = self.sweeps // BURN_IN // self._stride
        sweeps, arcs = np.hstack(self._parts).astype(np.int64)
        numbers = sweeps // self._stride - skipped
        children, parents = np.divmod(arcs[numbers >= 0], nodes)
        rows = numbers[numbers >= 0] * nodes + children
        count = -(-self.sweeps // self._stride) - skipped
        graphs = no_parents(count * nodes, width=width)
        graphs[rows, np.arange(len(rows)) - np.searchsorted(rows, rows)] = parents
        return graphs.reshape(count, nodes, width)

    def save(self) -> dict[str, NDArray[Any]]:
        return {"trace": np.hstack(self._parts), "spacing": np.array([self.sweeps, self._stride])}

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:
        self._parts, (self.sweeps, self._stride) = [saved["trace"]], saved["spacing"].tolist()


class Estimate(NamedTuple):
    """One chain's probabilities of the arcs that it has seen since its burn-in."""

    arcs: Ints
    means: Floats
    variances: Floats  # of those means
    sweeps: int


class Batches:
    """Counts of each arc in equal runs of epochs. Neighbours merge when there are too many."""

    def __init__(self) -> None:
        self._length, self._epochs = 1, 0
        self._closed: list[IntMatrix] = []  # the arcs, and their counts
        self._open: list[IntMatrix] = []

    def add(self, arcs: IntMatrix) -> None:
        """Those of an epoch."""
        self._epochs += 1
        self._open.append(np.array(np.unique(arcs[arcs != NONE], return_counts=True)))
        if self._epochs % self._length == 0:
            self._closed.append(_merged(self._open))
            self._open = []
        if len(self._closed) == MOST_BATCHES:
            self._closed = list(map(_merged, zip(*[iter(self._closed)] * 2, strict=True)))
            self._length *= 2

    def estimate(self, epoch_sweeps: int) -> Estimate:
        """By the method of batch means."""
        kept, size = self._closed[len(self._closed) // BURN_IN :], self._length * epoch_sweeps
        found, counts = np.hstack(kept)
        arcs, places = np.unique(found, return_inverse=True)
        means = np.bincount(places, counts / size) / len(kept)
        squares = np.bincount(places, (counts / size) ** 2) / len(kept)
        variances = np.maximum(squares - means**2, 0) / max(len(kept) - 1, 1)
        return Estimate(arcs, means, variances, len(kept) * size)

    def save(self) -> dict[str, NDArray[Any]]:
        batches = [*self._closed, _merged(self._open)]
        return {
            "batches": np.hstack(batches),
            "batch_ends": np.cumsum([each.shape[1] for each in batches]),
            "batch_epochs": np.array([self._length, self._epochs]),
        }

    def restore(self, saved: Mapping[str, NDArray[Any]]) -> None:
        *self._closed, last = np.split(saved["batches"], saved["batch_ends"][:-1], axis=1)
        self._open, (self._length, self._epochs) = [last], saved["batch_epochs"].tolist()


def _merged(batches: Sequence[IntMatrix]) -> IntMatrix:
    found, counts = np.hstack([np.zeros((2, 0), np.int64), *batches])
    arcs, places = np.unique(found, return_inverse=True)
    return np.array([arcs, np.bincount(places, counts)], np.int64)
