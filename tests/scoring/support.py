"""Tables and families on both sides of the kernels' thresholds, and their plain tally."""

from collections import Counter, defaultdict
from math import prod

import numpy as np
from hypothesis import strategies as st

from distbn.data.table import Table, Variable
from distbn.graph.parent_sets import as_row
from distbn.limits import MAX_TABLE_CELLS
from distbn.registry import find_score
from distbn.scoring.score import IndexedTable
from distbn.scoring.scorer import make_scorer


def table_of(arity, rows, seed=0):
    """Skewed, so that some cells are crowded and some states never show."""
    rng = np.random.default_rng(seed)
    codes = [rng.choice(states, rows, p=rng.dirichlet([0.5] * states)) for states in arity]
    variables = [Variable(f"v{v:03}", tuple(map(str, range(n)))) for v, n in enumerate(arity)]
    return Table(tuple(variables), np.array(codes, np.uint8))


@st.composite
def families(draw, states=(1, 2, 2, 3, 4, 7, 32, 33, 255)):
    """A table, a child and its parents. Rows straddle a word, and a byte's count."""
    arity = draw(st.lists(st.sampled_from(states), min_size=2, max_size=9))
    rows = draw(st.sampled_from([1, 2, 7, 63, 64, 65, 128, 255, 256, 257, 1500]))
    child, *others = draw(st.permutations(range(len(arity))))
    parents = others[: draw(st.integers(0, 5))]
    while prod(arity[v] for v in (child, *parents)) > MAX_TABLE_CELLS:
        parents.pop()
    return table_of(arity, rows, draw(st.integers(0, 999))), child, sorted(parents)


def counting(table, score, ess=1.0):
    """The columns and the formula that a score's kernels work on."""
    data = IndexedTable(table)
    return data.columns, find_score(score, ess).create(data).formula(table)


def scorer_of(table, score, ess=1.0):
    backend = find_score(score, ess).create(IndexedTable(table)).make_backend()
    return make_scorer(backend, len(table.names))


def tally(table, child, parents):
    """The child's counts under each configuration that occurs, in no particular order."""
    seen = defaultdict(lambda: [0] * table.arity[child])
    for row in table.codes.T.tolist():
        seen[tuple(row[parent] for parent in parents)][row[child]] += 1
    return Counter(map(tuple, seen.values()))


def counted_by(kernel, columns, child, parents):
    configurations, states = kernel(columns, child, as_row(parents)), columns.arity[child]
    counts = columns.counts[: configurations * states].reshape(-1, states)
    return Counter(tuple(row) for row in counts.tolist() if any(row))
