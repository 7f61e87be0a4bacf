"""Algorithms and scores from outside distbn."""

import json
import math
import random
import shutil
import signal
import sys
import threading
from importlib import import_module
from typing import ClassVar
from zipfile import ZipFile

import numpy as np
import pytest
from scipy.special import xlogy

import distbn
from distbn import InputError
from distbn.extend import Algorithm, AlgorithmContract, Score, ScoreContract, refined
from distbn.search.attributes import restore_attributes, save_attributes
from tests.campaign.support import ASIA, measure, plan
from tests.cluster.jobs import comparable
from tests.support import ROOT, as_frame, random_table

FRAME = as_frame(random_table(seed=5, variables=7, rows=400))
ANNEALING = f"{ROOT / 'examples' / 'annealing.py'}:Annealing"
WEIGHTED = """
import plugin_helper
from distbn.extend import Score

OFFSET = 0.0

class Weighted(Score):
    weight = 1.0

    def start(self):
        self._data = OFFSET + plugin_helper.nothing()

    def local_score(self, child, parents):
        return self.weight * len(parents) + self._data
"""


@pytest.fixture
def module_from(tmp_path, monkeypatch):
    def write_and_import(name, text):
        (tmp_path / f"{name}.py").write_text(text)
        monkeypatch.syspath_prepend(tmp_path)
        sys.modules.pop(name, None)
        return import_module(name)

    return write_and_import


class Aic(Score):
    def local_score(self, child, parents):
        counts = self.counts(child, parents)
        likelihood = xlogy(counts, counts / counts.sum(axis=1, keepdims=True)).sum()
        return likelihood - self.configurations(parents) * (self.states[child] - 1)


class RandomSearch(Algorithm):
    generations = 6
    density: float = 0.15
    citation: ClassVar[str] = "not a setting"

    def start(self):
        self.scores = {"tried": [], "received": ()}

    def step(self):
        for _ in range(20):
            graph = self.repair(self.rng.random(self.allowed.shape) < self.density)
            self.scores["tried"].append(self.evaluate(graph))

    def receive(self, graph, score):
        self.scores["received"] += (score,)


class TestRandomSearch(AlgorithmContract):
    algorithm = RandomSearch


class TestRefinedRandomSearch(AlgorithmContract):
    algorithm = refined(RandomSearch)


class TestAic(ScoreContract):
    score = Aic


def algorithm_with(step, **members):
    return type("Mine", (Algorithm,), {"step": step, "generations": 1, **members})


def with_setting(name, default):
    return algorithm_with(print, __annotations__={name: type(default)}, **{name: default})


def score_with(local_score, **members):
    return type("Mine", (Score,), {"local_score": local_score, **members})


@pytest.mark.parametrize("algorithm", ["order-ga", "tabu", "esl-ga+refine", "bvd-mpso", "k2"])
def test_a_score_in_python_gives_what_its_compiled_twin_does(algorithm):
    ours, mine = (
        distbn.learn(FRAME, algorithm=algorithm, score=score, generations=5)
        for score in ("aic", Aic)
    )
    assert mine.score == pytest.approx(distbn.score(mine.network, FRAME, score="aic"), abs=1e-4)
    assert mine.score == pytest.approx(
        ours.score, rel=0 if algorithm == "order-ga" else 0.02, abs=1e-4
    )


def test_the_corrected_bootstrap_corrects_a_plugin_too():
    options = {"algorithm": "k2", "resampling": "corrected", "resamples": 5, "workers": 1}
    ours, mine = (distbn.learn_ensemble(FRAME, score=score, **options) for score in ("aic", Aic))
    assert mine.strengths.equals(ours.strengths)


def test_a_score_sees_the_same_variables_in_a_search_and_alone():
    score, frame = score_with(lambda self, *_: -len(self.names)), FRAME.assign(same="x")
    result = distbn.learn(frame, score=score, algorithm="hc")
    assert result.score == distbn.score(result.network, frame, score=score) == -49


