"""The launcher files, checked offline, and `ray job submit`. `make test-ssh` runs `ray submit`."""

import json
import re
import runpy
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from ray.autoscaler._private.util import prepare_config, validate_config

import distbn
from tests.cluster.jobs import FRAME
from tests.cluster.support import copy_checkout, loopback_cluster
from tests.support import ROOT


def launcher(name):
    return yaml.safe_load((ROOT / "cluster" / name).read_text())


@pytest.mark.parametrize("name", ["hosts.yaml", "aws.yaml"])
def test_a_launcher_file_fits_rays_schema_and_its_commands_parse(name):
    config = prepare_config(launcher(name))
    validate_config(config)
    commands = [
        line for key, lines in config.items() if key.endswith("_commands") for line in lines
    ]
    subprocess.run(["bash", "-n", "-c", "\n".join(commands)], check=True)


def test_aws_installs_distbn_as_the_tested_hosts_file_does():
    hosts, aws = launcher("hosts.yaml"), launcher("aws.yaml")
    assert aws["setup_commands"][-len(hosts["setup_commands"]) :] == hosts["setup_commands"]
    assert aws["file_mounts"] == hosts["file_mounts"]


@pytest.mark.parametrize("name", ["slurm-ray.sbatch", "slurm-array.sbatch"])
def test_an_sbatch_script_says_what_it_needs_before_it_starts_anything(name):
    """`make test-slurm` runs them."""
    done = subprocess.run(["bash", ROOT / "cluster" / name], capture_output=True, text=True)
    assert done.returncode
    assert "arguments of distbn" in done.stderr


def test_the_image_holds_every_package_and_the_ray_that_the_kuberay_job_names():
    dockerfile = (ROOT / "cluster" / "Dockerfile").read_text()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert re.findall(r"^COPY (\w+) \1$", dockerfile, re.MULTILINE) == sorted(packages)
    version = launcher("kuberay.yaml")["spec"]["rayClusterSpec"]["rayVersion"]
    assert f"ARG RAY={version}\n" in dockerfile
    needs = map(Requirement, project["project"]["dependencies"])
    assert version in next(each.specifier for each in needs if each.name == "ray")


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        ("pareto t.csv --address a:1", "pareto --address auto t.csv --address a:1"),
        ("campaign run s.toml", "campaign run --address auto s.toml"),
        ("campaign report out", "campaign report out"),
        ("--help", "--help"),
    ],
)
def test_the_submit_script_sends_searches_to_its_cluster(given, passed):
    script = runpy.run_path(str(ROOT / "cluster" / "submit.py"))
    assert script["on_this_cluster"](given.split()) == passed.split()


def test_a_job_may_not_write_where_its_files_would_vanish(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RAY_JOB_CONFIG_JSON_ENV_VAR", "{}")
    with pytest.raises(distbn.InputError, match=r"would vanish.*absolute path.*URI"):
        distbn.learn(FRAME, out="run", workers=1)
    assert list(tmp_path.iterdir()) == []


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.mark.slow
def test_ray_job_submit_runs_a_checkout_on_the_cluster(tmp_path):
    checkout = copy_checkout(tmp_path / "checkout")
    FRAME.to_csv(checkout / "my table.csv", index=False)
    ports = {"dashboard_port": free_port(), "dashboard_agent_listen_port": free_port()}
    learn = ["learn", "my table.csv", "--generations", "6", "--out", tmp_path / "run"]
    command = [sys.executable, "-m", "distbn", *learn]
    with loopback_cluster(1, 1, include_dashboard=True, **ports) as cluster:
        submit = ["job", "submit", "--address", f"http://{cluster.webui_url}", "--working-dir", "."]
        done = subprocess.run(
            [Path(sys.executable).with_name("ray"), *submit, "--", *command],
            cwd=checkout,
            capture_output=True,
            text=True,
            timeout=600,
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Running on the Ray cluster" in done.stdout
    assert json.loads((tmp_path / "run" / "run.json").read_text())["settings"]["workers"] == 2
    assert distbn.load(tmp_path / "run").arcs == distbn.learn(FRAME, generations=6).network.arcs
