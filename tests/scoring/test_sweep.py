import numpy as np
import pytest
from hypothesis import given

from distbn.graph.parent_sets import as_row
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.formulas import score_family
from distbn.scoring.sweep import make_sweep, sweep_extensions
from tests.scoring.support import counting, families
from tests.search.support import SCORES


@pytest.mark.parametrize("score", [*SCORES, "mdl"])
@given(family=families())
def test_a_sweep_gives_the_same_bits_as_one_family_at_a_time(score, family):
    table, child, parents = family
    columns, formula = counting(table, score)
    sweep, nodes = make_sweep(columns), np.arange(len(table.variables))
    candidates, scores = (nodes != child) & (nodes != 3), np.zeros(len(nodes), np.int64)
    for some in (parents, parents[1:]):  # the second starts from the first one's leavings
        sweep_extensions(
            sweep, columns, formula, child, as_row(some), candidates, IMPOSSIBLE, scores
        )
        assert scores.tolist() == [
            score_family(columns, formula, child, as_row([*some, other]))
            if candidates[other] and other not in some
            else IMPOSSIBLE
            for other in nodes
        ]