def test_classes_of_a_module_and_of_a_script_run_on_ray(ray_instance):
    class Local(RandomSearch):
        density = 0.3

        def step(self):
            self.evaluate(self.repair(self.rng.random(self.allowed.shape) < self.density))

    options = {"algorithm": [refined(RandomSearch), ANNEALING, Local], "score": Aic}
    options |= {"generations": 4, "set": {"kicks": 4, "annealing.py:Annealing.moves": 5}}
    here = distbn.learn(FRAME, workers=1, **options)
    there = distbn.learn(FRAME, workers=2, **options)
    assert comparable(there) == comparable(here)
    assert there.history.pid.nunique() == 2


def test_workers_get_a_class_as_it_is_now_and_can_import_beside_it(module_from, ray_instance):
    module_from("plugin_helper", "def nothing(): return 0")
    module = module_from("plugin_weighted", WEIGHTED)
    module.Weighted.weight, module.OFFSET = 2.0, 5.0
    here, there = (
        distbn.learn(FRAME, score=module.Weighted, generations=1, max_parents=1, workers=workers)
        for workers in (1, 2)
    )
    assert here.score == there.score == 6 * 2 + 7 * 5


def test_a_class_that_cannot_travel_is_refused(ray_instance):
    score = score_with(lambda *_: 0, lock=threading.Lock())
    with pytest.raises(InputError, match="Cannot send Mine to the workers"):
        distbn.learn(FRAME, score=score, workers=2)


def test_a_changed_class_attribute_is_used_and_stops_a_resume(tmp_path):
    mine = with_setting("rate", 0.1)
    distbn.learn(FRAME, algorithm=mine, out=tmp_path)
    mine.rate = 0.3
    assert distbn.learn(FRAME, algorithm=mine).settings["set"]["Mine"]["rate"] == 0.3
    with pytest.raises(InputError, match="the code of Mine has changed"):
        distbn.learn(FRAME, algorithm=mine, out=tmp_path, resume=True)


def test_an_edit_to_an_installed_module_stops_a_resume(tmp_path, module_from):
    module_from("plugin_helper", "def nothing(): return 0")
    module_from("plugin_installed", WEIGHTED)
    options = {"score": "plugin_installed:Weighted", "out": tmp_path / "run", "resume": True}
    distbn.learn(FRAME, algorithm="hc", max_parents=1, **options)
    distbn.learn(FRAME, **options)
    module_from("plugin_installed", WEIGHTED.replace("OFFSET = 0.0", "OFFSET = 10.0"))
    with pytest.raises(InputError, match="the code of plugin_installed:Weighted has changed"):
        distbn.learn(FRAME, **options)


def test_an_interrupted_plugin_goes_on_exactly(tmp_path):
    def interrupt(rows):
        if rows[0].epoch == 2:
            signal.raise_signal(signal.SIGINT)

    options = {"algorithm": [RandomSearch, ANNEALING], "generations": 8, "set": {"moves": 10}}
    with pytest.raises(KeyboardInterrupt):
        distbn.learn(FRAME, out=tmp_path, progress=interrupt, **options)
    resumed = distbn.learn(FRAME, out=tmp_path, resume=True, **options)
    assert comparable(resumed) == comparable(distbn.learn(FRAME, **options))


def test_a_resume_neither_runs_a_plugin_by_itself_nor_takes_a_changed_one(tmp_path):
    file, out = shutil.copy(ROOT / "examples" / "annealing.py", tmp_path), tmp_path / "run"
    options = {"out": out, "resume": True, "generations": 1}
    distbn.learn(FRAME, algorithm=f"{file}:Annealing", **options)
    with pytest.raises(
        InputError, match=r"--algorithm was annealing\.py:Annealing, and is now order"
    ):
        distbn.learn(FRAME, **options)
    with (tmp_path / "annealing.py").open("a") as source:
        source.write("# edited")
    with pytest.raises(InputError, match=r"the code of annealing\.py:Annealing has changed"):
        distbn.learn(FRAME, algorithm=f"{file}:Annealing", **options)


