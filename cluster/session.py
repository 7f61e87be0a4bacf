"""Start a private Ray instance, attach to a cluster, or use the session that the caller opened.

Left to itself, `ray.init()` listens on every interface and asks cloud metadata services where it
is. The settings here prevent both. They rely on Ray's internals, so Ray's version is pinned.
"""

import logging
import os
import secrets
import signal
import site
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, chdir, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ray
from platformdirs import user_cache_dir
from ray._private import ray_constants, services
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

from cluster.errors import ClusterError
from cluster.folder import title_of

CONNECT_SECONDS = 5
MAX_TEMP_PATH_BYTES = 35
"""A socket's path may have 103 bytes on macOS and 107 on Linux, of which Ray adds up to 68."""


@contextmanager
def ray_session(cpus: int | None, address: str | None) -> Iterator[None]:
    if ray.is_initialized():
        yield
        return
    with ExitStack() as stack:
        # Ray reports dead workers on stdout, which is for results.
        stack.enter_context(redirect_stdout(sys.stderr))
        # Under `uv run`, Ray would upload the working folder and build an environment in it.
        stack.enter_context(_constant("RAY_ENABLE_UV_RUN_RUNTIME_ENV", False))
        if address is None:
            _start_local(cpus, stack)
        else:
            _attach(address, stack)
        yield


@contextmanager
def loopback_only() -> Iterator[None]:
    """The settings of a private instance: its own token, and no address but 127.0.0.1."""
    # Ray remembers the first token that it reads, and this one is for this instance alone.
    tokens = AuthenticationTokenLoader.instance()
    tokens.reset_cache()
    settings = _environment(
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        RAY_USAGE_STATS_ENABLED="0",
        RAY_USAGE_STATS_REPORT_URL="disabled://",
        RAY_AUTH_TOKEN=secrets.token_hex(32),
    )
    try:
        with settings, _constant("ENABLE_RAY_CLUSTER", False):
            yield
    finally:
        tokens.reset_cache()


def private_home(home: Path) -> AbstractContextManager[None]:
    """A head skips its metadata queries only if it finds a launcher's file in its home folder."""
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    # Workers keep the private home, so tell them where the real one's packages and caches are.
    return _environment(
        HOME=str(home), XDG_CACHE_HOME=user_cache_dir(), PYTHONUSERBASE=site.getuserbase()
    )


def temp_folder() -> str:
    """Where a private instance keeps its sockets and logs: the user's choice, if sockets fit."""
    folder = Path(os.environ.get("RAY_TMPDIR") or tempfile.gettempdir()).absolute()
    return str(folder) if len(bytes(folder)) <= MAX_TEMP_PATH_BYTES else "/tmp"


def _start_local(cpus: int | None, stack: ExitStack) -> None:
    try:
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="distbn-"))
        stack.enter_context(loopback_only())
        with private_home(Path(home)), _environment(RAY_TMPDIR=temp_folder()):
            _init(stack, address="local", num_cpus=cpus, include_dashboard=False)
    except Exception as error:  # Ray raises this very class when a daemon does not come up
        cause = str(error).strip().rstrip(".")
        raise ClusterError(f"Cannot start Ray on this machine: {cause}.") from None


def _attach(address: str, stack: ExitStack) -> None:
    try:
        _check_address(
            services.canonicalize_bootstrap_address(address) if address == "auto" else address
        )
        _init(stack, address=address)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        cause = str(error).replace(address, title_of(address)).strip()
        raise ClusterError(f"Cannot attach to Ray at {title_of(address)}: {cause}") from None


def _check_address(address: str | None) -> None:
    """Ray would retry for minutes where nothing listens, or where something else does."""
    if address is None:
        raise ConnectionError("no cluster runs on this machine. Start one, or give HOST:PORT.")
    target = urlsplit(address if "://" in address else f"//{address}")
    if target.scheme not in ("", "ray") or not target.hostname or not target.port:
        raise ValueError("an address is HOST:PORT, as `ray start` prints it, or auto.")
    with socket.create_connection((target.hostname, target.port), CONNECT_SECONDS) as connection:
        encrypted = os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true")
        if not encrypted and not _speaks_grpc(connection):
            raise ConnectionError("what listens there is not Ray's head, whose port is often 6379.")


def _speaks_grpc(connection: socket.socket) -> bool:
    """An HTTP/2 server answers the greeting with a frame of its settings (RFC 9113, 3.4)."""
    settings = b"\0\0\0\4\0\0\0\0\0"
    try:
        connection.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + settings)
        return connection.recv(len(settings))[3:] == settings[3:]
    except OSError:
        return False


def _init(stack: ExitStack, **options: Any) -> None:
    stack.callback(ray.shutdown)
    # Ray puts the working folder first on its workers' import path, where a user's own
    # `cluster.py` would hide this package. So start it in the folder that we are installed in.
    with chdir(Path(__file__).parent.parent), _keeping_sigterm_handler():
        ray.init(log_to_driver=False, logging_level=logging.ERROR, **options)


@contextmanager
def _keeping_sigterm_handler() -> Iterator[None]:
    """`ray.init` installs one that exits at once, with a native stack dump."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


@contextmanager
def _constant(name: str, value: object) -> Iterator[None]:
    """Ray reads these from the environment when imported, which the caller may have done."""
    previous = getattr(ray_constants, name)
    setattr(ray_constants, name, value)
    try:
        yield
    finally:
        setattr(ray_constants, name, previous)


@contextmanager
def _environment(**variables: str) -> Iterator[None]:
    previous = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in previous.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
