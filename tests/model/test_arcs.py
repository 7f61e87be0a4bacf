import pytest

import distbn


@pytest.fixture
def run(tmp_path):
    frame = distbn.load("asia").sample(2000)[["bronc", "smoke"]].rename(columns={"smoke": "=s"})
    result = distbn.learn(frame, algorithm="hc", knowledge={"tiers": [["=s"], ["bronc"]]})
    result.save(tmp_path)
    return result


def picture(network, folder):
    network.export(folder / "picture.dot", overwrite=True)
    return (folder / "picture.dot").read_text()


def test_a_runs_pictures_know_its_knowledge(run, tmp_path):
    assert "dashed" not in picture(run.network, tmp_path)
    assert "dashed" not in picture(distbn.load(tmp_path), tmp_path)
    assert "dashed" not in picture(distbn.load(tmp_path.as_uri()), tmp_path)
    assert "dasharray" not in run._repr_svg_() + run._repr_html_()


def test_widths_come_from_the_strengths_in_arcs_csv(run, tmp_path):
    record = tmp_path / "run.json"
    record.write_text(record.read_text().replace('"learn"', '"ensemble"'))
    (tmp_path / "arcs.csv").write_text("from,to,strength,direction\n'=s,bronc,0.6,1\n")
    assert "penwidth=2.00" in picture(distbn.load(tmp_path), tmp_path)


@pytest.mark.parametrize("content", [None, "{", "[]", '{"command": "learn", "settings": 1}'])
def test_a_network_loads_whatever_became_of_run_json(content, run, tmp_path):
    (tmp_path / "run.json").unlink()
    if content:
        (tmp_path / "run.json").write_text(content)
    assert "dashed" not in picture(distbn.load(tmp_path), tmp_path)  # network.json has that too
