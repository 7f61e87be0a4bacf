"""Bad cluster addresses, and a local instance that uses only loopback."""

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

from cluster import session
from cluster.errors import ClusterError
from cluster.opening import open_pool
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


def can_trace():
    command = ["strace", "-f", "--seccomp-bpf", "-e", "trace=bind", "true"]
    return shutil.which("strace") and subprocess.run(command, capture_output=True).returncode == 0


@pytest.mark.skipif(not can_trace(), reason="needs strace")
def test_a_local_run_listens_on_loopback_and_tries_no_other_address(tmp_path):
    FRAME.to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "home").mkdir()
    # None of the settings that keep Ray offline is inherited: the command must apply its own.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    environment["RAY_worker_niceness"] = "0"
    environment["XDG_CACHE_HOME"] = user_cache_dir()
    calls = "trace=bind,listen,connect,sendto,sendmsg,sendmmsg"
    strace = ["strace", "-f", "--seccomp-bpf", "-e", calls, "-o", "trace"]
    learn = ["learn", "table.csv", "--out=run", "--workers=2", "--generations=6"]
    subprocess.run(
        [*strace, Path(sys.executable).with_name("distbn"), *learn],
        cwd=tmp_path,
        env=environment | {"HOME": str(tmp_path / "home")},
        check=True,
        timeout=400,
    )
    trace = (tmp_path / "trace").read_text(errors="replace")
    workers = set(pd.read_parquet(tmp_path / "run" / "history.parquet").pid)
    assert len(workers) == 2
    assert workers <= {int(pid) for pid in re.findall(r"^(\d+) +bind", trace, re.MULTILINE)}
    addresses = addresses_in(trace)
    assert {"bind", "connect"} <= {call for call, _ in addresses}
    assert [each for each in addresses if not each[1].is_loopback] == []
    assert "htons(53)" not in trace  # a name server on loopback would pass a question on
