"""docs/tutorial.md is run block by block, and what it shows must be what is printed."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from distbn.cli import app
from tests.support import ROOT

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
DECIMAL = re.compile(r"\d+\.\d+")


def printed_by(command):
    program, *arguments = shlex.split(command)
    if program == "cat":
        return Path(*arguments).read_text(encoding="utf-8")
    assert program == "distbn"
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, command
    return done.stdout


def assert_shown(shown, printed):
    """Strengths and probabilities may differ a little between platforms."""
    if shown.endswith("...\n"):
        shown = shown.removesuffix("...\n")
        printed = "".join(printed.splitlines(keepends=True)[: shown.count("\n")])
    assert DECIMAL.sub("#", printed) == DECIMAL.sub("#", shown)
    found, expected = (list(map(float, DECIMAL.findall(text))) for text in (printed, shown))
    assert found == pytest.approx(expected, abs=0.02, rel=0.05)


def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, code in BLOCK.findall((ROOT / "docs/tutorial.md").read_text(encoding="utf-8")):
        if language == "python":
            exec(code, {})
        elif language == "toml":
            Path("knowledge.toml").write_text(code, encoding="utf-8")
        else:
            for step in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                printed = printed_by(command)
                if shown:
                    assert_shown(shown, printed)

    assert "cannot be told" in Path("first/report.html").read_text(encoding="utf-8")
    assert "cannot be told" not in Path("run/report.html").read_text(encoding="utf-8")
    assert Path("network.png").read_bytes().startswith(b"\x89PNG")
    assert len(Path("predictions.csv").read_text().splitlines()) == 2001
    assert Path("network.bif").exists()
    assert "sex,smoker" in Path("mended/arcs.csv").read_text()
    assert "alibration" in Path("validation/report.html").read_text(encoding="utf-8")
    assert Path("run/network.json").read_text() == Path("run-from-python/network.json").read_text()
