"""Data files with blanks for EM, counts, survey weights and interventions."""

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn import InputError
from distbn.campaign.measures import error_rate
from distbn.data.evidence import read_held_out
from distbn.data.options import ReadOptions
from distbn.model.network import model_of
from tests.campaign.support import measure, plan, run

MEASURES = ("arcs", "score", "mdl", "held_out_log_likelihood", "error", "search_error")
RNG = np.random.default_rng(0)
ASIA = distbn.load("asia")
ROWS = ASIA.sample(400, 1).astype(str)
BLANKED = ROWS.mask(RNG.random(ROWS.shape) < 0.2)
WEIGHTS = RNG.integers(1, 6, len(ROWS))
SET = RNG.choice(["", "dysp", "xray;smoke"], len(ROWS))


def spec(folder, frame, keys, entries='"hc"'):
    frame.to_csv(folder / "f.csv", index=False)
    return f'data = {{ file = "f.csv", {keys} }}\nalgorithms = [{entries}]'


def test_counts_give_the_cells_of_the_expanded_table(tmp_path):
    frame = ROWS.assign(size=RNG.normal((ROWS.bronc == "yes") * 1.0).round(2))
    keys, entries = 'target = "bronc", folds = 3', '"hc", { classifier = "tan" }'
    counted = spec(tmp_path, frame.assign(n=WEIGHTS), f'{keys}, counts = "n"', entries)
    assert plan(tmp_path, counted).grid.datasets[0].rows == WEIGHTS.sum()
    cells = measure(tmp_path, counted)
    expanded = spec(tmp_path, frame.loc[frame.index.repeat(WEIGHTS)], keys, entries)
    for ours, theirs in zip(cells, measure(tmp_path, expanded), strict=True):
        assert ours["arcs"] == theirs["arcs"]
        for name in set(MEASURES[1:]) & set(theirs):
            assert ours[name] == pytest.approx(theirs[name], rel=1e-9)


def test_a_test_file_has_weights_of_its_own(tmp_path):
    test = ROWS[:200].assign(w=WEIGHTS[200:] * 10.5)
    test.to_csv(tmp_path / "t.csv", index=False)
    keys = 'target = "bronc", test = "t.csv", survey_weights = "w"'
    text = spec(tmp_path, ROWS.assign(w=WEIGHTS), keys, '{ classifier = "naive-bayes" }')
    (cell,) = measure(tmp_path, text)
    options = {"algorithm": "naive-bayes", "survey_weights": "w"}
    network = distbn.learn_pareto(tmp_path / "f.csv", "bronc", **options).network
    wrong = network.predict(test, "bronc").prediction != test.bronc
    assert cell["error"] == pytest.approx(np.average(wrong, weights=test.w))
    assert cell["error"] != pytest.approx(wrong.mean())


def test_blanks_are_learned_from_by_em_and_unobserved_in_a_test_file(tmp_path):
    BLANKED[:200].to_csv(tmp_path / "t.csv", index=False)
    keys = 'target = "bronc", test = "t.csv", missing = "em", truth = "asia"'
    entries = '{ classifier = "tan" }, "hc", { ensemble = "hc", resamples = 3 }'
    cells = measure(tmp_path, spec(tmp_path, BLANKED, keys, entries))
    network = distbn.learn_pareto(BLANKED, "bronc", algorithm="tan", missing="em").network
    test = BLANKED[:200].dropna(subset="bronc")
    wrong = network.predict(test, "bronc").prediction != test.bronc
    assert list(cells[0]["arcs"]) == network.arcs
    assert cells[0]["error"] == pytest.approx(wrong.mean())
    for cell in cells:
        assert -2.5 < cell["held_out_log_likelihood"] < -1.5
        assert abs(cell["gap"]) < 80
        assert "trace" not in cell


def test_a_test_file_that_lacks_a_column_is_refused_under_em(tmp_path):
    BLANKED.drop(columns="xray").to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(InputError, match=r"t\.csv has no values for: xray"):
        plan(tmp_path, spec(tmp_path, BLANKED, 'test = "t.csv", missing = "em"'))