@pytest.mark.parametrize("option", ["algorithm", "score"])
def test_code_that_an_edited_checkpoint_names_is_not_run(tmp_path, option):
    (tmp_path / "named.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    distbn.learn(FRAME, out=tmp_path / "run", generations=1)
    path = max(tmp_path.glob("run/checkpoints/*.zip"))
    with ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(files["checkpoint.json"])
    header["run"]["settings"][option] = f"{tmp_path / 'named.py'}:Mine"
    with ZipFile(path, "w") as archive:
        for name, content in (files | {"checkpoint.json": json.dumps(header)}).items():
            archive.writestr(name, content)
    with pytest.raises(InputError, match="Cannot resume"):
        distbn.learn(FRAME, out=tmp_path / "run", resume=True)
    assert not (tmp_path / "ran").exists()


def test_entry_points_give_plugins_a_name(tmp_path, monkeypatch):
    shutil.copy(ROOT / "examples" / "annealing.py", tmp_path / "installed_search.py")
    shutil.copy(ROOT / "examples" / "hannan_quinn.py", tmp_path / "installed_score.py")
    (info := tmp_path / "mine-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[distbn.algorithms]\nAnneal = installed_search:Annealing\nhc = absent:Nothing\n"
        "[distbn.scores]\nhq = installed_score:HannanQuinn\n"
    )
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])
    result = distbn.learn(FRAME, algorithm="anneal+refine,hc", score="hq", generations=2)
    assert (result.settings["algorithm"], result.settings["score"]) == ("anneal+refine,hc", "hq")
    with pytest.raises(InputError, match="Did you mean 'anneal'"):
        distbn.learn(FRAME, algorithm="aneal")


def test_the_estimator_takes_plugins():
    learner = distbn.StructureLearner(RandomSearch, scoring_method=Aic, max_evaluations=100)
    assert learner.fit(FRAME).result_.stopped_because == "evaluations"


def test_a_time_limit_ends_a_step_that_never_would():
    def step(self):
        while True:
            try:
                self.local_score(0, [1])
            except Exception:
                pytest.fail("The plug-in could catch it.")

    result = distbn.learn(FRAME, algorithm=algorithm_with(step), time_limit=0.05)
    assert result.stopped_because == "time limit"


def test_what_breaks_a_rule_scores_minus_infinity_and_is_not_kept():
    seen = {}

    def step(self):
        a, b, c, d = map(self.names.index, ("v000", "v001", "v002", "v003"))

        def with_arcs(*arcs):
            graph = self.required.copy()
            graph[tuple(zip(*arcs, strict=True))] = True
            return self.evaluate(graph)

        seen["graphs"] = [
            *(with_arcs((b, c), (c, a)), with_arcs((c, d)), with_arcs((c, b)), with_arcs((c, c))),
            self.evaluate(np.zeros_like(self.required)),
        ]
        seen["families"] = [self.local_score(*each) for each in [(d, [c]), (b, []), (b, [a, c])]]
        seen["sum"] = sum(self.local_score(v, np.flatnonzero(self.best[:, v])) for v in range(7))

    knowledge = {"required": [("v000", "v001")], "forbidden": [("v002", "v003")]}
    result = distbn.learn(FRAME, algorithm=algorithm_with(step), knowledge=knowledge, max_parents=1)
    assert seen["graphs"] + seen["families"] == [-math.inf] * 8
    assert (result.network.arcs, result.score) == ([("v000", "v001")], seen["sum"])


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_in_a_score_comes_out_through_the_kernels(error):
    def local_score(self, child, parents):
        if len(parents) == 2:
            raise error
        return len(parents)

    with pytest.raises(error):
        distbn.learn(FRAME, score=score_with(local_score))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "absent.py:Mine"}, "absent.py does not exist"),
        ({"algorithm": ANNEALING + "s"}, "Cannot load annealing.py:Annealings: AttributeError"),
        ({"algorithm": "mine.py:"}, "FILE.py:NAME or MODULE:NAME"),
        ({"algorithm": Aic}, "Aic must be a subclass of distbn.extend.Algorithm"),
        ({"algorithm": RandomSearch()}, "as a class, not <"),
        ({"score": ANNEALING}, "must be a subclass of distbn.extend.Score"),
        ({"score": Score}, "must define the method local_score"),
        ({"algorithm": "mine.py"}, "FILE.py:NAME or MODULE:NAME"),
        ({"algorithm": algorithm_with(print, __init__=print)}, "in `start`, not in `__init__`"),
        ({"score": score_with(print, __init__=print)}, "in `start`, not in `__init__`"),
        ({"algorithm": algorithm_with(print, generations=None)}, "generations of Mine .* not None"),
        ({"algorithm": with_setting("max_parents", 1)}, "uses the name max_parents"),
        ({"algorithm": with_setting("kicks", 1)}, "uses the name kicks"),
        ({"algorithm": with_setting("source", random.Random())}, "must have plain types"),
        ({"algorithm": [with_setting("a", 1), with_setting("a", 2)]}, "Two plug-ins are called"),
        ({"algorithm": algorithm_with(lambda self: self.local_score(2, [0, 1, 0]))}, "number once"),
        ({"score": ""}, "Unknown score"),
        ({"algorithm": RandomSearch, "set": {"density": "x"}}, "density of RandomSearch should be"),
        ({"algorithm": RandomSearch, "set": {"citation": "x"}}, "Unknown setting"),
        ({"algorithm": algorithm_with(lambda self: self.evaluate([[0]]))}, r"shape \(7, 7\)"),
        ({"algorithm": algorithm_with(lambda self: self.local_score(0, [7]))}, "from 0 to 6"),
        *(
            (
                {"score": score_with(lambda *_, value=value: value)},
                f"Mine gave {value} as the score",
            )
            for value in (math.nan, -math.inf, 10**30, None)
        ),
    ],
)
def test_a_faulty_plugin_is_refused_with_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        distbn.learn(FRAME, **options)


