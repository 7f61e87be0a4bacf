"""Public files, as their publishers wrote them, learn with no flag but --no-header."""

import pytest

import distbn
from tests.support import reference_file


@pytest.mark.parametrize("folder", ["messy", "uci"])
def test_every_file_gives_a_network_a_report_and_predictions(folder, tmp_path, caplog):
    paths = sorted(reference_file(folder).iterdir())
    assert paths
    for path in paths:
        options = {"no_header": path.suffix == ".data"}
        result = distbn.learn(path, generations=2, islands=1, **options)
        result.save(tmp_path / path.name)
        assert (tmp_path / path.name / "report.html").exists(), path.name
        network = distbn.load(tmp_path / path.name)
        assert network.arcs, path.name
        caplog.clear()
        predictions = network.predict(path, network.arcs[0][1], **options)
        assert predictions["prediction"].notna().all(), path.name
        assert "never seen" not in caplog.text, path.name
