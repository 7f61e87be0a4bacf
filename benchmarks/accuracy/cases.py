"""The true networks, in two halves, and the tables that are drawn from them."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr

import distbn
from distbn.data.table import Variable
from distbn.model.assemble import Node, assemble

# By size, the networks go to one half and the other in turn. This was fixed before any run.
STANDARD = (
    *("survey", "asia", "sachs", "child", "insurance"),
    *("water", "alarm", "hailfinder", "hepar2", "win95pts"),
)
GENERATED = ("random-15", "ordinal-15", "ordinal-25", "random-25", "random-40", "ordinal-40")
HALVES = {"tuning": STANDARD[::2] + GENERATED[::2], "reported": STANDARD[1::2] + GENERATED[1::2]}
ROWS = (100, 500, 2_000, 10_000)
MOST_VARIABLES = {10_000: 30}
"""Past this, bnlearn's bootstrap takes minutes for one table."""


class Case(NamedTuple):
    network: str
    rows: int
    sample: int

    def __str__(self) -> str:
        return f"{self.network}-{self.rows}-{self.sample}"

    @property
    def truth(self) -> distbn.Network:
        return true_network(self.network)

    @property
    def frame(self) -> pd.DataFrame:
        """Each size has a seed of its own, so that no table is a part of another."""
        return self.truth.sample(self.rows, seed=self.rows + self.sample)


def cases(networks: Sequence[str], sizes: Sequence[int], samples: int) -> Iterator[Case]:
    for sample, rows, network in product(range(samples), sizes, networks):
        if len(true_network(network).variables) <= MOST_VARIABLES.get(rows, np.inf):
            yield Case(network, rows, sample)


@cache
def true_network(name: str) -> distbn.Network:
    if name in STANDARD:
        return distbn.load(name)
    kind, size = name.split("-")
    return _generated(kind, int(size), np.random.default_rng(GENERATED.index(name)))


def _generated(kind: str, size: int, rng: np.random.Generator) -> distbn.Network:
    """Up to three parents, and two to five states. The names do not give away the order."""
    names, arity = [f"v{number}" for number in rng.permutation(size)], rng.integers(2, 6, size)
    nodes = []
    for child, name in enumerate(names):
        count = min(child, rng.choice(4, p=[0.1, 0.45, 0.35, 0.1]))
        parents = rng.choice(child, count, replace=False)
        table = _TABLES[kind](arity[parents], arity[child], rng)
        variable = Variable(name, tuple(f"s{state}" for state in range(arity[child])))
        nodes.append(Node(variable, [names[parent] for parent in parents], table))
    return distbn.Network(assemble(nodes))


def _random_table(parents: Sequence[int], states: int, rng: np.random.Generator) -> NDArray:
    """Variables differ in how near to certain they are, so that no one prior is the true one."""
    concentration = np.exp(rng.uniform(np.log(0.2), np.log(2)))
    return rng.dirichlet(np.full(states, concentration), size=tuple(parents))


def _ordinal_table(parents: Sequence[int], states: int, rng: np.random.Generator) -> NDArray:
    """As for the answers to a survey: each parent shifts a normal variable, which is then cut."""
    mean = np.zeros(())
    for levels in parents:
        slope = rng.choice([-1, 1]) * rng.uniform(0.5, 1.5)
        mean = np.add.outer(mean, slope * np.linspace(-1, 1, levels))
    cuts = np.linspace(-2, 2, states + 1)[1:-1] + rng.normal(0, 0.3)
    return np.diff(ndtr(cuts - mean[..., None]), prepend=0, append=1)


_TABLES = {"random": _random_table, "ordinal": _ordinal_table}
