import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distbn.classify.archive import (
    Point,
    contribution,
    greatest_contributor,
    make_archive,
    offer,
)
from distbn.graph.parent_sets import no_parents

POINTS = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=1, max_size=60)


def archive_of(points, capacity=100):
    """Each graph is marked with its place among the points."""
    archive = make_archive(capacity, 1)
    for number, point in enumerate(points):
        offer(archive, np.full_like(no_parents(1), number), Point(*point))
    return archive


def points_in(archive):
    members = archive.members()
    return list(zip(members.mdls.tolist(), members.costs.tolist(), strict=True))


@given(POINTS)
def test_it_holds_the_first_network_at_each_point_that_none_dominates(points):
    beaten = {p for p in points for q in points if q != p and q[0] <= p[0] and q[1] <= p[1]}
    expected, archive = sorted(set(points) - beaten), archive_of(points)
    assert points_in(archive) == expected
    assert archive.members().graphs[:, 0, 0].tolist() == list(map(points.index, expected))


@given(POINTS)
def test_a_contribution_is_the_hypervolume_lost_without_the_member(points):
    archive = archive_of([*points, (-1, 40), (40, -1)])
    scaled = (np.array(points_in(archive)) + 1) / 41
    whole = moocore.hypervolume(scaled, ref=[1.1, 1.1])
    lost = [
        whole - moocore.hypervolume(np.delete(scaled, member, axis=0), ref=[1.1, 1.1])
        for member in range(len(scaled))
    ]
    assert [contribution(archive, member) for member in range(len(lost))] == pytest.approx(lost)
    assert lost[greatest_contributor(archive)] == pytest.approx(max(lost))


def test_a_full_archive_drops_its_least_contributor_but_never_an_end():
    archive = archive_of([(0, 100), (100, 0), (40, 40), (39, 90)], capacity=3)
    assert points_in(archive) == [(0, 100), (40, 40), (100, 0)]
