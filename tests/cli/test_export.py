import pytest

from distbn.model.load import load
from tests.support import run_distbn


@pytest.mark.parametrize(
    ("name", "content"), [("a.dot", b'"smoke" -> "lung"'), ("a.svg", b"<svg"), ("A.PNG", b"PNG")]
)
def test_the_extension_chooses_the_picture(name, content, tmp_path):
    done = run_distbn("export", "asia", name, cwd=tmp_path)
    assert done.stderr == f"Wrote {name}.\n"
    assert content in (tmp_path / name).read_bytes()


def test_a_mapping_is_announced_and_a_file_is_replaced_only_when_asked(tmp_path):
    path = tmp_path / "network.xdsl"
    assert "network.xdsl.names.json" in run_distbn("export", "child", path).stderr
    assert run_distbn("export", "asia", path).returncode == 2
    assert run_distbn("export", "asia", path, "--overwrite").returncode == 0
    assert load(path).arcs == load("asia").arcs
