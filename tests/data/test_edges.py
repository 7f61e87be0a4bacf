"""Edges that the user gives, Hartemink's, and censored values."""

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.data.bins.hartemink import kept_edges
from distbn.data.evidence import read_rows
from distbn.data.options import ReadOptions
from distbn.data.read import read_table, read_with_uncoded
from distbn.data.table import BLANK, Variable
from distbn.errors import InputError
from tests.data.tables import notices, read_column, survey, variable

AGES = list(range(10, 90))


def measurements(rows=200, columns=3):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, columns))
    for column in range(1, columns):
        x[:, column] += np.tanh(2 * x[:, rng.integers(column)]) * 1.5
    group = np.where(x[:, 0] + rng.normal(size=rows) > 0.5, "a", "b")
    return pd.DataFrame(x).add_prefix("x").assign(g=group)


def sizes(reading, name):
    table = reading.table
    return np.bincount(table.codes[table.names.index(name)]).tolist()


@pytest.mark.parametrize(
    "cuts",
    [
        "x=18,40,65",
        ["x=18, 40, 65"],
        {"x": np.array([18, 40, 65])},
        {"x": [-np.inf, 18, 40, 65, np.inf]},
    ],
)
def test_given_edges_make_the_bins(cuts):
    reading = read_column(AGES, cuts=cuts)
    assert variable(reading, "x").states == ("<=18", "(18, 40]", "(40, 65]", ">65")
    assert sizes(reading, "x") == [9, 22, 25, 24]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cuts": "x=40,18"}, "--cuts of 'x'.*rise"),
        ({"cuts": "x=1,a"}, "--cuts of 'x'"),
        ({"cuts": "x="}, "--cuts of 'x'"),
        ({"cuts": {"x": [1, np.nan]}}, "--cuts of 'x'"),
        ({"cuts": [18, 40]}, "a column and its edges"),
        ({"cuts": ["x=1", "x=2"]}, "twice"),
        ({"cuts": {"x": range(200)}}, "limit"),
        ({"cuts": "y=1"}, "Unknown column 'y'"),
        ({"cuts": "p=1"}, "'p' cannot be.*binned"),
        ({"cuts": "x=1", "categorical": "x"}, "both --categorical and --cuts"),
    ],
)
def test_bad_edges_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        read_column(AGES, **options)


def test_hartemink_gives_bnlearns_bins():
    # table() of discretize(frame, "hartemink", breaks = 3, ibreaks = 20, idisc = "quantile")
    reading = read_table(measurements(), binning="hartemink", bins=3)
    expected = [[100, 30, 70], [70, 60, 70], [100, 20, 80]]
    assert [sizes(reading, f"x{column}") for column in range(3)] == expected


def information(first, second, weights):
    both = (first != BLANK) & (second != BLANK)
    joint = np.zeros((BLANK, BLANK))[:12, :12]
    np.add.at(joint, (first[both], second[both]), weights[both])
    expected = np.outer(joint.sum(1), joint.sum(0)) / joint.sum()
    return (joint[joint > 0] * np.log(joint[joint > 0] / expected[joint > 0])).sum()


@pytest.mark.parametrize("seed", range(3))
def test_hartemink_joins_the_bins_that_lose_least_with_weights_and_blanks(seed):
    rng, counts, wanted = np.random.default_rng(seed), [7, 3, 9], {0: 3, 2: 2}
    codes = [np.where(rng.random(150) < 0.2, BLANK, rng.integers(n, size=150)) for n in counts]
    weights = rng.random(150)
    found = kept_edges([each.astype(np.uint8) for each in codes], counts, wanted, weights)
    edges = {place: list(range(counts[place] - 1)) for place in wanted}
    while places := [place for place in wanted if len(edges[place]) >= wanted[place]]:
        for place in places:
            own, others = codes[place], codes[:place] + codes[place + 1 :]
            joined = [own - ((own > at) & (own != BLANK)) for at in range(len(edges[place]))]
            best = np.argmax([sum(information(c, o, weights) for o in others) for c in joined])
            codes[place] = joined[best]
            del edges[place][best]
    assert found == edges


def test_hartemink_reads_counts_as_repeated_rows_and_can_cut_on_training_rows():
    frame, counts = measurements(), np.arange(200) % 3
    repeated = read_table(frame.loc[frame.index.repeat(counts)], binning="hartemink").table
    counted = read_table(frame.assign(n=counts), binning="hartemink", counts="n").table
    whole, uncoded = read_with_uncoded(frame, ReadOptions.check({"binning": "hartemink"}))
    assert repeated.variables == counted.variables == uncoded.binned_on(counts).variables
    assert whole.table.variables != counted.variables


def test_given_edges_stay_in_a_fold():
    _, uncoded = read_with_uncoded(survey(), ReadOptions.check({"cuts": "age=40"}))
    assert uncoded.binned_on(np.arange(120) % 2).variables[0].cuts == (40,)


@pytest.mark.parametrize(
    ("further", "cuts", "counts"),
    [
        ([">90"] * 5 + ["<5"] * 2, (29, 49, 69), [22, 20, 20, 25]),
        (["90+", "≥ 95", "<=3"], (29, 49, 69), [21, 20, 20, 22]),
        ([">60"], (29, 49, 60), [20, 20, 11, 30]),
        ([">=60"], (29, 49, 59), [20, 20, 10, 31]),
        (["<35", "<12"], (35, 49, 69), [28, 14, 20, 20]),
        (["<8"] * 60, (8, 36, 62), [60, 27, 26, 27]),
        ([f"<{limit / 2}" for limit in range(15)], (29, 49, 69), [35, 20, 20, 20]),
    ],
)
def test_a_censored_value_lies_in_one_outer_bin(further, cuts, counts):
    reading = read_column(AGES + further)
    assert (variable(reading, "x").cuts, sizes(reading, "x")) == (cuts, counts)
    assert "Censored values" in notices(reading)


@pytest.mark.parametrize(
    "options", [{"binning": "uniform"}, {"binning": "hartemink"}, {"target": "p"}]
)
def test_no_method_divides_a_censored_value(options):
    cuts = variable(read_column([*AGES, "<40", ">45"], **options), "x").cuts
    assert 40 <= min(cuts) <= max(cuts) <= 45


def test_edges_that_must_divide_a_censored_value_are_refused():
    with pytest.raises(InputError, match=r"'>90'.*more than one bin"):
        read_column([*AGES, ">90"], cuts="x=50,95")
    with pytest.raises(InputError, match="'<60', '>30'"):
        read_column([*AGES, ">30", "<60"])


def test_a_later_censored_value_finds_its_bin_or_none():
    age = Variable("age", ("<=30", "(30, 50]", ">50"), (30, 50))
    cells = [">90", ">50", ">=50", "<30", "<31", "< 0,5", "51+"]
    assert list(map(age.code, cells)) == [2, 2, None, 0, None, 0, 2]
    assert read_rows(pd.DataFrame({"age": cells}), [age]).codes.tolist() == [
        [2, 2, -1, 0, -1, 0, 2]
    ]


def test_score_and_query_read_censored_values_as_learn_did():
    frame = pd.DataFrame({"age": AGES + [">90"] * 10, "old": [False] * 60 + [True] * 30})
    result = distbn.learn(frame, algorithm="hc", workers=1)
    assert distbn.score(result, frame) == pytest.approx(result.score)
    assert result.network.query("old", {"age": ">95"})["True"] > 0.95
