"""A declared order of states is kept, and changes no result."""

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.data.options import ReadOptions
from distbn.data.read import read_table
from distbn.data.stacking import read_tables
from distbn.run.identity import Identity

ORDER = ["low", "medium", "high"]


def tables(blanks=0.0):
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=(4, 150))
    for row in (1, 2, 3):
        codes[row] = np.where(rng.random(150) < 0.5, codes[row - 1], codes[row])
    plain = pd.DataFrame(np.array(ORDER)[codes.T], columns=list("abcd"))
    plain = plain.mask(rng.random(plain.shape) < blanks)
    return plain, plain.astype(pd.CategoricalDtype([*ORDER, "never"], ordered=True))


@pytest.mark.parametrize(
    ("learn", "blanks"),
    [
        (lambda data: distbn.learn(data, workers=1), 0.1),
        (lambda data: distbn.learn(data, missing="em", workers=1), 0.2),
        (lambda data: distbn.learn_ensemble(data, algorithm="hc", resamples=3, workers=1), 0),
        (lambda data: distbn.learn_pareto(data, "d", algorithm="tan", workers=1), 0.1),
    ],
    ids=["learn", "em", "ensemble", "pareto"],
)
def test_the_order_changes_nothing_else(learn, blanks):
    plain, ordered = map(learn, tables(blanks))
    assert ordered.network.states("b")[:3] == ORDER != plain.network.states("b")[:3]
    assert (ordered.network.arcs, ordered.score) == (plain.network.arcs, plain.score)
    assert getattr(ordered, "error", None) == getattr(plain, "error", None)
    answers = [each.network.query("b", {"a": "low", "c": "high"}) for each in (plain, ordered)]
    assert list(answers[1].index[:3]) == ORDER
    assert answers[0].to_dict() == pytest.approx(answers[1].to_dict())


def test_a_stored_network_keeps_it_in_samples(tmp_path):
    distbn.learn(tables()[1], algorithm="hc", workers=1, out=tmp_path)
    column = distbn.load(tmp_path).sample(20).a
    assert column.dtype == pd.CategoricalDtype(ORDER, ordered=True)


def test_a_checkpoint_does_not_tell_the_tables_apart():
    plain, ordered = map(read_table, tables(0.1))
    assert ordered.table.variables[0].states == (*ORDER, "missing")
    assert Identity.of("learn", plain, {}, "") == Identity.of("learn", ordered, {}, "")
    assert plain.table.fingerprint() == ordered.table.fingerprint()


def test_stacked_tables_keep_it():
    stacked = read_tables(tables(), ReadOptions.check({})).table
    assert stacked.variables[0].states == tuple(ORDER)


def test_a_run_of_release_0_1_resumes_though_censored_values_were_states():
    frame = pd.DataFrame({"age": [*range(40), ">90"], "p": ["a", "b"] * 20 + ["a"]})
    as_then = read_table(frame, codebook={"columns": {"age": {"states": [">90"]}}})
    assert as_then.table.variables[0].states[-1] == ">90"
    now, saved = (Identity.of("learn", each, {}, "") for each in (read_table(frame), as_then))
    now.require_same(saved.model_copy(update={"release": "0.1.0"}), (), "run")
    with pytest.raises(distbn.InputError, match="other values in 'age'; --codebook differs"):
        now.require_same(saved, (), "run")
