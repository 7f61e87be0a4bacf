import json

from distbn.graph.dag import Dag
from distbn.model.fit import fit
from distbn.model.load import load
from distbn.model.native import write_network
from distbn.model.network import model_of
from distbn.model.sampling import sample_table
from tests.support import call_distbn


def test_a_run_is_compared_with_a_standard_network(tmp_path):
    asia = load("asia")
    arcs = set(asia.arcs) - {("asia", "tub"), ("either", "xray")}
    dag = Dag(asia.variables, arcs | {("tub", "asia"), ("smoke", "xray")})
    write_network(
        model_of(fit(sample_table(model_of(asia), 10, 0), dag)), tmp_path / "network.json"
    )

    text = call_distbn("compare", tmp_path, "asia").stdout
    assert "Added arcs: 1\n  smoke -> xray\nMissing arcs: 1\n  either -> xray\n" in text
    assert "Reversed arcs: 1\n  tub -> asia\n" in text
    assert json.loads(call_distbn("compare", tmp_path, "asia", "--json").stdout) == {
        "added": [["smoke", "xray"]],
        "missing": [["either", "xray"]],
        "reversed": [["tub", "asia"]],
        "precision": 0.75,
        "sensitivity": 0.75,
        "f1": 0.75,
        "specificity": 27 / 28,
        "shd_dag": 3,
        "shd_cpdag": 2,
        "shd_skeleton": 2,
    }


def test_networks_over_different_variables_are_refused():
    done = call_distbn("compare", "asia", "cancer")
    assert done.returncode == 2
    assert "Only the reference has: Cancer, " in done.stderr
