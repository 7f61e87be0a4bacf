"""Saved members, failures and interruptions."""

import json
import shutil
import signal
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import distbn
from cluster.errors import ClusterError
from distbn.run.members import MemberLearner
from ensemble import store
from ensemble.members import Ensemble
from tests.run.ensemble.support import FRAME, learn, outcome

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.fixture
def learned(monkeypatch):
    """The members that are learned, in order. Those in `.failing` raise instead."""

    class Ids(list):
        failing = ()

    ids, original = Ids(), Ensemble.learn

    def spy(ensemble, task):
        ids.append(task.id)
        if task.id.number in ids.failing:
            raise MemoryError("no room")
        return original(ensemble, task)

    monkeypatch.setattr(Ensemble, "learn", spy)
    return ids


@pytest.mark.parametrize(
    ("change", "new_work"),
    [
        ({"threshold": 0.1}, []),
        ({"threshold": "auto", "workers": 2}, []),
        ({"resamples": 2}, []),
        ({"resamples": 6}, [(0, 4), (0, 5)]),
        ({"resamples": 2, "repeats": 2}, [(1, 0), (1, 1)]),
    ],
)
def test_a_resume_does_only_the_new_work_and_equals_a_fresh_run(
    tmp_path, learned, change, new_work
):
    same = {"resamples": 4, "weights": "score"}
    learn(out=tmp_path, **same)
    learned.clear()
    resumed = learn(out=tmp_path, resume=True, **same | change)
    assert (learned, resumed.settings["workers"]) == (new_work, 1)
    assert outcome(resumed) == outcome(learn(**same | change | {"workers": 1}))
    assert distbn.load(tmp_path).arcs == resumed.network.arcs


def test_a_saved_result_can_be_resumed_and_a_smaller_run_loses_no_member(
    tmp_path, learned, monkeypatch, caplog
):
    monkeypatch.setattr(store, "BATCH", 3)
    result = learn()
    result.save(tmp_path)
    learn(out=tmp_path, resume=True, resamples=2)
    assert "Left out: 6 more saved members" in caplog.text
    assert outcome(learn(out=tmp_path, resume=True)) == outcome(result)
    assert len(learned) == 8
    with pytest.raises(distbn.InputError, match="already holds"):
        result.save(tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "--seed was 0"),
        ({"generations": 9}, "generations was"),
        ({"resampling": "subsample", "score": "perks"}, "--resampling was corrected"),
        ({"data": FRAME[1:]}, "had 200 rows"),
    ],
)
def test_members_of_other_settings_are_not_mixed_in(tmp_path, change, message):
    learn(out=tmp_path, resamples=1)
    with pytest.raises(distbn.InputError, match=message):
        learn(out=tmp_path, resume=True, **change)


def test_a_damaged_batch_is_learned_again(tmp_path, learned, caplog):
    learn(out=tmp_path, resamples=1)
    whole = learn(out=tmp_path, resume=True, resamples=2)
    min((tmp_path / "checkpoints").iterdir()).write_bytes(b"PK")
    assert outcome(learn(out=tmp_path, resume=True, resamples=2)) == outcome(whole)
    assert learned == [(0, 0), (0, 1), (0, 0)]
    assert "damaged" in caplog.text


def test_a_failed_member_is_reported_everywhere_and_tried_again(tmp_path, learned, caplog):
    learned.failing, told = (0, 5), []
    result = learn(out=tmp_path, progress=told.append)
    failures = [{"repeat": 0, "member": n, "reason": "MemoryError: no room"} for n in (0, 5)]
    assert (
        result.failures == json.loads((tmp_path / "run.json").read_text())["failures"] == failures
    )
    assert "2 of 8 members failed" in caplog.text
    assert "MemoryError: no room" in (tmp_path / "report.html").read_text()
    assert (result.members, told[-1], result.strengths.strength.max()) == (6, (6, 2, 8), 1)
    learned.failing = ()
    resumed = learn(out=tmp_path, resume=True)
    assert (learned[8:], resumed.failures) == ([(0, 0), (0, 5)], [])
    assert outcome(resumed) == outcome(learn())


