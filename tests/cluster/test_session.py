"""Bad cluster addresses, and a local instance: where it listens, and if it cannot start."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from ipaddress import ip_address
from pathlib import Path

import pandas as pd
import pytest
import ray
from platformdirs import user_cache_dir

from cluster import ray_internals, session
from cluster.errors import ClusterError
from cluster.opening import open_pool
from distbn.run import members
from distbn.run.learn import LearnJob
from tests.cluster import jobs
from tests.cluster.jobs import FRAME


def attach_error(address):
    with pytest.raises(ClusterError, match="Cannot attach") as caught, open_pool(None, address):
        pass
    assert not ray.is_initialized()
    return str(caught.value)


def test_a_port_where_nothing_listens():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        assert "refused" in attach_error(f"127.0.0.1:{ours.getsockname()[1]}")


def test_a_port_where_something_else_listens(monkeypatch):
    monkeypatch.setattr(session, "CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "not Ray's head" in attach_error(f"127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.parametrize("address", ["head", ":6379", "http://127.0.0.1:1"])
def test_an_address_of_the_wrong_form(address):
    assert "HOST:PORT" in attach_error(address)


def test_a_password_in_an_address_is_not_shown():
    assert "hunter2" not in attach_error("http://ann:hunter2@127.0.0.1:1")


@pytest.mark.parametrize(
    ("given", "used"),
    [
        ("/" + "a" * 34, "/" + "a" * 34),
        ("/" + "a" * 35, "/tmp"),
        ("/" + "é" * 18, "/tmp"),
        ("scratch", "/scratch"),
    ],
)
def test_ray_gets_an_absolute_folder_in_which_its_sockets_fit(given, used, monkeypatch):
    monkeypatch.chdir("/")
    monkeypatch.setenv("RAY_TMPDIR", given)
    assert ray_internals.temp_folder() == used


@pytest.fixture
def broken_ray(monkeypatch):
    """Every job is worth Ray, which cannot make its folder."""
    monkeypatch.setenv("RAY_TMPDIR", os.devnull)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    monkeypatch.setattr(members, "RAY_SECONDS", 0)
    monkeypatch.setattr(LearnJob, "worth_ray", lambda _: True)


@pytest.mark.parametrize("command", ["learn", "ensemble"])
def test_a_run_that_chose_ray_itself_goes_on_without_it(broken_ray, command, caplog, tmp_path):
    result = jobs.run(command, out=tmp_path)
    assert re.search("Cannot start Ray.*Not a directory.*Running in this process", caplog.text)
    assert jobs.comparable(result) == jobs.baseline(command)
    assert json.loads((tmp_path / "run.json").read_text())["settings"]["workers"] == 1


def test_a_run_that_was_told_to_use_ray_says_why_it_cannot(broken_ray):
    with pytest.raises(ClusterError, match=r"Cannot start Ray on this machine.*Not a directory"):
        jobs.run("learn", workers=2)
    assert not ray.is_initialized()


def test_a_private_instance_refuses_a_driver_without_its_token(monkeypatch):
    monkeypatch.delenv("RAY_AUTH_MODE", raising=False)
    with session.ray_session(1, None):
        code = f"import ray; ray.init({ray.get_runtime_context().gcs_address!r})"
        stranger = os.environ | {"RAY_AUTH_TOKEN": "f" * 64}
        done = subprocess.run(
            [sys.executable, "-c", code], env=stranger, capture_output=True, text=True, timeout=120
        )
    assert "AuthenticationError" in done.stderr
    assert "RAY_AUTH_MODE" not in os.environ


def addresses_in(trace):
    """Each call that names an IP address, with the address."""
    pattern = r'(\w+)\(.*?(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"'
    found = [(call, ip_address(text)) for call, text in re.findall(pattern, trace)]
    return {(call, getattr(ip, "ipv4_mapped", None) or ip) for call, ip in found}


def test_the_trace_reader_notices_other_addresses():
    trace = (
        '7 connect(3, {sa_family=AF_INET, sin_addr=inet_addr("192.0.2.1")}, 16)\n'
        '7 bind(4, {sa_family=AF_INET6, inet_pton(AF_INET6, "::", &sin6_addr)}, 28) = 0\n'
    )
    assert addresses_in(trace) == {("connect", ip_address("192.0.2.1")), ("bind", ip_address("::"))}


def without_port_probes(trace):
    """Older releases of Ray find a free port by binding to it everywhere, and never listen."""
    listeners = set(re.findall(r"listen\(\d+<socket:\[(\d+)", trace))
    probe = r'bind\(\d+<socket:\[(\d+).*"0\.0\.0\.0".*'
    return re.sub(probe, lambda bind: bind[0] if bind[1] in listeners else "", trace)


def test_a_socket_that_listens_is_no_probe():
    bind = '7 bind(3<socket:[{}]>, {{sa_family=AF_INET, sin_addr=inet_addr("0.0.0.0")}}, 16)\n'
    listen = "8 listen(3<socket:[12]>, 128) = 0\n"
    assert not addresses_in(without_port_probes(bind.format(11) + listen))
    assert addresses_in(without_port_probes(bind.format(12) + listen))


def can_trace():
    command = ["strace", "-f", "--seccomp-bpf", "-e", "trace=bind", "true"]
    return shutil.which("strace") and subprocess.run(command, capture_output=True).returncode == 0


@pytest.mark.skipif(not can_trace(), reason="needs strace")
def test_a_local_run_listens_on_loopback_and_tries_no_other_address(tmp_path):
    FRAME.to_csv(tmp_path / "table.csv", index=False)
    (home := tmp_path / ("too long for a socket" * 3)).mkdir()
    # None of the settings that keep Ray offline is inherited: the command must apply its own.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    environment["RAY_worker_niceness"] = "0"
    environment["XDG_CACHE_HOME"] = user_cache_dir()
    calls = "trace=bind,listen,connect,sendto,sendmsg,sendmmsg"
    strace = ["strace", "-f", "-y", "--seccomp-bpf", "-e", calls, "-o", "trace"]
    learn = ["learn", "table.csv", "--out=run", "--workers=2", "--generations=6"]
    done = subprocess.run(
        [*strace, Path(sys.executable).with_name("distbn"), *learn],
        cwd=tmp_path,
        env=environment | dict.fromkeys(["HOME", "TMPDIR"], str(home)),
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    trace = (tmp_path / "trace").read_text(errors="replace")
    workers = set(pd.read_parquet(tmp_path / "run" / "history.parquet").pid)
    assert len(workers) == 2
    assert workers <= {int(pid) for pid in re.findall(r"^(\d+) +bind", trace, re.MULTILINE)}
    probes_ports = tuple(map(int, ray.__version__.split(".")[:2])) < (2, 61)
    addresses = addresses_in(without_port_probes(trace) if probes_ports else trace)
    assert {"bind", "connect"} <= {call for call, _ in addresses}
    assert [each for each in addresses if not each[1].is_loopback] == []
    assert "htons(53)" not in trace  # a name server on loopback would pass a question on
