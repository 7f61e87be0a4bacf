import json
import re

import pytest

import distbn
from distbn.compiler import KNOWN_PLATFORM
from tests.support import as_frame, call_distbn, random_table, run_distbn

FRAME = as_frame(random_table(seed=4, variables=6, rows=200))


@pytest.fixture
def folder(tmp_path):
    FRAME.to_csv(tmp_path / "data.csv", index=False)
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def imported_by(done):
    """The modules in the log that PYTHONPROFILEIMPORTTIME leaves on stderr."""
    return set(re.findall(r"^import time:.*\| +([\w.]+)", done.stderr, re.MULTILINE))


def test_results_go_to_stdout_and_progress_to_stderr(folder):
    done = run_distbn("learn", "data.csv", "--out", "run", cwd=folder)
    assert done.returncode == 0, done.stderr
    fields = dict(re.split("  +", line) for line in done.stdout.splitlines())
    assert fields["Network"] == f"6 variables, {len(distbn.load(folder / 'run').arcs)} arcs"
    assert fields["Score"] == f"{distbn.score(folder / 'run', FRAME):,.1f} (bic)"
    assert (fields["Stopped"], fields["Saved in"]) == ("converged", "run")
    assert "Running in this process" in done.stderr
    assert re.search(r"\d s  best -[\d,.]+  islands( +-[\d,.]+){4}  and 12 more\n", done.stderr)


def test_a_plain_run_loads_only_what_it_needs(folder):
    distbn.learn(FRAME)  # compiling needs more
    done = run_distbn("learn", "data.csv", "--out", "run", cwd=folder, PYTHONPROFILEIMPORTTIME="1")
    imported = imported_by(done)
    assert {"numba", "distbn.report.page"} <= imported
    assert not imported & {"ray", "pandas", "pgmpy", "matplotlib", "sklearn", "rich", "asyncio"}
    assert not imported & {"scipy.special", "pyarrow.compute", "pyarrow.dataset"}
    assert not imported & {"distbn.classify", "distbn.search.matrices", "distbn.scoring.plugin"}
    if KNOWN_PLATFORM:
        assert not imported & {"scipy.linalg", "numba.np.linalg"}  # the tables of Numba's compiler


def test_every_option_reaches_the_search(folder):
    (folder / "knowledge.toml").write_text('required = [["v005", "v000"]]')
    options = {"algorithm": "tabu", "score": "bdeu", "ess": 4.0, "seed": 3, "max_parents": 1}
    options |= {"islands": 3, "topology": "complete", "migrate_every": 2, "migrants": 2}
    options |= {"generations": 3, "time_limit": 1000.0, "workers": 1}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    flags += ["--set", "tabu.tenure=4", "--knowledge", "knowledge.toml", "--json", "--quiet"]
    expected = distbn.learn(
        FRAME, set={"tenure": 4}, knowledge=folder / "knowledge.toml", **options
    )

    done = call_distbn("learn", "data.csv", "--out", "run", *flags, cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    printed = json.loads(done.stdout)
    assert printed["settings"].items() >= options.items()
    assert printed["settings"]["set"]["tabu"]["tenure"] == 4
    assert [*map(tuple, printed["arcs"])] == expected.network.arcs
    assert printed.items() >= json.loads((folder / "run" / "run.json").read_text()).items()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("empty.csv --out run", "empty.csv is empty"),
        ("narrow.csv --out run", "narrow.csv .*one column"),
        ("absent.csv --out run", "absent.csv"),
        ("data.csv", "Missing option '--out'"),
        ("data.csv --out run --algorithm tabou", "algorithm 'tabou'. Did you mean 'tabu'"),
        ("data.csv --out run --max-parent 2", "No such option.*--max-parent.*--max-parents"),
        ("data.csv --out run --set populaton=5", "'populaton'. Did you mean 'population'"),
        ("data.csv --out run --set population", "--set takes NAME=VALUE"),
        ("data.csv --out run --knowledge cycle.toml", "cycle: v000 -> v001 -> v000"),
        ("data.csv --out taken", "taken already holds a run"),
        ("data.csv --out data.csv", "data.csv.*(Not a directory|not a folder)"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(folder, arguments, message):
    (folder / "empty.csv").touch()
    FRAME[["v000"]].to_csv(folder / "narrow.csv", index=False)
    (folder / "cycle.toml").write_text('required = [["v000", "v001"], ["v001", "v000"]]')
    distbn.learn(FRAME, algorithm="hc").save(folder / "taken")
    before = contents(folder)

    done = call_distbn("learn", *arguments.split(), cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert re.search(f"Error: .*{message}", done.stderr), done.stderr
    assert "Traceback" not in done.stderr
    assert contents(folder) == before


@pytest.mark.parametrize("command", [[], ["learn"]])
def test_help_imports_nothing_heavy(command):
    done = run_distbn(*command, "--help", PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 0
    assert "Learn a network from a table." in done.stdout
    assert "typer" in imported_by(done)
    assert not imported_by(done) & {"numpy", "numba", "pandas", "pyarrow", "ray"}