@pytest.mark.parametrize("frame", [ROWS, BLANKED.assign(bronc=ROWS.bronc)])
def test_a_variable_that_was_set_says_nothing_of_its_parents(frame):
    """`dysp` is the only child of `bronc`, and has no children."""
    model = model_of(ASIA)

    def error(frame, **options):
        settings = ReadOptions.check({"missing": "em", **options})
        table = read_held_out(frame, list(model.variables.values()), settings)
        return error_rate(model, table, "bronc")

    cause = np.array(["", "dysp", "bronc"])[np.arange(len(frame)) % 3]
    unobserved = frame.assign(dysp=frame.dysp.mask(cause == "dysp"))[cause != "bronc"]
    assert error(frame.assign(set=cause), interventions="set") == error(unobserved) > error(frame)
    assert error(frame.assign(set="bronc"), interventions="set") is None


def test_a_cell_learns_as_learn_does_from_interventions(tmp_path):
    (cell,) = measure(tmp_path, spec(tmp_path, ROWS.assign(set=SET), 'interventions = "set"'))
    result = distbn.learn(tmp_path / "f.csv", algorithm="hc", score="bic", interventions="set")
    assert (list(cell["arcs"]), cell["score"]) == (result.network.arcs, result.score)


@pytest.mark.parametrize(
    ("entry", "keys", "refused"),
    [
        ('"pgmpy-hc"', 'missing = "em", folds = 400', "pgmpy-hc on f-400: .* table's blanks"),
        ('"pgmpy-hc"', 'counts = "n", interventions = "set"', "weights or interventions"),
        ('{ command = ["true"] }', 'survey_weights = "n"', "true on f-400: .* table's weights"),
        ('{ function = "mine.py:f" }', 'counts = "n", interventions = "set"', "'s interventions"),
        ('{ algorithm = "pgmpy-hc", knowledge = "k.toml" }', "folds = 1", "no `knowledge`"),
    ],
)
def test_what_a_learner_cannot_take_is_refused_at_planning(tmp_path, entry, keys, refused):
    (tmp_path / "mine.py").write_text("def f(table, weights=None): return []")
    frame = ROWS.assign(n=WEIGHTS, set=SET)
    frame.loc[0, "xray"] = None
    with pytest.raises(InputError, match=refused):
        plan(tmp_path, spec(tmp_path, frame, keys, entry))


def test_a_function_gets_blanks_weights_and_interventions(tmp_path):
    (tmp_path / "mine.py").write_text(
        "def f(table, weights, interventions):\n"
        f"    table.assign(n=weights, set=interventions.dysp).to_csv({str(tmp_path / 'got')!r})\n"
        "    return []"
    )
    keys = 'missing = "em", counts = "n", interventions = "set"'
    frame = BLANKED.assign(n=WEIGHTS, set=SET, dysp=ROWS.dysp, xray=ROWS.xray, smoke=ROWS.smoke)
    measure(tmp_path, spec(tmp_path, frame, keys, '{ function = "mine.py:f" }'))
    got = pd.read_csv(tmp_path / "got")
    assert got.lung.isna().tolist() == BLANKED.lung.isna().tolist()
    assert (got.n.tolist(), got.set.tolist()) == (WEIGHTS.tolist(), (SET == "dysp").tolist())


def test_all_options_work_together(tmp_path):
    keys = 'missing = "em", keep_missing = "asia", counts = "n", survey_weights = "w", '
    keys += 'interventions = "set", target = "bronc", folds = 2'
    frame = BLANKED.assign(n=WEIGHTS, w=WEIGHTS[::-1], set=SET)
    _, results = run(tmp_path, spec(tmp_path, frame, keys, '"hc", { classifier = "tan" }'))
    assert results.status.tolist() == ["ok"] * 4
    assert results.error.between(0.05, 0.45).all()


def test_beliefs_guide_the_search_but_are_no_part_of_the_measured_score(tmp_path):
    (tmp_path / "k.toml").write_text('beliefs = [["smoke", "asia", 0.999999]]')
    entry = '{ algorithm = "hc", knowledge = "k.toml" }'
    (cell,) = measure(tmp_path, spec(tmp_path, ROWS, "folds = 1", entry))
    assert ("smoke", "asia") in cell["arcs"]
    network = distbn.learn(ROWS, algorithm="hc", score="bic", knowledge=tmp_path / "k.toml").network
    assert cell["score"] == distbn.score(network, ROWS, score="bic")
    assert "trace" not in cell
