import numpy as np
import pytest

from distbn.graph.parent_sets import as_row
from distbn.scoring.counting import STRETCH
from distbn.scoring.crosstab import cross_tabulate, fits_crosstab, make_crosstab
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.formulas import score_family
from distbn.scoring.lanes import make_lanes
from distbn.scoring.sweep import make_sweep, sweep_extensions
from tests.scoring.support import counting, table_of
from tests.search.support import SCORES


@pytest.mark.parametrize("rows", [1, 64, 1000, STRETCH * 64, 2 * STRETCH * 64 + 1])
@pytest.mark.parametrize("parents", [[], [0], [0, 3, 4]])
def test_each_cell_counts_every_state_of_its_rows(rows, parents):
    table = table_of([3, 2, 40, 5, 1, 4], rows=rows)
    columns = counting(table, "bic")[0]
    lanes = make_lanes(columns)
    crosstab, family = make_crosstab(lanes), [*parents, 1]
    cross_tabulate(crosstab, lanes, columns, 1, as_row(parents))
    one_hot = np.hstack([np.eye(table.arity[v])[table.codes[v]] for v in (0, 1, 3, 4, 5)])
    cells = np.ravel_multi_index(table.codes[family], table.arity[family])
    expected = np.zeros(crosstab.counts.shape)
    np.add.at(expected[:, : one_hot.shape[1]], cells, one_hot)
    assert np.array_equal(crosstab.counts, expected)


@pytest.mark.parametrize("score", [*SCORES, "mdl"])
def test_a_sweep_gives_the_same_bits_by_either_path(score):
    table = table_of([3, 2, 40, 5, 2, 4, 3], rows=3000)
    columns, formula = counting(table, score)
    sweep, scores, paths = make_sweep(columns), np.zeros(7, np.int64), []
    for parents in ([], [0, 3, 4, 5], [0, 3], [2], [4]):
        others = [other for other in range(7) if other not in (1, *parents)]
        sweep_extensions(
            sweep, columns, formula, 1, as_row(parents), np.arange(7) != 1, IMPOSSIBLE, scores
        )
        alone = [score_family(columns, formula, 1, as_row([*parents, each])) for each in others]
        assert scores[others].tolist() == alone
        paths.append(fits_crosstab(columns, 1, as_row(parents)))
    assert paths == [True, False, True, False, True]
