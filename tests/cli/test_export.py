import re
import shlex

import pytest
from typer.testing import CliRunner

from distbn.cli import app
from distbn.model.load import load
from tests.support import ROOT, call_distbn


@pytest.mark.parametrize(
    ("name", "content"), [("a.dot", b'"smoke" -> "lung"'), ("a.svg", b"<svg"), ("A.PNG", b"PNG")]
)
def test_the_extension_chooses_the_picture(name, content, tmp_path):
    done = call_distbn("export", "asia", name, cwd=tmp_path)
    assert done.stderr == f"Wrote {name}.\n"
    assert content in (tmp_path / name).read_bytes()


def test_a_mapping_is_announced_and_a_file_is_replaced_only_when_asked(tmp_path):
    path = tmp_path / "network.xdsl"
    assert "network.xdsl.names.json" in call_distbn("export", "child", path).stderr
    assert call_distbn("export", "asia", path).returncode == 2
    assert call_distbn("export", "asia", path, "--overwrite").returncode == 0
    assert load(path).arcs == load("asia").arcs


def test_the_commands_in_the_manual_of_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "figures.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```", page, re.M | re.S))
    for command in blocks["sh"].replace("\\\n", "").splitlines():
        done = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
        assert done.exit_code == 0, done.output
    assert "Added arcs: 1\n" in done.stdout
    assert ">Added (1)<" in (tmp_path / "difference.svg").read_text()
    exec(blocks["python"], {})
    assert [path.read_bytes()[:4] for path in tmp_path.glob("*.pdf")] == [b"%PDF"] * 3
