"""Which chain does what in which epoch. It follows from the settings and the number of nodes.

In epoch 0 each ladder searches for a start, and in epoch 1 the lists are made. Then come the
*rounds* of sweeps, one to an epoch, with swaps between them.
"""

from dataclasses import dataclass

FIRST_ROUND = 2
"""Its epoch."""
ROUND_WORK, ROUND_SWEEPS = 1000, (8, 96)
"""Nodes times sweeps in a round, so that it outweighs its messages, and its sweeps' limits."""
LEAST_ROUNDS = 64
FIRST_TUNING, CHECKS_PER_DOUBLING = 4, 8
KEPT_FAMILIES, KEPT_GRAPHS = 1_500_000, (2000, 30_000)
"""Nodes times graphs that the cold chains can hold together, and the limits of those graphs."""
SURVEYED_GRAPHS = 256
"""That a hot chain holds, for the tuning."""


@dataclass(frozen=True)
class Plan:
    nodes: int
    ladders: int
    temperatures: int
    most_sweeps: int
    tolerance: float | None  # None runs to `most_sweeps`
    round_sweeps: int

    @property
    def chains(self) -> int:
        return self.ladders * self.temperatures

    def place(self, chain: int) -> tuple[int, int]:
        """Its ladder and its rung, of which 0 is cold. Workers get the cold chains in turn."""
        return chain % self.ladders, chain // self.ladders

    def partner(self, chain: int, epoch: int) -> int | None:
        """Even and odd pairs take turns, so a graph keeps moving the same way along its ladder."""
        upwards = (self.place(chain)[1] + epoch) % 2 == 0
        other = chain + (self.ladders if upwards else -self.ladders)
        return other if epoch > FIRST_ROUND and 0 <= other < self.chains else None

    def capacity(self, chain: int) -> int:
        kept = _clipped(KEPT_FAMILIES // self.nodes, *KEPT_GRAPHS) // self.ladders
        return SURVEYED_GRAPHS if chain >= self.ladders else max(kept, SURVEYED_GRAPHS)


def round_sweeps(nodes: int) -> int:
    return _clipped(ROUND_WORK // nodes, *ROUND_SWEEPS)


def rounds_in(epochs: int) -> int:
    return max(epochs - FIRST_ROUND, 0)


def tuning_due(epochs: int) -> bool:
    """After the search, and whenever the rounds have doubled."""
    rounds = rounds_in(epochs)
    return epochs == 1 or (rounds >= FIRST_TUNING and rounds.bit_count() == 1)


def check_due(epochs: int) -> bool:
    rounds = rounds_in(epochs)
    spacing = (1 << rounds.bit_length() >> 1) // CHECKS_PER_DOUBLING
    return rounds > 0 and rounds % max(spacing, FIRST_TUNING) == 0


def _clipped(value: int, least: int, most: int) -> int:
    return min(max(value, least), most)
