"""A real cluster of several nodes on this machine's loopback, and ways to watch and break it."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch
from zipfile import ZipFile

import ray
from ray.cluster_utils import Cluster

from cluster.ray_internals import loopback_only, private_home
from tests.support import ROOT

import psutil  # isort: skip (Ray brings it)

# A busy test machine may take long to start a worker.
SETTINGS = {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0", "DISTBN_WAIT_SECONDS": "200"}
# Ray would take 15 s to declare a node dead.
FAST_HEALTH_CHECKS = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 500,
    "health_check_timeout_ms": 5000,
    "health_check_failure_threshold": 4,
}


@contextmanager
def loopback_cluster(*cpus, **head):
    """A node for each number of CPUs. Child processes inherit the settings and the token."""
    # Not under pytest's folders: a socket's path must be short.
    with (
        tempfile.TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True) as home,
        patch.dict(os.environ, RAY_TMPDIR=home, **SETTINGS),
        loopback_only(),
        private_home(Path(home)),
    ):
        head = {"include_dashboard": False, "_system_config": FAST_HEALTH_CHECKS} | head
        cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": cpus[0], **head})
        try:
            for count in cpus[1:]:
                cluster.add_node(num_cpus=count)
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()


def workers_of(cluster):
    """The pids of the processes that run tasks and actors."""
    raylets = [node.all_processes["raylet"][0].process.pid for node in cluster.list_all_nodes()]
    found = []
    for child in (child for pid in raylets for child in psutil.Process(pid).children()):
        with suppress(psutil.Error):
            if re.match("ray::(IDLE|WorkerActor|_run_task)", " ".join(child.cmdline())):
                found.append(child.pid)
    return found


def everything_in(folder):
    """The content of every file, with that of the checkpoints unpacked."""
    content = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    for archive in map(ZipFile, folder.rglob("*.zip")):
        with archive:
            content += b"".join(map(archive.read, archive.namelist()))
    return content


def node_of(cluster, pid):
    """A worker is a child of its node's raylet."""
    parents = {parent.pid for parent in psutil.Process(pid).parents()}
    (node,) = (
        node
        for node in cluster.list_all_nodes()
        if node.all_processes["raylet"][0].process.pid in parents
    )
    return node


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


def kill(pid):
    os.kill(pid, signal.SIGKILL)


@contextmanager
def started(*arguments):
    """The command, running in a process group of its own, which is gone after the block."""
    process = subprocess.Popen(
        [Path(sys.executable).with_name("distbn"), *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    with process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def copy_checkout(folder):
    """What it takes to build the package."""
    for name in ("distbn", "islands", "ensemble", "cluster"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def plant(folder, *names):
    """A user's own modules of these names."""
    for name in names:
        (folder / f"{name}.py").write_text("raise SystemExit('The wrong file was imported.')")
