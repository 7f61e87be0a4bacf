import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from distbn.graph.parent_sets import as_row, no_parents
from distbn.search.orderings.lists import make_lists, offer, offer_graph, touch
from distbn.search.problem import Candidate
from tests.search.orderings.support import entries, undominated

SETS = st.frozensets(st.integers(1, 6), min_size=1, max_size=4)


def lists_for(nodes):
    return make_lists(Candidate(no_parents(nodes), np.zeros(nodes, np.int64)))


@given(st.dictionaries(SETS, st.integers(-3, 12), min_size=5))
def test_a_list_holds_the_sets_that_beat_their_subsets_best_first(offers):
    lists, offered = lists_for(7), {frozenset(): 0}
    for parents, score in offers.items():
        offered[parents] = score
        assert offer(lists, 0, as_row(parents), score) == (parents in undominated(offered))
        assert not offer(lists, 0, as_row(parents), score)
        kept = entries(lists, 0)
        assert kept == undominated(offered)
        assert list(kept.values()) == sorted(kept.values(), reverse=True)
        assert lists.mentions[list(frozenset().union(*kept)), 0].all()
    assert lists.length.tolist() == [len(kept), *[1] * 6]


def test_a_full_list_drops_its_least_recently_used_set_but_never_its_last():
    lists = lists_for(500)
    capacity = lists.scores.shape[1]
    for parent in range(1, capacity):
        offer(lists, 0, as_row([parent]), parent)
    touch(lists, 0, list(entries(lists, 0)).index({1}))
    for parent in (capacity, capacity + 1):
        assert offer(lists, 0, as_row([parent]), parent)
    kept = [{parent} for parent in range(capacity + 1, 0, -1) if parent not in (2, 3)]
    assert list(entries(lists, 0)) == [*kept, set()]


def test_a_graph_offers_each_of_its_families():
    lists, graph = lists_for(3), np.array([as_row([]), as_row([0]), as_row([0, 1])])
    offer_graph(lists, Candidate(graph, np.array([0, -1, 5])))
    assert [list(entries(lists, node)) for node in range(3)] == [[set()], [set()], [{0, 1}, set()]]
