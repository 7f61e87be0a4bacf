import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.data.read import read_table
from distbn.data.table import Variable
from distbn.errors import InputError
from distbn.graph.dag import Dag
from distbn.model.fit import fit
from tests.model.networks import joint, network_of, random_network

ASIA = distbn.load("asia")
VARIABLES = [
    Variable("age", ("<=20", "(20, 40]", "(40, 60]", ">60", "missing"), (20.0, 40.0, 60.0), 4),
    Variable("grade", ("high", "low", "medium")),
    Variable("kids", ("0", "1", "2", "10")),
    Variable("size", ("S", "M", "L"), ordered=True),
    Variable("cars", ("0", "1", "2+")),
    Variable("years", ("1-4", "5-9", "10-19")),
    Variable("3", ("False", "True")),
]
NAMES = [each.name for each in VARIABLES]
MIXED = network_of(VARIABLES, Dag(NAMES, [("age", "3"), ("kids", "3")]), np.random.default_rng(0))


def test_likelihoods_and_sets():
    lung = ASIA.query("lung", {"smoke": {"yes": 0.8, "no": 0.2}})
    assert lung["yes"] == pytest.approx(0.082)
    for states in (["yes"], {"yes"}, ("yes",), np.array(["yes"]), {"yes": 3}):
        assert ASIA.query("lung", {"smoke": states})["yes"] == pytest.approx(0.1)


@pytest.mark.parametrize("seed", range(5))
def test_likelihoods_weigh_the_joint_distribution(seed):
    network, rng = random_network(seed), np.random.default_rng(seed)
    weights = {name: rng.random(len(network.states(name))) for name in ("v0", "v2", "v5")}
    given = {name: pd.Series(each, network.states(name)) for name, each in weights.items()}
    expected = np.einsum("abcdef,a,c,f->a", joint(network), *weights.values())
    np.testing.assert_allclose(network.query("v0", given), expected / expected.sum())


@pytest.mark.parametrize(
    ("name", "value", "shares"),
    [
        ("age", slice(20, 60), [0, 1, 1, 0, 0]),
        ("age", ">=40", [0, 0, 1, 1, 0]),
        ("age", "35..50", [0, 0.25, 0.5, 0, 0]),
        ("age", "10..", [0.5, 1, 1, 1, 0]),
        ("age", "(20, 40]..", [0, 1, 1, 1, 0]),
        ("age", [18, 70.5], [1, 0, 0, 1, 0]),
        ("kids", ">1", [0, 0, 1, 1]),
        ("kids", slice(None, 2), [1, 1, 1, 0]),
        ("kids", pd.Interval(0, 2), [0, 1, 1, 0]),
        ("kids", range(2), [1, 1, 0, 0]),
        ("cars", ">=1", [0, 1, 1]),
        ("cars", "1..3", [0, 1, 0.5]),
        ("years", ">=5-9", [0, 1, 1]),
        ("size", "<L", [1, 1, 0]),
        ("size", slice("M", "L"), [0, 1, 1]),
    ],
)
def test_a_range_counts_each_state_by_its_share(name, value, shares):
    expected = MIXED.query(name) * shares
    np.testing.assert_allclose(MIXED.query(name, {name: value}), expected / expected.sum())


