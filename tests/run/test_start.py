"""`learn(start=)`, and the roots and leaves of the knowledge."""

import numpy as np
import pandas as pd
import pytest

import distbn
from distbn.errors import InputError
from distbn.registry import ALGORITHMS

CHILD = distbn.load("child")
FRAME = CHILD.sample(1000)
ASIA = distbn.load("asia").sample(1000)
BRIEF = {"generations": 1, "workers": 1, "score": "bic"}
ENDS = {"roots": ["either", "dysp"], "leaves": ["smoke"]}


def obeys_the_ends(network):
    parents = [network.parents(name) for name in ENDS["roots"]]
    return network.arcs and parents == [[], []] and network.children("smoke") == []


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "esl-ga+refine"])
def test_every_algorithm_keeps_the_start_and_the_ends(algorithm):
    result = distbn.learn(FRAME, algorithm=algorithm, start=CHILD, **BRIEF)
    assert result.score >= distbn.score(CHILD, FRAME) - 1e-6
    assert obeys_the_ends(distbn.learn(ASIA, algorithm=algorithm, knowledge=ENDS, **BRIEF).network)


def test_a_time_limit_still_gives_the_start():
    result = distbn.learn(FRAME, start=CHILD, time_limit=1e-6, workers=1)
    assert result.score >= distbn.score(CHILD, FRAME) - 1e-6


def test_hill_climbing_climbs_from_a_start_that_is_worse_than_no_arcs():
    """No single arc shows the parity, so only the start leads to it."""
    bits = pd.DataFrame(np.random.default_rng(0).integers(2, size=(400, 3)), columns=list("abd"))
    frame, start = bits.assign(c=bits.a ^ bits.b), [("a", "c")]
    assert distbn.score(start, frame) < distbn.score([], frame)
    assert distbn.learn(frame, algorithm="hc").network.arcs == []
    assert distbn.learn(frame, algorithm="hc", start=start).network.parents("c") == ["a", "b"]


def test_with_blanks_the_start_is_kept_by_the_observed_cells():
    frame = FRAME[:300].mask(np.random.default_rng(0).random((300, 20)) < 0.05)
    start = distbn.learn(FRAME[:300], algorithm="tabu")
    result = distbn.learn(frame, algorithm="mwst", start=start, missing="em", max_evaluations=1)
    assert result.score >= distbn.score(start, frame, missing="em") - 1e-6


def test_the_knowledge_repairs_a_start(caplog):
    start = "smoke -> lung -> either -> xray  tub -> either  same -> tub  id -> tub"
    knowledge = {"required": [["xray", "lung"]], "leaves": ["tub"]}
    frame = ASIA.assign(same=1, id=[f"p{row}" for row in range(len(ASIA))])
    result = distbn.learn(frame, algorithm="hc", start=start, knowledge=knowledge)
    assert result.settings["start"] == [["either", "xray"], ["smoke", "lung"], ["xray", "lung"]]
    assert "id -> tub, lung -> either, same -> tub, tub -> either" in caplog.text
    assert "that it lacks: xray -> lung" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "asia", "max_parents": 1}, "'dysp' has 2 parents"),
        ({"start": [("smoke", "lungs")]}, "Unknown variable in --start: 'lungs'"),
        ({"knowledge": {"roots": ["lungs"]}}, "Did you mean 'lung'"),
        ({"knowledge": {"leaves": "lung"}}, "'leaves' must be a list"),
        (
            {"knowledge": ENDS | {"required": [["tub", "either"]]}},
            "required and an arc into a root",
        ),
        ({"knowledge": ENDS | {"beliefs": [["smoke", "tub", 0.9]]}}, "an arc out of a leaf"),
    ],
)
def test_what_cannot_hold_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        distbn.learn(ASIA, algorithm="hc", **options)


def test_a_resumed_run_remembers_its_start(tmp_path):
    options = {"algorithm": "esl-ga", "workers": 1}
    whole = distbn.learn(FRAME, start=CHILD, generations=3, **options)
    distbn.learn(FRAME, start=CHILD, generations=1, out=tmp_path, **options)
    resumed = distbn.learn(FRAME, generations=3, out=tmp_path, resume=True)
    assert (resumed.network.arcs, resumed.settings) == (whole.network.arcs, whole.settings)
    with pytest.raises(InputError, match="--start was"):
        distbn.learn(FRAME, start=CHILD.arcs[:2], out=tmp_path, resume=True)


def test_ensembles_and_fronts_obey_the_ends():
    options = {"knowledge": ENDS, "workers": 1}
    assert obeys_the_ends(
        distbn.learn_ensemble(ASIA, algorithm="hc", resamples=4, **options).network
    )
    assert obeys_the_ends(distbn.learn_pareto(ASIA, "lung", generations=1, **options).network)


@pytest.mark.parametrize("knowledge", [{"roots": ["smoke"]}, {"leaves": ["bronc"]}])
def test_the_ends_direct_arcs(knowledge, tmp_path):
    distbn.learn(ASIA[["bronc", "smoke"]], algorithm="hc", knowledge=knowledge, out=tmp_path)
    assert distbn.load(tmp_path).equivalence_class().directed == [("smoke", "bronc")]
    assert "from the knowledge" in (tmp_path / "report.html").read_text()
