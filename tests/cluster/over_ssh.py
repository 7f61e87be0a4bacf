"""Run cluster/hosts.yaml and `ray submit` on a head and two workers: `make test-ssh`, as root.

Everything happens in new network, process and mount namespaces. So nothing can reach another
address, and the hosts end with this script.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import yaml

import distbn
from tests.cluster.jobs import FRAME
from tests.cluster.ssh_host import OFFLINE_RAY, SSHD, UNSHARE, Host, make_network, run
from tests.cluster.support import copy_checkout, wait_until

LAPTOP = "192.0.2.1"
JOIN_SECONDS = 400
LIST_NODES = """import ray
ray.init("auto")
for node in ray.nodes():
    if node["Alive"]:
        print("node", node["NodeManagerAddress"], node["NodeID"])
"""


class Laptop:
    """Where the user has the checkout, and types Ray's commands."""

    def __init__(self, scratch):
        self.checkout = copy_checkout(scratch / "checkout")
        (home := scratch / "laptop").mkdir()
        folders = dict.fromkeys(["HOME", "TMPDIR", "RAY_TMPDIR"], str(home))
        self._environment = os.environ | OFFLINE_RAY | folders
        (self.checkout / "nodes.py").write_text(LIST_NODES)
        FRAME.to_csv(self.checkout / "data.csv", index=False)

    def fill_in_launcher(self, key):
        """As a user would, and without `ray stop`, which ends processes by their names."""
        launcher = self.checkout / "cluster" / "hosts.yaml"
        config = yaml.safe_load(launcher.read_text())
        config["auth"] = {"ssh_user": "root", "ssh_private_key": str(key)}
        for name in ("head_start_ray_commands", "worker_start_ray_commands"):
            (start,) = (line for line in config[name] if "ray stop" not in line)
            config[name] = [f"{start} --num-cpus=1 --object-store-memory=100000000"]
        launcher.write_text(yaml.safe_dump(config))
        return [config["provider"]["head_ip"], *config["provider"]["worker_ips"]]

    def ray(self, command, arguments, **options):
        program = Path(sys.executable).with_name("ray")
        words = [program, command, "cluster/hosts.yaml", *arguments.split()]
        return run(*words, cwd=self.checkout, env=self._environment, **options)

    def live_nodes(self):
        """Ray's id for each address."""
        lines = self.ray("submit", "nodes.py", capture_output=True, text=True).stdout.splitlines()
        return dict(line.split()[1:] for line in lines if line.startswith("node "))


def wait_for_all(laptop, hosts, lost=None):
    def joined():
        nodes = laptop.live_nodes()
        print("Live nodes:", *sorted(nodes), flush=True)
        return len(nodes) == len(hosts) and lost not in nodes.values() and nodes

    return wait_until(joined, JOIN_SECONDS)


def learn_on_all(laptop, hosts, out):
    learn = f"learn data.csv --out {out} --generations 6 --islands 3"
    laptop.ray("submit", f"cluster/submit.py -- {learn}")
    laptop.ray("rsync-down", f"{out} .")
    folder, here = laptop.checkout / out, distbn.learn(FRAME, generations=6, islands=3, workers=1)
    assert json.loads((folder / "run.json").read_text())["settings"]["workers"] == len(hosts)
    assert distbn.load(folder).arcs == here.network.arcs


def launch_and_submit(scratch):
    make_network(scratch, LAPTOP)
    laptop = Laptop(scratch)
    hosts = [Host(scratch, each) for each in laptop.fill_in_launcher(scratch / "user_key")]
    for host in hosts:
        host.boot()
    laptop.ray("up", "--yes --no-config-cache")
    nodes = wait_for_all(laptop, hosts)
    for host in hosts:
        assert any(host.home.glob("distbn-env/lib/*/site-packages/distbn/api.py"))
    laptop.ray("rsync-up", "data.csv data.csv")
    learn_on_all(laptop, hosts, "run")

    hosts[-1].cut_power()
    hosts[-1].boot()
    wait_for_all(laptop, hosts, lost=nodes[hosts[-1].address])
    learn_on_all(laptop, hosts, "rerun")
    print("Three hosts learned the same network as this process, also after one was rebooted.")


def main():
    if sys.argv[1:] and os.getpid() == 1:
        return launch_and_submit(Path(sys.argv[1]))
    if os.geteuid() or not all(map(shutil.which, [SSHD, "ssh", "rsync", "ip", "unshare"])):
        sys.exit("This needs root, and Debian's openssh-server, rsync and iproute2 or the like.")
    with tempfile.TemporaryDirectory(prefix="ssh", dir="/tmp") as scratch:
        run(*UNSHARE, sys.executable, "-m", __spec__.name, scratch, timeout=None)


if __name__ == "__main__":
    main()
