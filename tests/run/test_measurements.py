"""Runs that keep measurements as numbers, from the table to the folder."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import distbn
from distbn.cli import app
from distbn.errors import InputError
from tests.model.test_regressions import FRAME, MIXED

OPTIONS = {"numeric": "gaussian", "islands": 2}
QUICK = OPTIONS | {"generations": 2}
NUMBERS = FRAME[["x", "y", "z"]]
WIDE = pd.DataFrame(np.random.default_rng(0).normal(size=(25, 30))).add_prefix("v")


@pytest.mark.parametrize(
    "design", [{}, {"counts": "n"}, {"survey_weights": "n"}, {"interventions": "do"}]
)
def test_a_run_is_scored_fitted_and_resumed_alike(design, tmp_path):
    extra = {"n": np.arange(60) % 3 + 1, "do": ["y"] * 10 + [""] * 50}
    frame = FRAME.assign(**{name: extra[name] for name in design.values()})
    result = distbn.learn(frame, out=tmp_path, rank_normal=["z"], **QUICK, **design)
    stored = (tmp_path / "network.json").read_bytes()
    assert distbn.score(tmp_path, frame, **design) == pytest.approx(result.score)
    refitted = distbn.fit(tmp_path, frame, **design)
    assert refitted.settings["score"] == result.settings["score"]
    pd.testing.assert_frame_equal(
        refitted.network.coefficients("z"), result.network.coefficients("z")
    )
    distbn.learn(frame, out=tmp_path, resume=True)
    assert (tmp_path / "network.json").read_bytes() == stored


@pytest.mark.parametrize("frame", [NUMBERS, FRAME])
def test_units_and_the_order_of_columns_do_not_change_the_network(frame):
    plain = distbn.learn(frame, **OPTIONS).network
    other = frame.assign(x=frame.x * 1e-9, z=frame.z * 1e9 + 3e11).iloc[:, ::-1]
    scaled = distbn.learn(other, **OPTIONS).network
    assert plain.arcs
    assert scaled.arcs == plain.arcs
    first, second = (network.sample(20) for network in (plain, scaled))
    assert list((second.z - 3e11) / 1e9) == pytest.approx(list(first.z), abs=1e-6)


@pytest.mark.parametrize(
    ("frame", "notice"),
    [
        (NUMBERS.assign(copy=FRAME.x), "linear functions of each other: copy, x"),
        (FRAME.assign(total=FRAME.x + FRAME.y), "linear functions of each other: total, x, y"),
        (FRAME.assign(w=FRAME.z * (FRAME.h == "yes")), "No variance is left.*'w' given 'h'"),
        (WIDE, "only 25 rows for 30 variables"),
    ],
)
def test_bad_numbers_give_a_notice_and_finite_files(frame, notice, tmp_path, caplog):
    result = distbn.learn(frame, out=tmp_path, **QUICK)
    assert re.search(notice, caplog.text)
    assert np.isfinite(result.score)
    for name in ("network.json", "run.json"):
        assert not re.search("NaN|Infinity", (tmp_path / name).read_text("utf-8"))
    spread = distbn.load(tmp_path).sample(2000).std(numeric_only=True)
    assert list(spread) == pytest.approx(list(frame[spread.index].std()), rel=0.25)


@pytest.mark.parametrize(
    ("change", "arc", "notice"),
    [
        ({"w": 2 * FRAME.x}, ("w", "y"), "share a slope.*'y' given 'w', 'x'"),
        ({"w": np.where(FRAME.y > 0, "high", "low")}, ("y", "w"), "log odds.*'w' given 'y'"),
        ({"w": ["rare"] * 2 + ["usual"] * 58}, ("w", "y"), "of their own.*'y' given 'w', 'x'"),
    ],
)
def test_fit_says_where_the_rows_settle_nothing(change, arc, notice, caplog):
    distbn.fit(MIXED, FRAME, numeric="gaussian")
    assert not re.search(notice, caplog.text)
    network = distbn.fit([*MIXED, arc], FRAME.assign(**change), numeric="gaussian").network
    assert re.search(notice, caplog.text)
    assert np.isfinite(network.coefficients(arc[1])).all(axis=None)


def test_a_rare_state_that_fits_by_chance_wins_no_arc():
    x, y = np.random.default_rng(0).normal(size=(2, 300))
    y[:3] = x[:3]
    frame = pd.DataFrame({"x": x, "y": y + x, "h": ["rare"] * 3 + ["usual"] * 297})
    assert [set(arc) for arc in distbn.learn(frame, **OPTIONS).network.arcs] == [{"x", "y"}]


def test_numbers_whose_slopes_would_overflow_are_refused_by_name():
    frame = NUMBERS.assign(x=FRAME.x * 1e-200, z=FRAME.z * 1e200)
    with pytest.raises(InputError, match=r"beyond 1e50.*: x, z\."):
        distbn.learn(frame, continuous=["x", "z"], **OPTIONS)


def test_the_command_names_the_form_of_the_score_that_it_used(tmp_path):
    distbn.fit(MIXED, FRAME, numeric="gaussian", out=tmp_path / "run")
    FRAME.to_csv(tmp_path / "data.csv", index=False)
    arguments = ["score", str(tmp_path / "run"), str(tmp_path / "data.csv"), "--json"]
    settings = json.loads(CliRunner().invoke(app, arguments).stdout)["settings"]
    assert settings == {"score": "bic-pooled", "ess": 1, "penalty": 1.3}


def test_a_mixed_table_with_fewer_rows_than_columns_gets_few_arcs_by_chance(caplog):
    labels = (WIDE.iloc[:, :5] > 0).set_axis(list("abcde"), axis=1)
    frame = WIDE.iloc[:, 5:].join(labels)
    assert len(distbn.learn(frame, **OPTIONS).network.arcs) <= 3
    assert "so low a penalty" not in caplog.text
    distbn.learn(frame, penalty=1, max_parents=1, generations=1, **OPTIONS)
    assert "so low a penalty" in caplog.text


def test_few_rows_get_their_notice_if_there_are_blanks_too(caplog):
    frame = WIDE.iloc[:8, :9].assign(v0=WIDE.v0.mask(WIDE.index == 0))
    distbn.learn(frame, continuous=list(frame), **QUICK)
    assert caplog.text.count("only 8 rows for 9 variables") == 1


def test_no_label_explains_what_is_left_of_a_derived_column():
    x, y = np.random.default_rng(0).normal(size=(2, 1000))
    frame = pd.DataFrame({"x": x, "y": y, "total": x + y, "h": ["no", "yes"] * 500})
    arcs = [("x", "total"), ("y", "total")]
    without, more = (
        distbn.score(each, frame, numeric="gaussian") for each in (arcs, [*arcs, ("h", "total")])
    )
    assert more < without


def test_arcs_that_only_blanks_support_are_found_beside_measurements(caplog):
    rng = np.random.default_rng(0)
    skipped = rng.random(300) < 0.3
    answers = {name: np.where(skipped, None, rng.choice(["no", "yes"], 300)) for name in "ab"}
    frame = pd.DataFrame({**answers, "x": rng.normal(size=300), "y": rng.normal(size=300)})
    knowledge = {"required": [("x", "b"), ("a", "b"), ("a", "y")]}
    distbn.learn(frame, knowledge=knowledge, **QUICK)
    assert "Only blanks support 1 arc: a -> b." in caplog.text


def test_a_mixed_table_s_rows_count_towards_threads(monkeypatch, caplog):
    monkeypatch.setattr("distbn.run.workers._usable_cpus", lambda: 2)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(4000, 3)).cumsum(axis=1), columns=list("xyz"))
    with caplog.at_level("INFO", "distbn"):
        distbn.learn(frame, **QUICK)
        assert "threads" not in caplog.text
        threaded = distbn.learn(mixed := frame.assign(z=frame.z > 0), **QUICK)
    assert "on 2 threads" in caplog.text
    alone = distbn.learn(mixed, workers=1, **QUICK)
    assert (threaded.score, threaded.network.arcs) == (alone.score, alone.network.arcs)


def test_more_parents_than_rows_get_a_notice(caplog):
    distbn.fit([(name, "v0") for name in WIDE.columns[1:]], WIDE, numeric="gaussian")
    assert re.search("too few rows.*'v0' given", caplog.text)


def test_a_start_may_have_more_parents_than_a_table_could():
    start = [(name, "v0") for name in WIDE.columns[1:18]]
    assert distbn.learn(WIDE, start=start, **QUICK).score >= distbn.score(
        start, WIDE, numeric="gaussian"
    )


def test_a_network_s_own_reading_overrules_numeric_with_a_notice(caplog):
    network = distbn.fit(MIXED, FRAME, numeric="gaussian").network
    distbn.score(network, FRAME, numeric="gaussian")
    assert "is not used" not in caplog.text
    assert distbn.fit(network, FRAME, numeric="bin").network.measurements == ["x", "y", "z"]
    assert "--numeric is not used" in caplog.text


def test_the_strict_model_gets_a_notice_if_all_is_binned(caplog):
    distbn.learn(NUMBERS, mixed="strict", algorithm="hc")
    assert "--mixed strict has no effect" in caplog.text


def test_the_labels_in_xmlbif_give_the_edges_of_bins(tmp_path):
    frame = NUMBERS.assign(x=NUMBERS["x"].mask(NUMBERS.index < 20))
    first = distbn.fit([("x", "y")], frame)
    first.network.export(path := tmp_path / "binned.xmlbif")
    again = distbn.fit(path, frame)
    assert again.score == distbn.score(path, frame) == first.score
    assert again.network.probabilities("y").equals(first.network.probabilities("y"))
    labels = first.network.sample(100)
    assert distbn.score(path, labels) == distbn.score(first.network, labels)


@pytest.mark.parametrize("suffix", ["bif", "xdsl", "net"])
@pytest.mark.parametrize("use", [distbn.fit, distbn.score])
def test_bins_without_their_edges_are_explained(suffix, use, tmp_path, caplog):
    frame = pd.DataFrame({"x": np.arange(300) / 7, "y": np.arange(300) / 3})
    distbn.fit([("x", "y")], frame).network.export(path := tmp_path / f"binned.{suffix}")
    use(path, frame[:50])
    assert "No row has a state that the network has for x, y" in caplog.text
    with pytest.raises(InputError, match="lacks their edges: give the run's folder"):
        use(path, frame)


def test_pgmpy_s_name_of_a_gaussian_score_keeps_the_numbers():
    learner = distbn.StructureLearner(scoring_method="bic-g", islands=2).fit(NUMBERS)
    assert learner.network_.measurements == ["x", "y", "z"]
    with pytest.raises(InputError, match="is for measurements"):
        learner.set_params(numeric="bin").fit(NUMBERS)
