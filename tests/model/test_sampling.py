import numpy as np
import pytest

from distbn.data.table import Variable
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.load import load
from distbn.model.network import model_of
from distbn.model.sampling import sample_table
from tests.model.networks import joint, network_of, random_network


@pytest.mark.parametrize("seed", range(3))
def test_rows_follow_the_joint_distribution(seed):
    network, rows = random_network(seed, size=4, density=0.7), 200_000
    expected = joint(network)
    counts = np.zeros(expected.shape)
    np.add.at(counts, tuple(sample_table(model_of(network), rows, seed).codes), 1)
    assert (abs(counts - rows * expected) < 5 * np.sqrt(rows * expected) + 2).all()


def test_impossible_rows_are_never_drawn():
    rows = load("asia").sample(20_000)
    assert ((rows.either == "yes") == ((rows.tub == "yes") | (rows.lung == "yes"))).all()


def test_the_seed_decides_the_rows():
    network = random_network(0)
    assert network.sample(50).equals(network.sample(50, seed=0))
    assert not network.sample(50).equals(network.sample(50, seed=1))


def test_the_missing_state_is_drawn_as_nan():
    variable = Variable("a", ("x", "y", "(missing)"), missing=2)
    network = network_of([variable], Dag("a"), np.random.default_rng(1))
    column = network.sample(20_000)["a"]
    assert list(column.cat.categories) == ["x", "y"]
    assert column.isna().mean() == pytest.approx(network.probabilities("a").iloc[0, 2], abs=0.02)


@pytest.mark.parametrize(
    ("rows", "seed", "message"), [(0, 0, "from 1 to"), (10**12, 0, "from 1 to"), (5, -1, "seed")]
)
def test_bad_requests_are_refused(rows, seed, message):
    with pytest.raises(InputError, match=message):
        random_network(0).sample(rows, seed)
