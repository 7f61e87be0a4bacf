"""The steps of slurm-ray.sbatch: `python -m cluster.slurm address|start|wait`."""

import os
import shutil
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path

import ray

from cluster import ray_internals
from cluster.errors import ClusterError
from cluster.session import ray_session
from cluster.workers import WAIT_VARIABLE

START_SECONDS = 300


def print_address(host: str) -> None:
    """Where the head will listen. A job on one node needs no more than loopback."""
    address = "127.0.0.1" if _nodes() == 1 else socket.gethostbyname(host)
    if _nodes() > 1 and address.startswith("127."):
        raise ClusterError(f"{host} resolves to {address}, at which no other node can reach it.")
    print(f"{address}:{_free_port(address)}")


def start(head: str) -> None:
    """Run this node's part of Ray until SIGTERM. No port is fixed, as jobs may share a node."""
    host, port = head.split(":")
    options = [
        *("--block", f"--num-cpus={os.environ['SLURM_CPUS_PER_TASK']}", "--num-gpus=0"),
        *("--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0"),
    ]
    if os.environ["SLURMD_NODENAME"] == os.environ["DISTBN_HEAD_NODE"]:
        address = host
        options += ["--head", f"--port={port}", "--include-dashboard=false"]
        options += [f"--ray-client-server-port={_free_port(host)}"]
    else:
        address = _address_towards(head)
        options += [f"--address={head}"]
    (scratch := Path(os.environ["RAY_TMPDIR"])).mkdir(mode=0o700)
    try:
        with ray_internals.private_home(scratch):
            ray_internals.start_node(address, options)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def wait(head: str) -> None:
    """Until every node has joined, since a search divides its islands among those it finds."""
    _wait_until(lambda: _answers(head), f"Ray's head did not start at {head}")
    with ray_session(None, head):
        _wait_until(lambda: len(ray.nodes()) >= _nodes(), "Not every node joined Ray")


def _nodes() -> int:
    return int(os.environ["SLURM_JOB_NUM_NODES"])


def _free_port(address: str) -> int:
    with socket.socket() as probe:
        probe.bind((address, 0))
        return probe.getsockname()[1]


def _address_towards(head: str) -> str:
    """Of this node's addresses, the one from which it reaches the head."""
    _wait_until(lambda: _answers(head), f"Ray's head cannot be reached at {head}")
    with _connect(head) as connection:
        return connection.getsockname()[0]


def _connect(head: str) -> socket.socket:
    host, port = head.split(":")
    return socket.create_connection((host, int(port)), timeout=5)


def _answers(head: str) -> bool:
    try:
        _connect(head).close()
    except OSError:
        return False
    return True


def _wait_until(condition: Callable[[], bool], fault: str) -> None:
    seconds = float(os.environ.get(WAIT_VARIABLE) or START_SECONDS)
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise ClusterError(f"{fault} in {seconds:g} s. Set {WAIT_VARIABLE} to wait longer.")
        time.sleep(0.5)


if __name__ == "__main__":
    steps: dict[str, Callable[[str], None]] = {
        "address": print_address,
        "start": start,
        "wait": wait,
    }
    try:
        steps[sys.argv[1]](sys.argv[2])
    except ClusterError as error:
        sys.exit(f"Error: {error}")
