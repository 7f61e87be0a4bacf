"""An option is declared once, and every interface takes it from there."""

import inspect
import json
import subprocess
import sys
from itertools import pairwise

import pytest
import typer
from typer.testing import CliRunner

import distbn
from distbn.campaign import builtin
from distbn.cli import app
from distbn.cli.options import DataArgument, with_options
from distbn.declaration import option
from distbn.graph.dag import Dag
from distbn.registry import find_score
from distbn.run.job import Job, finish
from distbn.run.options import EnsembleOptions, LearnOptions, RunOptions
from distbn.run.pareto_options import ParetoOptions
from tests.campaign.support import ASIA, plan
from tests.support import as_frame, random_table

FRAME = as_frame(random_table(seed=5, variables=6, rows=200))
COMMANDS = {
    "learn": (LearnOptions, distbn.learn),
    "ensemble": (EnsembleOptions, distbn.learn_ensemble),
    "pareto": (ParetoOptions, distbn.learn_pareto),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_function_and_the_command_have_every_option(command):
    options, function = COMMANDS[command]
    keywords = inspect.signature(function).parameters
    flags = {each.name: each for each in typer.main.get_command(app).commands[command].params}
    for name, declared in options.declared().items():
        if (command, name) != ("pareto", "target"):  # which it requires
            assert keywords[name].default == declared.default
            assert f"{name}: {declared.help[:20]}" in function.__doc__
            assert name == "progress" or flags[name].help.startswith(declared.help)


def test_the_estimators_have_the_options_of_their_search():
    fixed = {"out", "resume", "progress", "exhaustive", "score", "target", "columns", "drop"}
    fixed |= {"no_header", "encoding", "separator", "decimal", "sheet"}
    fixed |= {"header_row", "skip_rows", "transpose"}
    assert set(LearnOptions.declared()) - set(distbn.StructureLearner().get_params()) <= fixed
    assert set(ParetoOptions.declared()) - set(distbn.ParetoClassifier().get_params()) <= fixed


@pytest.mark.parametrize("learner", [builtin.Search, builtin.Ensemble, builtin.Classifier])
def test_what_a_cells_key_leaves_out_is_still_the_default(learner, tmp_path):
    """Else a stored cell that never named the option would stand for another run."""
    declared = learner("hc", tmp_path).job_type.options_type.declared()
    assert {name: declared[name].default for name in learner.key_omits} == learner.key_omits


def test_help_imports_no_numerical_library():
    script = "import sys, distbn.cli; print({'numpy', 'numba', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(("score", "warned"), [("bic", True), ("bdeu", False), ("bds", False)])
def test_an_ess_that_has_no_effect_is_pointed_out(score, warned, caplog, tmp_path):
    network = distbn.learn(FRAME, algorithm="hc", score=score, ess=10).network
    distbn.learn_ensemble(FRAME, algorithm="hc", score=score, ess=10, resamples=1)
    distbn.score(network, FRAME, score=score, ess=10)
    distbn.score(network, FRAME, score=score)
    plan(tmp_path, f'{ASIA}algorithms = {{ algorithm = "hc", score = "{score}", ess = 10 }}')
    assert caplog.text.count("has no effect on") == 4 * warned


@pytest.mark.parametrize(
    ("entry", "refused"),
    [
        ('classifier = "tan", pick = 1', True),
        ('classifier = "mopso-bn", pick = 1, set = { objective = "mdl" }', True),
        ('classifier = "mopso-bn", pick = 500', True),
        ('classifier = "mopso-bn", pick = 2', False),
    ],
)
def test_a_pick_past_the_front_does_not_pass_planning_in_silence(entry, refused, tmp_path, caplog):
    FRAME.to_csv(tmp_path / "a.csv", index=False)
    spec = f'data = {{ file = "a.csv", target = "v001" }}\nalgorithms = {{ {entry} }}'
    if refused:
        with pytest.raises(distbn.InputError, match="past the end of the front"):
            plan(tmp_path, spec)
    else:
        plan(tmp_path, spec)
        assert "fails in each cell whose front is shorter" in caplog.text


def test_an_ensemble_in_a_campaign_has_its_own_time_limit_or_the_specs(tmp_path):
    entries = '[{ ensemble = "hc" }, { ensemble = "tabu", time_limit = 2 }]'
    learners = plan(tmp_path, f"{ASIA}time_limit = 9\nalgorithms = {entries}").learners
    assert [each.options.get("time_limit") for each in learners] == [9, 2]


class ChainOptions(RunOptions):
    length: int = option(2, "Variables in the chain.", "N", ge=2)


class ChainJob(Job):
    command, options_type = "chain", ChainOptions

    def choose_algorithms(self):
        return []

    def choose_score(self):
        return find_score("bic")

    def execute(self, store):
        names = self.problem.data.names
        dag = Dag(names, pairwise(names[: self.options.length]))
        store.add({})
        return distbn.Result(finish(self.problem, dag), self.record(0, 0, 0, "done", 1), [])


def test_a_further_command_needs_only_its_options_and_its_work(tmp_path):
    commands = typer.Typer()

    @commands.command()
    @with_options(ChainOptions)
    def chain(data: DataArgument, **options):
        ChainJob.run(data, options)

    FRAME.to_csv(tmp_path / "a.csv", index=False)
    for more in (["--length", "4"], ["--resume"]):
        arguments = [str(tmp_path / "a.csv"), "--out", str(tmp_path / "run"), *more]
        assert CliRunner().invoke(commands, arguments, catch_exceptions=False).exit_code == 0
        assert len(distbn.load(tmp_path / "run").arcs) == 3
    record = json.loads((tmp_path / "run" / "run.json").read_text())
    assert (record["command"], record["settings"]["length"]) == ("chain", 4)
    assert (tmp_path / "run" / "report.html").exists()


def test_an_empty_value_turns_a_flag_off_and_leaves_the_topology_of_pareto_open():
    options = ParetoOptions.check({"resume": "", "exhaustive": [], "topology": ""})
    assert (options.resume, options.exhaustive, options.topology) == (False, False, None)
