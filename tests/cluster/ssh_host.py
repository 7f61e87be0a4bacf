"""A throwaway machine with an sshd: a network, processes, mounts and a name of its own.

As a script, `ssh_host SCRATCH ADDRESS`, it is that machine's first process.
"""

import os
import pwd
import site
import socket
import subprocess
import sys
import time
import venv
from pathlib import Path

from platformdirs import user_cache_dir

UNSHARE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
SSHD = "/usr/sbin/sshd"
BRIDGE = "lan"
HOME = Path("/run/home")

OFFLINE_RAY = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled://",
}
# The login's environment borrows this one's dependencies, so pip has only distbn to install.
OFFLINE_PIP = {
    "PIP_NO_INDEX": "1",
    "PIP_NO_DEPS": "1",
    "PIP_IGNORE_INSTALLED": "1",
    "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one backwards
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}
# Ray would learn its address from the route to a public name server, so it is told instead.
RAY_COMMAND = """#!{python}
from ray._private import ray_constants, services
from ray.scripts.scripts import main
ray_constants.ENABLE_RAY_CLUSTER = True
services.node_ip_address_from_perspective = lambda _=None: {address!r}
main()
"""


def run(*command, timeout=900, **options):
    return subprocess.run(command, check=True, stdin=subprocess.DEVNULL, timeout=timeout, **options)


def ip(arguments):
    run("ip", *arguments.split())


def make_network(scratch, address):
    """What the hosts share: a bridge with no way out, keys, and root's home at `HOME`."""
    ip("link set lo up")
    ip(f"link add name {BRIDGE} type bridge")
    ip(f"address add {address}/24 dev {BRIDGE}")
    ip(f"link set {BRIDGE} up")
    for key in ("host_key", "user_key"):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", scratch / key)
    (scratch / "sshd_config").write_text(
        f"HostKey {scratch}/host_key\nAuthorizedKeysFile {scratch}/user_key.pub\n"
        "StrictModes no\nPasswordAuthentication no\n"
    )
    others = [":".join(map(str, user)) for user in pwd.getpwall() if user.pw_uid]
    (scratch / "passwd").write_text("\n".join([f"root:*:0:0::{HOME}:/bin/bash", *others, ""]))
    (scratch / "nsswitch.conf").write_text("passwd: files\ngroup: files\nhosts: files\n")
    run("mount", "--bind", scratch / "nsswitch.conf", "/etc/nsswitch.conf")


class Host:
    """Its home folder outlives a power cut, as on a disk."""

    def __init__(self, scratch, address):
        self.address, self.home = address, scratch / address
        self._scratch = scratch

    def boot(self):
        script = [sys.executable, "-m", __spec__.name, self._scratch, self.address]
        command = [*UNSHARE, "--uts", *script]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._process.stdout.readline()
        cable, namespace = f"veth{self._process.pid}", self._process.pid
        ip(f"link add name {cable} type veth peer name eth0 netns {namespace}")
        ip(f"link set {cable} master {BRIDGE} up")
        self._process.stdin.close()
        while not self._answers():
            assert self._process.poll() is None
            time.sleep(0.1)

    def cut_power(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex((self.address, 22)) == 0


def _make_login(address):
    programs = HOME / "distbn-env" / "bin"
    venv.create(programs.parent, symlinks=True)
    (packages,) = HOME.glob("distbn-env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    (programs / "ray").write_text(RAY_COMMAND.format(python=programs / "python", address=address))
    (programs / "ray").chmod(0o755)
    variables = {
        **OFFLINE_RAY,
        **OFFLINE_PIP,
        "PATH": f"{Path(sys.executable).parent}:$PATH",
        "RAY_TMPDIR": "/run",
        "RAY_worker_niceness": "0",
        "XDG_CACHE_HOME": user_cache_dir(),  # or each host would compile the kernels
    }
    (HOME / ".bashrc").write_text("".join(f"export {k}={v}\n" for k, v in variables.items()))


def _serve(scratch, address):
    socket.sethostname(address)
    run("mount", "-t", "tmpfs", "tmpfs", "/run")
    for folder in (Path("/run/sshd"), HOME, scratch / address):
        folder.mkdir(exist_ok=True)
    run("mount", "--bind", scratch / address, HOME)
    run("mount", "--bind", scratch / "passwd", "/etc/passwd")
    if not any(HOME.iterdir()):
        _make_login(address)
    print("Ready for a cable.", flush=True)
    sys.stdin.read()
    ip("link set lo up")
    ip(f"address add {address}/24 dev eth0")
    ip("link set eth0 up")
    run(SSHD, "-f", scratch / "sshd_config")
    while True:
        os.wait()  # orphans are this process's to reap


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), sys.argv[2])
