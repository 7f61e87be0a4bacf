import numpy as np
import pytest
from hypothesis import given

from distbn.scoring.formulas import IMPOSSIBLE
from distbn.scoring.scorer import compute_score, make_scorer
from distbn.scoring.sweep import make_sweep, score_extensions
from tests.scoring.support import families
from tests.search.support import SCORES, row_of


@pytest.mark.parametrize("score", [*SCORES, "mdl"])
@given(family=families())
def test_a_sweep_gives_the_same_bits_as_one_family_at_a_time(score, family):
    table, child, parents = family
    columns, formula, *_ = make_scorer(table, score, slots=1)
    sweep, nodes = make_sweep(columns), np.arange(len(table.variables))
    candidates, scores = (nodes != child) & (nodes != 3), np.zeros(len(nodes), np.int64)
    for some in (parents, parents[1:]):  # the second starts from the first one's leavings
        score_extensions(sweep, columns, formula, child, row_of(some), candidates, scores)
        assert scores.tolist() == [
            compute_score(columns, formula, child, row_of([*some, other]))
            if candidates[other] and other not in some
            else IMPOSSIBLE
            for other in nodes
        ]
