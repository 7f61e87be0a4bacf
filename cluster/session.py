"""Start a private Ray instance, attach to a cluster, or use the session that the caller opened."""

import logging
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ray

from cluster import ray_internals
from cluster.errors import ClusterError
from cluster.folder import title_of

CONNECT_SECONDS = 5
# Older releases of Ray refuse a token with an empty error.
_NO_CAUSE = "the head let no driver in, as when the token is missing or incorrect."


@contextmanager
def ray_session(cpus: int | None, address: str | None) -> Iterator[None]:
    if ray.is_initialized():
        yield
        return
    with ExitStack() as stack:
        # Ray reports dead workers on stdout, which is for results.
        stack.enter_context(redirect_stdout(sys.stderr))
        stack.enter_context(ray_internals.driver_settings())
        if address is None:
            _start_local(cpus, stack)
        else:
            _attach(address, stack)
        yield


def _start_local(cpus: int | None, stack: ExitStack) -> None:
    try:
        home = stack.enter_context(tempfile.TemporaryDirectory(prefix="distbn-"))
        stack.enter_context(ray_internals.loopback_only())
        with ray_internals.private_home(Path(home)), ray_internals.short_socket_paths():
            _init(stack, address="local", num_cpus=cpus, include_dashboard=False)
    except Exception as error:  # Ray raises this very class when a daemon does not come up
        cause = str(error).strip().rstrip(".")
        raise ClusterError(f"Cannot start Ray on this machine: {cause}.") from None


def _attach(address: str, stack: ExitStack) -> None:
    try:
        _check_address(ray_internals.auto_address() if address == "auto" else address)
        _init(stack, address=address)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        cause = str(error).replace(address, title_of(address)).strip() or _NO_CAUSE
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
