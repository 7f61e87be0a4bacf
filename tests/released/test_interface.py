"""Whatever a release let its users call, they can still call."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

import distbn
from tests.released.interface import ESTIMATORS, READING, describe
from tests.released.support import HERE, RELEASES

BRIEF = {"algorithm": "hc", "workers": 1}
LEARNERS = {
    "learn": lambda data, _, **reading: distbn.learn(data, **BRIEF, **reading),
    "learn_ensemble": lambda data, _, **reading: distbn.learn_ensemble(
        data, resamples=1, **BRIEF, **reading
    ),
    "learn_pareto": lambda data, label, **reading: distbn.learn_pareto(
        data, label, **BRIEF, **reading
    ),
}
ROWS = np.arange(120)
FRAME = pd.DataFrame(
    {
        "V1": np.where(ROWS < 50, "süß", "herb"),
        "V2": ROWS**2 / 8,
        "V3": ROWS % 30,
        "V4": ROWS % 5,
        "V5": np.array(["a", "b", "?", "-"])[ROWS % 4],
    }
)
ODD_FILE = {"no_header": True, "encoding": "cp1252", "separator": "!", "decimal": ","}
UNSET = dict.fromkeys(name for name in READING if name != "target")


def states(result):
    return {name: result.network.states(name) for name in result.network.variables}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """FRAME as files, each with the keywords that it cannot be read without."""
    folder = tmp_path_factory.mktemp("files")
    text, book = folder / "odd.csv", folder / "book.xlsx"
    FRAME.to_csv(text, header=False, index=False, encoding="cp1252", sep="!", decimal=",")
    with pd.ExcelWriter(book) as writer:
        FRAME[["V3"]].to_excel(writer, sheet_name="first", index=False)
        FRAME.to_excel(writer, sheet_name="second", index=False)
    return {text: ODD_FILE, book: {"sheet": "second"}}


@pytest.mark.parametrize("release", RELEASES)
def test_nothing_in_the_listing_is_lost(release):
    current = set(describe())
    listed = (HERE / release / "interface.txt").read_text().splitlines()
    assert [line for line in listed if line not in current] == []


def test_errors_and_results_keep_their_base_classes():
    assert issubclass(distbn.InputError, ValueError)
    for learner in LEARNERS.values():
        result = learner(FRAME, "V1")
        assert isinstance(result, distbn.Result)
        assert isinstance(result.network, distbn.Network)


@pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)
class TestReadingToLearn:
    def test_none_stands_for_the_default(self, learner):
        assert states(learner(FRAME, "V1", **UNSET)) == states(learner(FRAME, "V1"))

    def test_the_keywords_for_files(self, learner, files):
        for path, keywords in files.items():
            assert states(learner(path, "V1", **keywords)) == states(learner(FRAME, "V1"))

    def test_the_keywords_that_choose_columns(self, learner):
        assert list(states(learner(FRAME, "V1", columns=["V1", "V4"]))) == ["V1", "V4"]
        assert list(states(learner(FRAME, "V1", drop="V2,V3"))) == ["V1", "V4", "V5"]

    def test_the_keywords_for_missing_values(self, learner):
        assert len(states(learner(FRAME, "V1"))["V5"]) == 4
        assert states(learner(FRAME, "V1", missing="drop"))["V5"] == ["-", "a", "b"]
        assert states(learner(FRAME, "V1", missing="drop", na="-"))["V5"] == ["?", "a", "b"]

    def test_the_keywords_for_bins(self, learner):
        kinds = {"categorical": "V3", "continuous": "V4", "bins": 3}
        even = states(learner(FRAME, "V1", binning="uniform", **kinds))
        assert [len(even[name]) for name in ("V2", "V3", "V4")] == [3, 30, 3]
        assert even["V2"] != states(learner(FRAME, "V1", binning="quantile", **kinds))["V2"]


@pytest.mark.parametrize("name", ["learn", "learn_ensemble"])
def test_a_target_turns_the_default_from_four_quantiles_to_caim(name):
    def bins(**reading):
        return states(LEARNERS[name](FRAME, None, **reading))["V2"]

    assert bins() == bins(target=None) == bins(bins=4, binning="quantile")
    assert bins(target="V1") == bins(target="V1", binning="caim") != bins()


def test_classifiers_bin_by_caim():
    caim = states(distbn.learn(FRAME, target="V1", **BRIEF))
    assert states(distbn.learn_pareto(FRAME, "V1", **BRIEF)) == caim
    fitted = distbn.ParetoClassifier(**BRIEF).fit(FRAME.drop(columns="V1"), FRAME.V1)
    assert states(fitted.result_) == caim


@pytest.mark.parametrize("name", ESTIMATORS)
def test_an_estimator_reads_as_its_function_does(name):
    def fitted(**reading):
        estimator = getattr(distbn, name)(**BRIEF, **reading)
        table = FRAME.drop(columns="V1") if name == "ParetoClassifier" else FRAME
        return states(estimator.fit(table, FRAME.V1).result_)

    learner = LEARNERS["learn_pareto" if name == "ParetoClassifier" else "learn"]
    reading = {"na": "-", "missing": "drop", "categorical": "V3", "continuous": "V4"}
    reading |= {"bins": 3, "binning": "uniform"}
    assert fitted() == fitted(**dict.fromkeys(reading)) == states(learner(FRAME, "V1"))
    assert fitted(**reading) == states(learner(FRAME, "V1", **reading))


def test_score_takes_the_keywords_of_reading(files):
    result = distbn.learn(FRAME, **BRIEF)
    for data, keywords in [*files.items(), (FRAME, {}), (FRAME, dict.fromkeys(READING))]:
        assert distbn.score(result.network, data, **keywords) == approx(result.score)
    fewer = distbn.score(result.network, FRAME, na="-", missing="drop")
    assert fewer == approx(distbn.score(result.network, FRAME[FRAME.V5 != "-"]))


def test_predict_takes_the_keywords_of_reading(files):
    network = distbn.learn(FRAME, knowledge={"required": [["V5", "V1"]]}, **BRIEF).network
    expected = network.predict(FRAME, "V1")
    for data, keywords in [*files.items(), (FRAME, UNSET)]:
        assert_frame_equal(network.predict(data, "V1", **keywords), expected)
    as_state = network.predict(FRAME, "V1", missing_as_state=True)
    assert not as_state.equals(expected)
    gaps = FRAME.replace("?", "gap")
    assert_frame_equal(network.predict(gaps, "V1", na="gap", missing_as_state=True), as_state)
