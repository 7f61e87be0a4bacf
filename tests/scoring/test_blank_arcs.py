from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from distbn.scoring.blank_arcs import MOST_NAMED, arcs_from_blanks, blank_warning
from tests.support import random_table

ROWS = 1000


def coins(names, seed=0):
    tosses = np.random.default_rng(seed).choice(["heads", "tails"], (ROWS, len(names)))
    return pd.DataFrame(tosses, columns=list(names))


def blank_from(frame, row):
    """With a further column, since a row of nothing but blanks is skipped."""
    return frame[:row].reindex(frame.index).assign(site=np.where(frame.index % 2, "north", "south"))


def named(frame, arcs):
    return arcs_from_blanks(read_table(frame).table, Dag(frame.columns, arcs))


def test_coins_that_are_blank_together_are_joined_by_blanks_alone():
    frame = blank_from(coins("abc"), 900)
    arcs = distbn.learn(frame, algorithm="hc").network.arcs
    assert len(arcs) == 2
    assert named(frame, arcs) == arcs
    assert named(frame, [("a", "c"), ("b", "c")]) == [("a", "c"), ("b", "c")]


@pytest.mark.parametrize("gate_arc", [("smokes", "brand"), ("brand", "smokes")])
def test_a_skip_pattern_is_named_but_not_a_dependence_among_its_answers(gate_arc):
    frame = coins(["smokes", "brand", "inhales"]).assign(filter=lambda frame: frame.brand)
    frame.loc[frame.smokes == "tails", ["brand", "inhales", "filter"]] = None
    skipped = [gate_arc, ("brand", "inhales")]
    assert named(frame, [*skipped, ("brand", "filter")]) == sorted(skipped)


def test_a_dependence_that_shows_only_given_another_parent_is_not_named():
    frame = coins("abd").assign(c=lambda frame: np.where(frame.a == frame.b, "same", "not"))
    frame = blank_from(frame, 800)
    assert named(frame, [("a", "c"), ("b", "c"), ("d", "c")]) == [("d", "c")]


def test_an_arc_that_nothing_supports_is_not_blamed_on_blanks():
    frame = coins("ab")
    frame.loc[:99, "a"] = None
    assert named(frame, [("a", "b")]) == []


def test_columns_that_are_never_answered_together_are_named():
    frame = coins("ab")
    frame.loc[:499, "a"] = frame.loc[500:, "b"] = None
    assert named(frame, [("a", "b")]) == [("a", "b")]


def test_a_complete_table_has_none():
    table = random_table(0)
    assert arcs_from_blanks(table, Dag(table.names, [("v000", "v001"), ("v002", "v001")])) == []


def test_weights_and_interventions_decide_which_answers_count():
    """The answers agree in 100 rows and differ in 100 more."""
    frame = coins("a").assign(b=lambda frame: frame.a)[:300]
    frame.loc[100:199, "b"] = frame.a.map({"heads": "tails", "tails": "heads"})
    table, dag = read_table(blank_from(frame, 200)).table.select("ab"), Dag("ab", [("a", "b")])
    agree = np.arange(300) < 100
    assert arcs_from_blanks(table, dag) == [("a", "b")]
    assert arcs_from_blanks(replace(table, counts=1 + 4 * agree), dag) == []
    assert arcs_from_blanks(replace(table, case_weights=0.2 + agree), dag) == []
    assert arcs_from_blanks(replace(table, intervened=np.outer([0, 1], agree) > 0), dag) == []
    assert arcs_from_blanks(replace(table, intervened=np.outer([1, 0], agree) > 0), dag) != []


def test_the_warning_names_the_arcs_and_the_mend():
    short = blank_warning([("a", "b\x1b"), ("b", "c")])
    assert short.startswith("Only blanks support 2 arcs: a -> b\\x1b, b -> c. With")
    assert "--missing em" in short
    long = blank_warning([("a", f"b{number}") for number in range(MOST_NAMED + 3)])
    assert "and 3 more. The report names them all." in long