def test_a_range_that_cuts_a_bin_says_so():
    (note,) = MIXED.query("3", {"age": "35..60"}).attrs["notes"]
    assert "age=25% of (20, 40] or (40, 60]" in note


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("grade", "hgih", "no state 'hgih'. Did you mean 'high'"),
        ("grade", ["low", "meduim"], "Did you mean 'medium'"),
        ("grade", "high..low", "no declared order"),
        ("size", ">XL", "cannot end at 'XL'"),
        ("kids", "3..9", "no state lies in that range"),
        ("age", "50..45", "no state lies in that range"),
        ("age", None, "its value is missing"),
    ],
)
def test_ignored_evidence_warns_and_is_refused_if_strict(name, value, reason):
    with pytest.warns(UserWarning, match=f"{name}: .*{reason}") as caught:
        answer = MIXED.query("3", {name: value})
    assert caught[0].filename == __file__
    assert answer.equals(MIXED.query("3"))
    assert list(answer.attrs["ignored"]) == [name]
    with pytest.raises(InputError, match=reason):
        MIXED.query("3", {name: value}, strict=True)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"given": {"smoke": {"yes": -1, "no": 1}}}, "must be a number, 0 or more"),
        ({"given": {"smoke": {"yes": "often"}}}, "must be a number"),
        ({"given": {"smoke": []}}, "rules out every state"),
        ({"given": [{"smoke": "yes"}]}, "use `predict`"),
        ({"do": {"smoke": "yse"}}, "Cannot set smoke.*Did you mean 'yes'"),
        ({"do": {"lung": "yes"}}, "both asked about and set"),
        ({"do": {"smoke": "yes"}, "given": {"smoke": "no"}}, "both given and set"),
        ({"interval": 95}, "such as 0.95"),
        ({"interval": 0.95}, "distbn fit"),
        ({"average": True}, "an ensemble or a posterior"),
    ],
)
def test_a_bad_question_is_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        ASIA.query("lung", **keywords)


def test_names_and_values_may_be_as_a_frame_had_them():
    expected = MIXED.query("kids", {"3": "True"})
    for name, value in [(3, True), (np.int64(3), np.True_), (3.0, 1)]:
        assert MIXED.query("kids", {name: value}).equals(expected)
    assert MIXED.states(3) == ["False", "True"]
    assert MIXED.probabilities(np.int8(3)).equals(MIXED.probabilities("3"))
    assert MIXED.effect("kids", 3, baseline=np.float32(2)).attrs["baseline"] == "2"
    assert MIXED.query([3, "kids"]).index.unique(0).tolist() == ["3", "kids"]


def test_a_row_of_a_frame_is_evidence_on_the_other_variables():
    row = pd.DataFrame({"age": [31.5], "kids": [2], 3: [1], "id": [7]}).iloc[0]
    with pytest.warns(UserWarning, match="id: it is no variable"):
        assert MIXED.query(3, row).equals(MIXED.query("3", {"age": "(20, 40]", "kids": "2"}))


@pytest.mark.parametrize("seed", range(4))
def test_the_most_probable_states_are_the_largest_cell(seed):
    network = random_network(seed)
    cells = joint(network)[0] / joint(network)[0].sum()
    for names, part in [(None, cells), (["v1", "v2"], cells.sum(axis=(2, 3, 4)))]:
        found = network.most_probable(names, {"v0": "c"})
        codes = tuple(network.states(name).index(state) for name, state in found.items())
        assert codes == np.unravel_index(part.argmax(), part.shape)
        assert found.attrs["probability"] == pytest.approx(part.max())


def test_an_answer_from_very_few_rows_says_so(caplog):
    frame = pd.DataFrame({"x": ["rare"] * 3 + ["usual"] * 300, "y": ["a", "b", "b"] * 101})
    network = fit(read_table(frame).table, Dag("xy", [("x", "y")]))
    assert network.probabilities("y", rows=True)["rows"].to_dict() == {"rare": 3, "usual": 300}
    network.query("y", {"x": "usual"})
    network.query("x", {"y": "a"})
    assert "few rows" not in caplog.text
    network.query("y", {"x": "rare"})
    assert "very few rows: 3 in the table of y" in caplog.text


@pytest.mark.parametrize("value", [None, pd.NA, 999, "999.0"])
def test_a_code_for_no_answer_is_called_missing(value):
    variables = [Variable("age", ("<=50", ">50"), (50.0,), na=("999",)), VARIABLES[1]]
    network = network_of(variables, Dag(["age", "grade"], []), np.random.default_rng(0))
    with pytest.raises(InputError, match="its value is missing"):
        network.query("grade", {"age": value}, strict=True)