@pytest.mark.parametrize(("resamples", "tried"), [(1, 1), (1000, 10)])
def test_a_run_gives_up_early_if_every_member_fails(learned, resamples, tried):
    learned.failing = range(resamples)
    with pytest.raises(ClusterError, match=r"Every member failed.*no room"):
        learn(resamples=resamples)
    assert len(learned) == tried


def test_an_interrupted_run_saves_its_members_and_their_fusion(tmp_path, learned):
    def interrupt(progress):
        if progress.finished == 3:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        learn(out=tmp_path, progress=interrupt)
    record = json.loads((tmp_path / "run.json").read_text())
    assert (record["stopped_because"], record["members"]) == ("interrupted", 3)
    resumed = learn(out=tmp_path, resume=True)
    assert len(learned) == 8
    assert outcome(resumed) == outcome(learn())


def test_members_of_format_1_still_open(tmp_path, learned):
    shutil.copytree(FIXTURES / "members-v1", tmp_path / "checkpoints")
    frame = pd.DataFrame({"a": [*"0011"] * 20, "b": [*"0101"] * 20, "c": [*"0111"] * 20})
    options = {"score": "bic", "resampling": "bootstrap", "weights": "equal", "generations": 3}
    options["set"] = {"population": 3, "crossover": 0.4, "lifetime": 8, "tolerance": 0.002}
    result = learn(frame.assign(d=frame.a), out=tmp_path, resume=True, resamples=4, **options)
    assert learned == []
    assert result.strengths.values[:, :4].tolist() == [
        ["b", "c", 1.0, 1.0],
        ["d", "a", 1.0, 0.5],
        ["a", "c", 0.75, 1.0],
        ["d", "c", 0.25, 1.0],
    ]


def test_a_resume_keeps_the_options_that_were_last_given(tmp_path, learned):
    FRAME.to_csv(file := tmp_path / "a.csv", index=False, header=False)
    options = {"algorithm": "tabu", "score": "bdeu", "ess": 4, "seed": 3, "resamples": 3}
    options |= {"set": {"tenure": 2}, "no_header": True, "drop": "V2", "threshold": 0.9}
    folder = {"out": tmp_path / "run", "resume": True, "workers": 1}
    first = distbn.learn_ensemble(file, knowledge={"required": [("V1", "V3")]}, **options | folder)
    again = distbn.learn_ensemble(file, **folder)
    assert (outcome(again), again.settings) == (outcome(first), first.settings)
    distbn.learn_ensemble(file, threshold=0.2, **folder)
    assert distbn.learn_ensemble(file, **folder).threshold == 0.2
    assert len(learned) == 3


def test_a_time_limit_fuses_the_finished_members_and_a_resume_adds_the_rest(
    tmp_path, monkeypatch, caplog
):
    learn_member = MemberLearner.learn

    def endless_after_three(learner, rows, seed, time_limit):
        limits.append(time_limit)
        if len(limits) > 3:
            endless = replace(learner.algorithm, values={"generations": 10**9})
            learner = replace(learner, algorithm=endless)
        return learn_member(learner, rows, seed, time_limit)

    limits = []
    with monkeypatch.context() as patch:
        patch.setattr(MemberLearner, "learn", endless_after_three)
        result = learn(out=tmp_path, time_limit=2)
    assert (result.members, result.stopped_because) == (3, "time limit")
    assert limits == sorted(set(limits), reverse=True)
    assert "only 3 of 8 members" in caplog.text
    assert outcome(learn(out=tmp_path, resume=True)) == outcome(learn())


def test_a_member_that_was_cut_short_gives_a_network_but_is_never_saved(tmp_path, caplog):
    options = {"knowledge": {"required": [("v001", "v000")]}, "generations": 10**9}
    for earlier in (False, True):
        result = learn(time_limit=0.05, out=tmp_path, resume=True, **{} if earlier else options)
        assert (result.stopped_because, result.members) == ("time limit", 1)
        assert ("v001", "v000") in result.network.arcs
    assert caplog.text.count("strengths mean nothing") == 2
