"""Runs on a real cluster of two nodes with one CPU each, and what they survive."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
import ray
from ray.autoscaler.v2.sdk import get_cluster_status

import distbn
from cluster.errors import ClusterError
from tests.cluster import jobs
from tests.cluster.jobs import COMMANDS, MIDDLE, STEPS, baseline, comparable
from tests.cluster.support import (
    everything_in,
    kill,
    loopback_cluster,
    node_of,
    wait_until,
    workers_of,
)
from tests.support import ROOT, run_distbn, slow


@pytest.fixture(scope="module")
def nodes():
    for command in COMMANDS:
        baseline(command)
    with loopback_cluster(1, 1) as cluster:
        cluster.connect()
        yield cluster


@pytest.fixture
def cluster(nodes):
    """Whole and idle, whatever the last test did to it."""
    if not nodes.worker_nodes:
        nodes.add_node(num_cpus=1)
    wait_until(lambda: ray.available_resources().get("CPU") == ray.cluster_resources()["CPU"] == 2)
    return nodes


def warm_task_workers(command):
    """Or the first worker to load its kernels could finish a small ensemble alone."""
    while command == "ensemble" and jobs.run(command, workers=2).history.pid.nunique() < 2:
        pass


@pytest.mark.parametrize("command", ["learn", "ensemble", slow("pareto")])
def test_both_nodes_work_and_a_killed_worker_changes_nothing(cluster, command, caplog):
    warm_task_workers(command)
    placement, killed = {}, []

    def kill_on_the_second_node():
        placement.update({pid: node_of(cluster, pid) for pid in workers_of(cluster)})
        killed.extend(pid for pid, node in placement.items() if node is not cluster.head_node)
        for pid in killed:
            kill(pid)

    result = jobs.run(command, kill_on_the_second_node, workers=2)
    pids = result.history.pid
    assert {placement[pid] for pid in pids if pid in placement} == set(cluster.list_all_nodes())
    assert_work_moved_from(killed, command, result, caplog)
    assert comparable(result) == baseline(command)
    assert ray.is_initialized()


@pytest.mark.parametrize("command", ["learn", slow("ensemble"), slow("pareto")])
def test_a_lost_node_changes_nothing(cluster, command, caplog):
    warm_task_workers(command)
    (node,), lost = cluster.worker_nodes, []

    def remove_the_second_node():
        lost.extend(pid for pid in workers_of(cluster) if node_of(cluster, pid) is node)
        cluster.remove_node(node, allow_graceful=False)
        for pid in lost:  # or they outlive their node for long enough to finish the run
            with suppress(ProcessLookupError):
                kill(pid)

    result = jobs.run(command, remove_the_second_node, workers=2)
    assert_work_moved_from(lost, command, result, caplog)
    assert comparable(result) == baseline(command)


def assert_work_moved_from(killed, command, result, caplog):
    history = result.history
    hit = history[history.pid.isin(killed)]
    if command == "ensemble":
        assert 0 < len(hit) <= MIDDLE + 1
    else:
        assert hit.epoch.min() == 0
        assert MIDDLE - 1 <= hit.epoch.max() < STEPS - 1
        assert "Lost a worker" in caplog.text


@pytest.mark.parametrize("command", ["learn", slow("ensemble"), slow("pareto")])
def test_a_killed_driver_is_resumed_with_other_workers(cluster, command, tmp_path):
    script = [sys.executable, "-m", "tests.cluster.jobs", command, tmp_path, cluster.address]
    assert subprocess.run(script, cwd=ROOT, timeout=300).returncode == -signal.SIGKILL
    assert not (tmp_path / "run.json").exists()

    result = jobs.run(command, out=tmp_path, resume=True, workers=1)
    done_here = result.history.pid == os.getpid()
    assert 0 < done_here.sum() < len(done_here)
    assert comparable(result) == baseline(command)


@pytest.mark.slow
def test_a_node_that_joins_takes_islands(cluster):
    cluster.remove_node(*cluster.worker_nodes)
    wait_until(lambda: ray.cluster_resources()["CPU"] == 1)
    seen = set()

    def grow(rows):
        seen.update(node_of(cluster, row.pid) for row in rows)
        if not cluster.worker_nodes:
            assert wait_until(cpus_in_demand) == 1
            cluster.add_node(num_cpus=1)
        if len(seen) == 2:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        distbn.learn(jobs.FRAME, generations=10**6, time_limit=200, workers=2, progress=grow)
    assert seen == set(cluster.list_all_nodes())


def cpus_in_demand():
    """What an autoscaler would be asked to find room for."""
    demands = get_cluster_status(ray.get_runtime_context().gcs_address).resource_demands
    return sum(
        each.count for demand in demands.ray_task_actor_demand for each in demand.bundles_by_count
    )


@pytest.fixture
def table(tmp_path):
    jobs.FRAME.to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def test_the_submit_script_finds_the_cluster_and_stores_no_token(cluster, table, tmp_path):
    shutil.copy(ROOT / "cluster" / "submit.py", tmp_path)
    (tmp_path / "cluster.py").write_text("raise SystemExit('the wrong cluster')")
    command = [
        sys.executable,
        "submit.py",
        "learn",
        table,
        "--out=run",
        "--generations=4",
        "--json",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert "Running on the Ray cluster at auto" in done.stderr
    assert json.loads(done.stdout)["settings"]["workers"] == 2
    assert os.environ["RAY_AUTH_TOKEN"].encode() not in everything_in(tmp_path / "run")


@pytest.mark.slow
def test_a_cluster_with_no_free_cpu_times_out(cluster, table, tmp_path):
    reservation = ray.util.placement_group([{"CPU": 1}] * 2)
    try:
        ray.get(reservation.ready())
        arguments = table, "--out", tmp_path / "run", "--address", cluster.address
        done = run_distbn("learn", *arguments, DISTBN_WAIT_SECONDS="1")
        with pytest.MonkeyPatch.context() as patch, pytest.raises(ClusterError, match="no free"):
            patch.setenv("DISTBN_WAIT_SECONDS", "1")
            jobs.run("ensemble", workers=2)
    finally:
        ray.util.remove_placement_group(reservation)
    assert done.returncode == 1
    assert "Error: Ray found no free CPU in 1 s." in done.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("ray.__version__ = '2.0.0'", "Version mismatch"),
        ("os.environ['RAY_AUTH_TOKEN'] = 'f' * 64", "token is missing or incorrect"),
    ],
)
def test_a_cluster_that_refuses_the_driver_says_why(cluster, change, message):
    code = f"import os, ray; {change}\nfrom cluster.opening import open_pool\n"
    code += f"with open_pool(None, {cluster.address!r}): pass"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    error = done.stderr.partition("ClusterError: Cannot attach to Ray")[2]
    assert message in error
