import numpy as np
import pytest

from distbn.scoring.formulas import IMPOSSIBLE
from distbn.scoring.scorer import (
    MOST_SLOTS,
    claim,
    compute_score,
    local_score,
    make_keys,
    make_scorer,
    score_graph,
    slot_for,
)
from tests.scoring.support import table_of
from tests.search.support import SCORES, row_of

TABLE = table_of([2, 3, 4, 2, 40, 3], rows=200)


def random_families(count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        child, *parents = rng.permutation(6)[: rng.integers(1, 5)]
        yield child, row_of(parents)


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("slots", [1, 12, MOST_SLOTS])
def test_a_cache_of_any_size_changes_no_score(score, slots):
    scorer, fresh = make_scorer(TABLE, score, slots=slots), make_scorer(TABLE, score)
    for family in random_families(400):
        assert local_score(scorer, *family) == compute_score(fresh.columns, fresh.formula, *family)
    assert len(scorer.cached) == len(scorer.keys.node) <= slots
    assert scorer.evaluations[0] == 400


def test_a_family_is_counted_once_and_asked_for_twice():
    scorer, parents = make_scorer(TABLE, "bic"), row_of([1, 2])
    first = local_score(scorer, 0, parents)
    scorer.columns.counts[:] = 0
    assert local_score(scorer, 0, parents) == first
    assert not scorer.columns.counts.any()
    assert scorer.evaluations[0] == 2


def test_a_slot_belongs_to_its_last_claimant():
    keys = make_keys(1)
    claims = [(0, []), (0, []), (1, []), (1, [0]), (1, [0]), (1, [0, 2]), (0, [])]
    fresh = [claim(keys, 0, node, row_of(parents)) for node, parents in claims]
    assert fresh == [True, False, True, True, False, True, True]


def test_families_spread_over_the_slots():
    keys = make_keys(1 << 14)
    pairs = [row_of([u, v]) for u in range(20) for v in range(u)]
    slots = {slot_for(keys, node, parents) for node in range(20, 30) for parents in pairs}
    assert 0 <= min(slots) <= max(slots) < 1 << 14
    assert len(slots) > 0.9 * 10 * len(pairs)


def test_the_cache_does_not_grow_with_a_wide_table():
    assert len(make_scorer(table_of([2] * 1000, rows=5), "bic").cached) == MOST_SLOTS


def test_a_table_past_the_limit_is_impossible():
    scorer = make_scorer(table_of([100, 100, 100, 101], rows=50), "k2")
    assert local_score(scorer, 0, row_of([1, 2])) > IMPOSSIBLE
    assert local_score(scorer, 0, row_of([1, 3])) == IMPOSSIBLE


def test_a_graph_scores_the_sum_of_its_families():
    scorer, scores = make_scorer(TABLE, "bic"), np.zeros(6, np.int64)
    graph = np.array([row_of(parents) for parents in ([], [0], [0, 1], [], [2, 3], [4])])
    assert score_graph(scorer, graph, scores) == scores.sum()
    assert scores.tolist() == [local_score(scorer, *family) for family in enumerate(graph)]
