"""Ray's private names, and the undocumented behaviour that a private instance relies on.

Left to itself, `ray.init()` listens on every interface and asks cloud metadata services where it
is, and no public option prevents either. Check this file against a release before allowing it.
"""

import os
import secrets
import site
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_dir
from ray._private import ray_constants, services
from ray._raylet import AuthenticationTokenLoader, Config  # type: ignore[attr-defined]

from cluster.sandbox import REAL_HOME

MAX_TEMP_PATH_BYTES = 35
"""A socket's path may have 103 bytes on macOS and 107 on Linux, of which Ray adds up to 68."""


@contextmanager
def loopback_only() -> Iterator[None]:
    """The settings of a private instance: its own token, and no address but 127.0.0.1."""
    settings = _environment(
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        RAY_USAGE_STATS_ENABLED="0",
        RAY_USAGE_STATS_REPORT_URL="disabled://",
        RAY_AUTH_MODE=os.environ.get("RAY_AUTH_MODE", "token"),  # older releases default to none
        RAY_AUTH_TOKEN=secrets.token_hex(32),
    )
    try:
        with settings, _constant("ENABLE_RAY_CLUSTER", False):
            _reload_authentication()
            yield
    finally:
        _reload_authentication()


def start_node(address: str, options: Sequence[str]) -> None:
    """`ray start` at a known address. Ray would look up the route to a public name server.

    Its other processes make that look-up too, unless RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER is 0, with
    which `ray start` alone refuses to join a head.
    """
    from ray.scripts.scripts import start

    with (
        _constant("ENABLE_RAY_CLUSTER", True),
        _replaced(services, "node_ip_address_from_perspective", lambda _=None: address),
        suppress(SystemExit),  # with status 1, after SIGTERM has ended its processes in good order
    ):
        start.main([f"--node-ip-address={address}", *options], standalone_mode=False)


def private_home(home: Path) -> AbstractContextManager[None]:
    """A head skips its metadata queries only if it finds a launcher's file in its home folder."""
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    # Workers keep the private home, so tell them where the real one's packages and caches are.
    return _environment(
        HOME=str(home),
        XDG_CACHE_HOME=user_cache_dir(),
        PYTHONUSERBASE=site.getuserbase(),
        **{REAL_HOME: str(Path.home())},
    )


def temp_folder() -> str:
    """Where a private instance keeps its sockets and logs: the user's choice, if sockets fit."""
    folder = Path(os.environ.get("RAY_TMPDIR") or tempfile.gettempdir()).absolute()
    return str(folder) if len(bytes(folder)) <= MAX_TEMP_PATH_BYTES else "/tmp"


def short_socket_paths() -> AbstractContextManager[None]:
    return _environment(RAY_TMPDIR=temp_folder())


@contextmanager
def driver_settings() -> Iterator[None]:
    """For a private instance and a cluster alike."""
    with (
        # Under `uv run`, Ray would upload the working folder and build an environment in it.
        _constant("RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        # The default of newer releases. Without it, older ones warn about GPUs at every start.
        _environment(RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO="0"),
    ):
        yield


def auto_address() -> str | None:
    """Where `ray.init("auto")` would connect."""
    return services.canonicalize_bootstrap_address("auto")


def _reload_authentication() -> None:
    """Ray remembers the first mode and token that it reads from the environment."""
    Config.initialize("")  # first, or a thread of Ray's may look for a token that is gone
    AuthenticationTokenLoader.instance().reset_cache()


def _constant(name: str, value: object) -> AbstractContextManager[None]:
    """Ray reads these from the environment when imported, which the caller may have done."""
    return _replaced(ray_constants, name, value)


@contextmanager
def _replaced(module: object, name: str, value: object) -> Iterator[None]:
    previous = getattr(module, name)
    setattr(module, name, value)
    try:
        yield
    finally:
        setattr(module, name, previous)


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