def test_attributes_come_back_with_their_types():
    values = {
        "a": [np.arange(3), (1, None)],
        "b": {(0, 1): -math.inf, "c": np.float32(2)},
        "d": "é",
    }
    assert repr(restore_attributes(save_attributes(values, "state", "Mine"), "state")) == repr(
        values
    )
    with pytest.raises(InputError, match=r"cannot hold the set in Mine's self\.seen"):
        save_attributes({"seen": [{1}]}, "state", "Mine")


def test_the_contracts_catch_what_they_are_for():
    algorithms, scores = AlgorithmContract(), ScoreContract()
    algorithms.algorithm = algorithm_with(lambda self: setattr(self, "draw", random.random()))
    with pytest.raises(AssertionError, match="Two runs with one seed differ"):
        algorithms.test_a_seed_fixes_its_whole_state_whatever_the_caches_hold()
    scores.score = score_with(lambda self, child, parents: sum(parents), upper_bound=lambda *_: 0)
    with pytest.raises(AssertionError, match="above the bound"):
        scores.test_its_bound_holds_for_every_superset()
    with pytest.raises(AssertionError, match="Reordering"):
        scores.test_the_order_of_rows_and_columns_plays_no_part()


def test_a_campaign_takes_a_score_and_keys_cells_by_each_plugins_text(tmp_path):
    for name in ("annealing.py", "hannan_quinn.py"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    spec = f"""{ASIA}score = "hannan_quinn.py:HannanQuinn"
        generations = 3
        algorithms = [
            "hc", "annealing.py:Annealing", {{ ensemble = "annealing.py:Annealing", resamples = 2 }}
        ]"""

    def keys_after_editing(name):
        with (tmp_path / name).open("a") as file:
            file.write("#")
        grid = plan(tmp_path, spec).grid
        return {grid.key(cell) for cell in grid.cells()}

    hc, annealing, _ = measure(tmp_path, spec)
    assert hc["trace"][-1]["score"] == pytest.approx(hc["score"], abs=1e-4)
    assert annealing["generations"] == 3
    first, second, third = map(keys_after_editing, ["other.py", "annealing.py", "hannan_quinn.py"])
    assert (len(first & second), len(second & third)) == (1, 0)
