import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distbn.graph.parent_sets import as_row
from distbn.search.orderings.lists import added_since, offer, offer_families, offer_graph, revert
from distbn.search.problem import Candidate
from tests.search.orderings.support import all_entries, entries, lists_for, undominated
from tests.search.support import set_of

# Nodes 64 apart have the same bit in a signature, and that of 63 is the sign.
SETS = st.frozensets(st.sampled_from([1, 2, 63, 65, 127, 129]), min_size=1, max_size=4)


def offer_some(lists, rng, count, nodes):
    for node in rng.choice(nodes, count).tolist():
        parents = set(rng.integers(10, 200, size=rng.integers(1, 3)).tolist())
        offer(lists, node, as_row(parents), int(rng.integers(1, 10**9)))


def original_and_copy(nodes):
    original = lists_for(nodes)
    return original, lists_for(nodes)._replace(mentions=original.mentions)


def state_of(lists):
    in_use = np.arange(lists.scores.shape[1]) < lists.length[:, None]
    arrays = lists.sets, lists.scores, lists.signatures, lists.added_at
    return [*(each[in_use].tolist() for each in arrays), lists.length.tolist(), lists.clock[0]]


@given(st.dictionaries(SETS, st.integers(-3, 12), min_size=5))
def test_a_list_holds_the_sets_that_beat_their_subsets_best_first(offers):
    lists, offered = lists_for(130), {frozenset(): 0}
    for parents, score in offers.items():
        offered[parents] = score
        assert offer(lists, 0, as_row(parents), score) == (parents in undominated(offered))
        assert not offer(lists, 0, as_row(parents), score)
        kept = entries(lists, 0)
        assert kept == undominated(offered)
        assert list(kept.values()) == sorted(kept.values(), reverse=True)
        assert lists.mentions[list(frozenset().union(*kept)), 0].all()
        signatures = [sum({1 << parent % 64 for parent in each}) for each in kept]
        assert lists.signatures[0, : len(kept)].view(np.uint64).tolist() == signatures
    assert lists.length.tolist() == [len(kept), *[1] * 129]


@pytest.mark.parametrize("seed", range(3))
def test_a_full_list_drops_its_older_sets_but_never_its_best_or_its_last(seed):
    lists, rng = lists_for(1000), np.random.default_rng(seed)
    capacity, evictions = lists.scores.shape[1], 0
    scores, kept = [0, 2000, *rng.permutation(np.arange(1, 999)).tolist()], []
    for parent in range(1, 1000):  # so a parent's number is also the time of its offer
        if len(kept) + 1 == capacity:
            mean, evictions = np.mean(kept[1:]), evictions + 1
            kept = [kept[0], *(each for each in kept[1:] if each > mean)]
        kept = sorted([*kept, parent], key=lambda each: -scores[each])
        assert offer(lists, 0, as_row([parent]), scores[parent])
        assert lists.sets[0, : lists.length[0], 0].tolist() == [*kept, -1]
    assert evictions > 3
    assert kept[0] == 1


def test_a_graph_offers_each_of_its_families():
    lists, graph = lists_for(3), np.array([as_row([]), as_row([0]), as_row([0, 1])])
    offer_graph(lists, Candidate(graph, np.array([0, -1, 5])))
    assert [list(entries(lists, node)) for node in range(3)] == [[set()], [set()], [{0, 1}, set()]]


def test_reverting_undoes_the_changes_of_the_copy_and_brings_those_of_the_original():
    (original, copy), rng = original_and_copy(1000), np.random.default_rng(0)
    for _ in range(4):
        offer_some(original, rng, 400, [0, 1])
        offer_some(copy, rng, 800, [1, 2])
        wanted = state_of(original)
        revert(copy, original)
        assert state_of(copy) == state_of(original) == wanted
        assert not len(added_since(copy, original).nodes)


def test_the_sets_added_since_a_revert_are_those_that_the_original_lacks():
    (original, copy), rng = original_and_copy(200), np.random.default_rng(0)
    for _ in range(4):
        offer_some(original, rng, 40, [0, 1])
        revert(copy, original)
        offer_some(copy, rng, 60, [1, 2, 5])
        added = added_since(copy, original)
        found = zip(added.nodes, map(set_of, added.sets), added.scores, strict=True)
        assert list(found) == [
            (node, *entry)
            for node in range(200)
            for entry in entries(copy, node).items()
            if entry not in entries(original, node).items()
        ]
        offer_families(original, added)
        assert all_entries(original) == all_entries(copy)
