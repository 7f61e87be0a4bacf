"""The counting kernels beside a bare AND-and-popcount loop, in billions of words a second.

A kernel's words are those that one popcount for each cell of its tables would read. The sweep
counts many tables at once and gets much by subtraction, so it can pass the bare loop. Repeated rows
are not folded here, so that all three read the same words.
"""

import time
from collections.abc import Callable

import numba
import numpy as np

import distbn
from benchmarks.support import parser, print_table
from distbn.data.read import read_table
from distbn.model.network import model_of
from distbn.registry import find_score
from distbn.scoring.bits import popcount
from distbn.scoring.counting import count_by_bits, index_columns
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.formulas import make_formula
from distbn.scoring.sweep import make_sweep, sweep_extensions
from distbn.search.problem import Problem


@numba.njit
def bare(bit_sets: np.ndarray, times: int) -> int:
    total = 0
    for turn in range(times):
        first, second = bit_sets[turn % 8], bit_sets[8 + turn % 7]
        for word in range(len(first)):
            total += popcount(first[word] & second[word])
    return total


@numba.njit
def each_family(columns: tuple, graph: np.ndarray) -> int:
    cells = 0
    for node in range(len(graph)):
        cells += count_by_bits(columns, node, graph[node]) * columns.arity[node]
    return cells


def rate(count_words: Callable[[], int]) -> float:
    count_words()
    start, words = time.process_time(), 0
    while time.process_time() - start < 1:
        words += count_words()
    return words / (time.process_time() - start) / 1e9


def measure(rows: int) -> list[str]:
    """On the families of Alarm's true network."""
    problem = Problem(read_table(distbn.load("alarm").sample(rows)).table, find_score("bic"), 0)
    columns = index_columns(problem.table)  # in the shuffled order that numbers the graph
    graph = problem.graph_of(model_of(distbn.load("alarm")).dag)
    sweep, formula = make_sweep(columns), make_formula(problem.table)
    (lanes, words), scores = columns.bit_sets.shape, np.zeros(problem.size, np.int64)
    cells = each_family(columns, graph)

    def loop() -> int:
        bare(columns.bit_sets, 10_000)
        return 10_000 * words

    def sweeps() -> int:
        for node, others in enumerate(problem.rules.optional):
            sweep_extensions(sweep, columns, formula, node, graph[node], others, IMPOSSIBLE, scores)
        return cells * lanes * words

    rates = rate(loop), rate(lambda: each_family(columns, graph) * words), rate(sweeps)
    return [f"{rows:,}", *(f"{value:.1f}" for value in rates)]


if __name__ == "__main__":
    parser(__doc__).parse_args()
    print_table(
        ["Rows", "Bare loop", "One family", "Sweep"], map(measure, (5000, 100_000, 1_000_000))
    )
