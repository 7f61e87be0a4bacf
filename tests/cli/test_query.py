import json

import pytest

from tests.model.networks import awkward_network
from tests.support import call_distbn, run_distbn


def test_each_variable_gets_its_distribution():
    done = run_distbn("query", "asia", "lung", "bronc", "--given", "smoke=yes")
    assert (
        done.stdout == "lung\n  yes  0.1000\n  no   0.9000\n\nbronc\n  yes  0.6000\n  no   0.4000\n"
    )


def test_a_joint_distribution_shows_small_probabilities():
    lines = call_distbn("query", "asia", "asia", "tub", "--joint").stdout.splitlines()
    assert lines[:3] == ["asia, tub", "  yes, yes  5.00e-04", "  yes, no   0.0095"]


def test_names_and_labels_may_hold_equals_signs(tmp_path):
    network = awkward_network()
    network.export(tmp_path / "network.json")
    given = ["--given", "=1+1==2+2", "--given", "<script>=>=5"]
    done = call_distbn("query", tmp_path, "my var", *given, "--json")
    expected = network.query("my var", {"=1+1": "=2+2", "<script>": ">=5"})
    assert json.loads(done.stdout) == {"my var": expected.to_dict()}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (["smoke"], "NAME=VALUE"),
        (["smoke=yes", "smoke=no"], "both 'yes' and 'no'"),
        (["tub=yes", "either=no"], "impossible"),
    ],
)
def test_bad_evidence_is_refused(given, message):
    done = call_distbn("query", "asia", "lung", *(f"--given={each}" for each in given))
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
