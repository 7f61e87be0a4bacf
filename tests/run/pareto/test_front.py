import json
from pathlib import Path

import pandas as pd
import pytest

import distbn
from distbn import InputError
from distbn.data.read import read_table
from distbn.data.table import stratified_folds
from tests.classify.support import iris, refitted_errors
from tests.support import as_frame, random_table

FRAME = as_frame(random_table(7, variables=9, rows=200, parents=4))
TARGET = "v001"
QUICK = {"generations": 6, "migrate_every": 2, "islands": 3}
STORED = Path(__file__).parent / "fixtures" / "run-v1"


def learned(frame=FRAME, **options):
    return distbn.learn_pareto(frame, TARGET, **QUICK | options)


def story(result):
    arcs = [result.member(index).arcs for index in result.front.index]
    return result.front.to_dict(), arcs, result.picked, result.evaluations


@pytest.fixture(scope="module")
def result():
    return learned()


def test_the_front_trades_mdl_for_error(result):
    assert len(result.front) > 2
    assert (result.front.mdl.diff()[1:] > 0).all()
    assert (result.front.error.diff()[1:] < 0).all()
    assert (result.score, result.error) == tuple(result.front.iloc[result.picked, :2])


def test_no_baseline_beats_the_default_front(result):
    assert list(result.baselines.index) == ["naive-bayes", "tan", "hc"]
    for name, row in result.baselines.iterrows():
        assert ((result.front.mdl <= row.mdl) & (result.front.error <= row.error)).any()
        assert learned(algorithm=name).front.to_numpy().tolist() == [row.tolist()]


def test_every_saved_member_loads_and_has_the_figures_of_its_row(result, tmp_path):
    result.save(tmp_path)
    front = pd.read_csv(tmp_path / "front.csv")
    pd.testing.assert_frame_equal(front, result.front)
    assert list(front.columns) == ["mdl", "error", "arcs"]
    table = read_table(FRAME).table
    target = table.names.index(TARGET)
    folds = stratified_folds(table.codes[target], 10, seed=0)
    for row in front.itertuples():
        network = distbn.load(tmp_path / "front" / f"{row.Index}.json")
        assert len(network.arcs) == row.arcs
        assert distbn.score(network, FRAME, score="mdl") == pytest.approx(row.mdl)
        assert len(network.predict(FRAME, TARGET)) == len(FRAME)
    parents = [list(map(table.names.index, network.parents(name))) for name in table.names]
    assert refitted_errors(table, parents, target, folds) / table.rows == pytest.approx(row.error)
    assert distbn.load(tmp_path).arcs == result.member(result.picked).arcs


def test_the_report_draws_the_front_and_the_baselines(tmp_path):
    name = "<b>class</b>"
    distbn.learn_pareto(FRAME.rename(columns={TARGET: name}), name, out=tmp_path, **QUICK)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for words in (
        "Naive Bayes, 8 arcs",
        "TAN, 15 arcs",
        "Hill climbing, ",
        "(picked)",
        "optimistic",
    ):
        assert words in page
    assert name not in page


def test_a_pick_changes_nothing_but_the_network(result):
    last = len(result.front) - 1
    for pick, index in [("mdl", 0), ("error", last), (1, 1)]:
        other = learned(pick=pick)
        assert other.front.equals(result.front)
        assert other.picked == index
        assert other.network.arcs == result.member(pick).arcs


@pytest.mark.parametrize("algorithm", ["mopso-bn", "mopso-bn+refine"])
def test_one_objective_alone_gives_one_network_that_is_best_in_it(algorithm):
    short, accurate = (
        learned(algorithm=algorithm, generations=20, set={"objective": objective})
        for objective in ("mdl", "error")
    )
    assert len(short.front) == len(accurate.front) == 1
    assert short.score < accurate.score
    assert accurate.error < short.error


def test_the_order_of_the_columns_does_not_matter_but_the_seed_does(result):
    assert story(learned(FRAME.iloc[:, ::-1])) == story(result)
    assert story(learned(seed=1)) != story(result)


