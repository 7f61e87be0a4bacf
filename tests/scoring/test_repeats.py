from collections import Counter

import numpy as np
import pytest

from distbn.data.table import Table
from distbn.graph.parent_sets import as_row
from distbn.jit import WORD
from distbn.scoring.counting import count_by_bits, count_by_rows, index_columns
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.formulas import score_family
from distbn.scoring.repeats import FEWEST_ROWS, fold_repeats
from distbn.scoring.sweep import make_sweep, sweep_extensions
from tests.scoring.support import counted_by, counting, table_of, tally
from tests.search.support import SCORES


def repetitive(arity, distinct, rows=FEWEST_ROWS + 1):
    rng = np.random.default_rng(distinct)
    picks = rng.choice(distinct, rows, p=rng.dirichlet([0.3] * distinct))
    return table_of(arity, distinct).take(picks)


def weight_of_each_row(table, weights):
    total = Counter()
    for row, weight in zip(table.codes.T.tolist(), weights.tolist(), strict=True):
        total[tuple(row)] += weight
    return total


@pytest.mark.parametrize("distinct", [1, 3, 500, 9000])
@pytest.mark.parametrize("arity", [[2], [3, 2, 5, 4], [255] * 20, [2] * 130])
def test_folding_keeps_each_rows_count_in_words_of_one_weight(arity, distinct):
    table = repetitive(arity, distinct)
    folded, weights = fold_repeats(table)
    assert folded.rows < table.rows / 2
    assert weight_of_each_row(folded, weights) == Counter(map(tuple, table.codes.T.tolist()))
    assert weights.tolist() == sorted(weights.tolist(), reverse=True)
    assert np.array_equal(weights, np.repeat(weights[::WORD], WORD)[: folded.rows])


def test_rows_that_differ_only_in_the_first_of_many_columns_stay_apart():
    codes = np.zeros((100, FEWEST_ROWS), np.uint8)
    codes[0, ::3] = 1
    table = Table(table_of([2] * 100, 1).variables, codes)
    assert weight_of_each_row(*fold_repeats(table)) == Counter(map(tuple, codes.T.tolist()))


@pytest.mark.parametrize(
    "table", [table_of([2, 2], FEWEST_ROWS - 1), table_of([30] * 8, FEWEST_ROWS)]
)
def test_a_short_or_varied_table_is_left_as_it_is(table):
    folded, weights = fold_repeats(table)
    assert folded is table
    assert weights.tolist() == [1] * table.rows


@pytest.mark.parametrize("kernel", [count_by_bits, count_by_rows])
@pytest.mark.parametrize("parents", [[], [0], [0, 2, 3]])
def test_a_folded_table_gives_the_plain_tally(kernel, parents):
    table = repetitive([3, 2, 5, 30, 4], 2000)
    columns = index_columns(*fold_repeats(table))
    assert counted_by(kernel, columns, 1, parents) == tally(table, 1, parents)


@pytest.mark.parametrize("score", SCORES)
def test_a_sweep_of_a_folded_table_gives_the_scores_of_the_whole(score):
    table = repetitive([3, 2, 40, 5, 2, 4, 3], 9000, rows=60_000)
    folded, formula = counting(table, score)
    whole, sweep, scores = index_columns(table), make_sweep(folded), np.zeros(7, np.int64)
    assert folded.weights[0] > 1
    for parents in ([], [0, 3, 4, 5], [0, 3], [2], [4]):
        others = [other for other in range(7) if other not in (1, *parents)]
        sweep_extensions(
            sweep, folded, formula, 1, as_row(parents), np.arange(7) != 1, IMPOSSIBLE, scores
        )
        alone = [score_family(whole, formula, 1, as_row([*parents, each])) for each in others]
        assert scores[others].tolist() == alone
