"""Run cluster/hosts.yaml and `ray submit` against a throwaway sshd: `make test-ssh`, as root.

Everything happens in new network, process and mount namespaces. So nothing can reach another
address, the sshd and Ray end with this script, and the login's home is a scratch folder.
"""

import json
import os
import pwd
import shutil
import site
import socket
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import yaml

import distbn
from tests.cluster.jobs import FRAME
from tests.cluster.support import copy_checkout, wait_until

UNSHARE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
PROGRAMS = Path(sys.executable).parent
SSHD = "/usr/sbin/sshd"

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


def run(*command, **options):
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, timeout=900, **options)


def make_login(scratch):
    """Move root's home, in this mount namespace alone."""
    home = scratch / "head"
    venv.create(home / "distbn-env", symlinks=True)
    (packages,) = home.glob("distbn-env/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    ray = home / "distbn-env" / "bin" / "ray"  # as pip would have written it
    ray.write_text(f"#!{ray.parent}/python\nfrom ray.scripts.scripts import main\nmain()\n")
    ray.chmod(0o755)
    variables = OFFLINE_RAY | OFFLINE_PIP | {"PATH": f"{PROGRAMS}:$PATH", "RAY_TMPDIR": scratch}
    (home / ".bashrc").write_text("".join(f"export {k}={v}\n" for k, v in variables.items()))
    others = [":".join(map(str, user)) for user in pwd.getpwall() if user.pw_uid]
    (scratch / "passwd").write_text("\n".join([f"root:*:0:0::{home}:/bin/bash", *others, ""]))
    run("mount", "--bind", scratch / "passwd", "/etc/passwd")
    return home


def start_sshd(scratch):
    for key in ("host_key", "user_key"):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", scratch / key)
    run("mount", "-t", "tmpfs", "tmpfs", "/run")
    Path("/run/sshd").mkdir()
    (scratch / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1\nHostKey {scratch}/host_key\nStrictModes no\n"
        f"AuthorizedKeysFile {scratch}/user_key.pub\nPasswordAuthentication no\n"
    )
    run(SSHD, "-f", scratch / "sshd_config")
    with socket.socket() as probe:
        wait_until(lambda: probe.connect_ex(("127.0.0.1", 22)) == 0)


def fill_in(launcher, scratch):
    """As a user would, and without `ray stop`, which ends processes by their names."""
    config = yaml.safe_load(launcher.read_text())
    config["provider"] |= {"head_ip": "127.0.0.1", "worker_ips": []}
    config["auth"] = {"ssh_user": "root", "ssh_private_key": str(scratch / "user_key")}
    for key in ("head_start_ray_commands", "worker_start_ray_commands"):
        config[key] = [line for line in config[key] if "ray stop" not in line]
    config["head_start_ray_commands"][-1] += " --num-cpus=2"
    launcher.write_text(yaml.safe_dump(config))


def launch_and_submit(scratch):
    run("ip", "link", "set", "lo", "up")
    checkout, home = copy_checkout(scratch / "checkout"), make_login(scratch)
    start_sshd(scratch)
    fill_in(checkout / "cluster" / "hosts.yaml", scratch)
    FRAME.to_csv(checkout / "data.csv", index=False)
    (own := scratch / "laptop").mkdir()
    laptop = os.environ | OFFLINE_RAY | dict.fromkeys(["HOME", "TMPDIR", "RAY_TMPDIR"], str(own))

    def ray(command, arguments):
        words = [command, "cluster/hosts.yaml", *arguments.split()]
        run(PROGRAMS / "ray", *words, cwd=checkout, env=laptop)

    ray("up", "--yes --no-config-cache")
    ray("rsync-up", "data.csv data.csv")
    ray("submit", "cluster/submit.py -- learn data.csv --out run --generations 6")
    ray("rsync-down", "run .")

    assert any(home.glob("distbn-env/lib/*/site-packages/distbn/api.py"))
    assert json.loads((checkout / "run" / "run.json").read_text())["settings"]["workers"] == 2
    assert distbn.load(checkout / "run").arcs == distbn.learn(FRAME, generations=6).network.arcs
    print("ray submit learned the same network as this process.")


def main():
    if sys.argv[1:] and os.getpid() == 1:
        return launch_and_submit(Path(sys.argv[1]))
    if os.geteuid() or not all(map(shutil.which, [SSHD, "ssh", "rsync", "ip", "unshare"])):
        sys.exit("This needs root, and Debian's openssh-server, rsync and iproute2 or the like.")
    with tempfile.TemporaryDirectory(prefix="ssh", dir="/tmp") as scratch:
        run(*UNSHARE, sys.executable, "-m", __spec__.name, scratch)


if __name__ == "__main__":
    main()