@pytest.mark.slow
def test_ray_gives_the_same_validation(ray_instance):
    options = {"target": TARGET, "learner": "pareto", "generations": 2, "folds": 3}
    here, spread = (distbn.validate(FRAME, workers=each, **options) for each in (1, 2))
    assert spread.folds.equals(here.folds)
    assert spread.predictions.equals(here.predictions)


def test_with_migration_the_published_runs_share_their_archives():
    apart, joined = (
        learned(algorithm="mopso-bn", topology=topology, migrants=500).history
        for topology in ("none", "complete")
    )
    best_at_first = joined[joined.epoch == 0].best.min()
    assert (joined[joined.epoch == 1].best <= best_at_first).all()
    assert not joined.best.equals(apart.best)


def test_the_published_method_pools_ten_unconnected_runs():
    result = distbn.learn_pareto(FRAME, TARGET, algorithm="mopso-bn", generations=12)
    assert result.evaluations == 10 * 100 * 12
    assert result.history.island.nunique() == 10
    assert not result.history.immigrants.any()
    assert result.history.best.min() == result.front.mdl[0]


def test_knowledge_holds_in_every_member():
    knowledge = {"required": [["v000", TARGET]], "tiers": [["v003", "v004"], [TARGET]]}
    result = learned(knowledge=knowledge, max_parents=2)
    for network in map(result.member, result.front.index):
        assert "v000" in network.parents(TARGET)
        assert not {(TARGET, "v003"), (TARGET, "v004")} & set(network.arcs)
        assert max(len(network.parents(name)) for name in network.variables) <= 2


def test_a_resumed_run_ends_as_an_unbroken_one(result, tmp_path):
    learned(generations=3, out=tmp_path)
    resumed = learned(out=tmp_path, resume=True)
    assert story(resumed) == story(result)
    assert len(list((tmp_path / "front").iterdir())) == len(result.front)
    with pytest.raises(InputError, match="--folds was 10, and is now 5"):
        learned(out=tmp_path, resume=True, folds=5)


def test_a_pick_past_the_end_does_not_lose_the_search(result, tmp_path):
    with pytest.raises(InputError, match=r"past the end.*--resume"):
        learned(out=tmp_path, pick=99)
    assert story(learned(out=tmp_path, resume=True)) == story(result)


def test_a_budget_counts_networks():
    result = learned(algorithm="mopso-bn", max_evaluations=900)
    assert (result.evaluations, result.stopped_because) == (900, "evaluations")


@pytest.mark.parametrize("algorithm", ["mopso-bn", "mopso-bn+refine"])
def test_with_no_time_there_is_still_a_lawful_network(algorithm):
    knowledge = {"required": [["v000", TARGET]]}
    result = learned(algorithm=algorithm, time_limit=1e-9, knowledge=knowledge)
    assert result.stopped_because == "time limit"
    assert ("v000", TARGET) in result.network.arcs


def test_a_folder_of_format_1_opens_and_is_what_a_run_still_writes(tmp_path):
    front = pd.read_csv(STORED / "front.csv")
    for index, arcs in front.arcs.items():
        assert len(distbn.load(STORED / "front" / f"{index}.json").arcs) == arcs
    distbn.learn_pareto(iris().iloc[:, [0, 1, 4]], "target", exhaustive=True, out=tmp_path)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "front.csv"), front)
    old, new = (json.loads((each / "run.json").read_text()) for each in (STORED, tmp_path))
    assert set(old) <= set(new)
    assert (old["version"], old["picked"]) == (new["version"], new["picked"])


def test_a_checkpoint_of_another_release_gives_its_front_to_the_new_search(tmp_path, monkeypatch):
    first = learned(generations=30, out=tmp_path)
    monkeypatch.setattr("distbn.version.RELEASE", "99")
    second = learned(generations=1, out=tmp_path, resume=True)
    for row in first.front.itertuples():
        assert ((second.front.mdl <= row.mdl) & (second.front.error <= row.error)).any()
