import gc

import numpy as np
import pytest

from distbn.extend import ScoreContract
from distbn.graph.parent_sets import as_row
from distbn.registry import DISCRETE_SCORES, MDL
from distbn.scoring.cache import claim, make_keys, slot_for
from distbn.scoring.fixed_point import IMPOSSIBLE
from distbn.scoring.formulas import score_family
from distbn.scoring.scorer import (
    MOST_SLOTS,
    fits,
    local_score,
    score_extensions,
    score_graph,
    upper_bound,
)
from tests.scoring.support import counting, scorer_of, table_of

TABLE = table_of([2, 3, 4, 2, 40, 3], rows=200)


@pytest.mark.parametrize("name", [name for name in DISCRETE_SCORES if name != MDL])
class TestContract(ScoreContract):
    @pytest.fixture(autouse=True)
    def _score(self, name):
        self.score = name


def random_families(count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        child, *parents = rng.permutation(6)[: rng.integers(1, 5)]
        yield child, as_row(parents)


@pytest.mark.parametrize("score", DISCRETE_SCORES)
@pytest.mark.parametrize("slots", [1, 12, 4096])
def test_a_cache_of_any_size_changes_no_score(score, slots):
    scorer, fresh = scorer_of(TABLE, score)._replace(keys=make_keys(slots)), counting(TABLE, score)
    gc.collect()  # the backend alone must keep its arrays alive
    for family in random_families(400):
        assert local_score(scorer, *family) == score_family(*fresh, *family)
    assert scorer.evaluations[0] == 400


def test_a_family_is_computed_once_and_asked_for_twice():
    scorer, parents = scorer_of(TABLE, "bic"), as_row([1, 2])
    first = local_score(scorer, 0, parents)
    scorer.cached[slot_for(scorer.keys, 0, parents)] += 1
    assert local_score(scorer, 0, parents) == first + 1
    assert scorer.evaluations[0] == 2


def test_an_extension_is_left_out_only_if_its_bound_is_not_above_the_floor():
    scorer, scores = scorer_of(TABLE, "bic"), np.zeros(6, np.int64)
    floor = upper_bound(scorer, 0, as_row([1, 2]))
    score_extensions(scorer, 0, as_row([1]), np.arange(6) > 0, floor, scores)
    assert np.flatnonzero(scores != IMPOSSIBLE).tolist() == [3, 5]
    assert scorer.evaluations[0] == 4


def test_a_slot_belongs_to_its_last_claimant():
    keys = make_keys(1)
    claims = [(0, []), (0, []), (1, []), (1, [0]), (1, [0]), (1, [0, 2]), (0, [])]
    fresh = [claim(keys, 0, node, as_row(parents)) for node, parents in claims]
    assert fresh == [True, False, True, True, False, True, True]


def test_families_spread_over_the_slots():
    keys = make_keys(1 << 14)
    pairs = [as_row([u, v]) for u in range(20) for v in range(u)]
    slots = {slot_for(keys, node, parents) for node in range(20, 30) for parents in pairs}
    assert 0 <= min(slots) <= max(slots) < 1 << 14
    assert len(slots) > 0.9 * 10 * len(pairs)


def test_the_cache_does_not_grow_with_a_wide_table():
    assert len(scorer_of(table_of([2] * 1000, rows=5), "bic").cached) == MOST_SLOTS


def test_a_table_past_the_limit_is_impossible():
    scorer = scorer_of(table_of([100, 100, 100, 101], rows=50), "k2")
    assert local_score(scorer, 0, as_row([1, 2])) > IMPOSSIBLE
    assert local_score(scorer, 0, as_row([1, 3])) == IMPOSSIBLE
    assert [fits(scorer, 0, as_row([1, other])) for other in (2, 3)] == [True, False]


def test_a_graph_scores_the_sum_of_its_families():
    scorer, scores = scorer_of(TABLE, "bic"), np.zeros(6, np.int64)
    graph = np.array([as_row(parents) for parents in ([], [0], [0, 1], [], [2, 3], [4])])
    assert score_graph(scorer, graph, scores) == scores.sum()
    assert scores.tolist() == [local_score(scorer, *family) for family in enumerate(graph)]
