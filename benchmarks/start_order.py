"""Whether BVD-MPSO's published accuracy could come from a start that knew the true order.

Its first particles take only arcs that go forward in an order. The rest of the search is unchanged.
"""

from collections.abc import Iterator, Sequence

import numpy as np

import distbn
from benchmarks.support import parser, print_table
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from distbn.graph.metrics import compare
from distbn.jit import Flags
from distbn.registry import find_score
from distbn.scoring.graphs import score_dag
from distbn.search.bvd_mpso import BvdMpso, BvdMpsoSettings
from distbn.search.problem import Problem
from distbn.search.rng import make_rng

NETWORK, ROWS = "alarm", 3000


class OrderedStart(BvdMpso):
    order: Sequence[str] = ()

    def start(self, halt: Flags) -> None:
        optional = self.problem.rules.optional
        unordered = optional.copy()
        if self.order:
            place = np.array([self.order.index(name) for name in self.problem.table.names])
            optional &= place[:, None] > place
        super().start(halt)
        optional[:] = unordered


def learn(problem: Problem, order: Sequence[str]) -> Dag:
    search = OrderedStart(
        problem, BvdMpsoSettings(), make_rng(np.random.SeedSequence(problem.seed))
    )
    search.order = order
    while not search.finished:
        search.step(np.zeros(1, bool))
    return problem.dag_of(search.best.graph)


def rows(seeds: int) -> Iterator[list[str]]:
    network, k2 = distbn.load(NETWORK), find_score("k2")
    table, truth = read_table(network.sample(ROWS)).table, Dag(network.variables, network.arcs)
    orders = {
        "None": lambda seed: (),
        "Random": lambda seed: np.random.default_rng([seed, 1]).permutation(truth.nodes).tolist(),
        "True": lambda seed: truth.topological_order,
    }
    for label, order in orders.items():
        found = [learn(Problem(table, k2, seed), order(seed)) for seed in range(seeds)]
        scores = np.array([score_dag(table, dag, k2) for dag in found])
        gaps = (scores - score_dag(table, truth, k2)) / np.log(10)
        wrong = [compare(dag, truth).shd_dag for dag in found]
        yield [label, *(f"{np.mean(x):.1f} ± {np.std(x, ddof=1):.1f}" for x in (gaps, wrong))]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--seeds", type=int, default=20)
    header = ["Order of the start", "K2 above the truth's, base 10", "Wrong arcs"]
    print_table(header, rows(arguments.parse_args().seeds))
