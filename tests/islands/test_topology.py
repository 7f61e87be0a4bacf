import subprocess
import sys

import pytest

from islands.topology import TOPOLOGIES, sources
from tests.support import ROOT


def test_ring_complete_and_none():
    assert sources("ring", 4, 0, 0) == [[3], [0], [1], [2]]
    assert sources("complete", 3, 0, 0) == [[1, 2], [0, 2], [0, 1]]
    assert sources("none", 3, 0, 0) == [[], [], []]


def test_random_draws_every_other_island_in_time_and_never_itself():
    draws = [sources("random", 4, 0, epoch) for epoch in range(60)]
    for island in range(4):
        seen = {tuple(draw[island]) for draw in draws}
        assert seen == {(other,) for other in range(4) if other != island}


def test_random_depends_on_the_seed_and_the_epoch_alone():
    assert sources("random", 30, 1, 2) == sources("random", 30, 1, 2)
    assert sources("random", 30, 1, 2) != sources("random", 30, 2, 2)


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_a_single_island_has_no_sources(topology):
    assert sources(topology, 1, 0, 0) == [[]]


def test_the_topologies_can_be_listed_without_importing_numpy():
    code = "import sys, islands.topology; assert 'numpy' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
