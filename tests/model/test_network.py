import pytest

from distbn.errors import InputError
from distbn.model.load import load


def test_a_network_describes_itself():
    asia = load("asia")
    assert repr(asia) == "<Network of 8 variables and 8 arcs>"
    assert asia.states("smoke") == ["yes", "no"]
    assert asia.parents("dysp") == ["bronc", "either"]
    assert asia.probabilities("smoke").to_numpy().tolist() == [[0.5, 0.5]]
    assert asia.probabilities("lung").loc["no", "yes"] == 0.01
    assert asia.probabilities("dysp").index.names == ["bronc", "either"]
    assert asia.probabilities("dysp").loc[("no", "yes"), "yes"] == 0.7


def test_what_a_network_hands_out_is_a_copy():
    asia = load("asia")
    table = asia.probabilities("smoke")
    table.iloc[0, 0] = 9
    assert asia.probabilities("smoke").iloc[0, 0] == 0.5


@pytest.mark.parametrize("method", ["states", "parents", "probabilities"])
def test_an_unknown_variable_gets_a_suggestion(method):
    with pytest.raises(InputError, match="Did you mean 'smoke'"):
        getattr(load("asia"), method)("smokes")
