import networkx as nx
import numpy as np
import pytest

from distbn.graph.parent_sets import as_row, no_parents
from distbn.search.orderings.regions import cover
from tests.search.matrices.support import rng_of


def graph_of(skeleton):
    return np.array([as_row(u for u in skeleton[v] if u < v) for v in range(len(skeleton))])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("arcs", [0, 50, 200])
def test_a_region_follows_arcs_while_it_can_and_starts_at_a_least_covered_node(seed, arcs):
    skeleton, covered = nx.gnm_random_graph(80, arcs, seed), np.zeros(80, int)
    regions = cover(graph_of(skeleton), 14, 12, rng_of(seed))
    assert regions.shape == (12, 14)
    for region in regions.tolist():
        for place, node in enumerate(region):
            outside = sorted(set(skeleton) - set(region[:place]))
            least = [each for each in outside if covered[each] == covered[outside].min()]
            assert node in (nx.node_boundary(skeleton, region[:place]) or least)
            covered[node] += 1


@pytest.mark.parametrize("nodes", [1, 2, 9])
def test_a_region_larger_than_the_network_holds_each_node_once(nodes):
    regions = cover(graph_of(nx.complete_graph(nodes)), 14, 3, rng_of(0))
    assert np.sort(regions).tolist() == [list(range(nodes))] * 3


def test_the_seed_alone_decides_the_regions():
    first, again, other = (cover(no_parents(60), 10, 3, rng_of(seed)) for seed in (0, 0, 1))
    assert first.tolist() == again.tolist() != other.tolist()
