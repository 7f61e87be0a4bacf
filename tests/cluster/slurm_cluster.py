"""A throwaway Slurm in the current folder. Each node has a network, a name and a disk of its own.

For a process that is already in namespaces of its own.
"""

import os
import secrets
import socket
import subprocess
from pathlib import Path

from tests.cluster.ssh_host import BRIDGE, ip, run
from tests.cluster.support import wait_until

PROGRAMS = ["slurmctld", "slurmd", "sbatch", "munged", "ip", "ss", "unshare", "nsenter", "strace"]
LOGIN = "192.0.2.1"
NODES = {"node1": "192.0.2.11", "node2": "192.0.2.12"}
LOCAL_DISK = "/mnt"
CONFIGURATION = """ClusterName=test
SlurmctldHost=login({login})
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n.spool
SlurmctldPidFile={folder}/login.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/login.log
SlurmdLogFile={folder}/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
ReturnToService=2
MessageTimeout=60
MinJobAge=3600
{nodes}
PartitionName=all Nodes=ALL Default=YES
"""
NODE = """hostname {name} && mount --bind nodes/{name} {disk} && echo ready && read -r _
ip link set lo up && ip address add {address}/24 dev eth0 && ip link set eth0 up
exec strace -f --seccomp-bpf -e trace=connect,sendto -e signal=none -s 0 -o {name}.trace \
    slurmd -D -N {name} >/dev/null 2>&1
"""
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def output(*command):
    return run(*command, stdout=subprocess.PIPE, text=True).stdout


def start_slurm():
    _make_network()
    _configure()
    Path("munge.key").write_bytes(secrets.token_bytes(128))
    Path("munge.key").chmod(0o600)
    files = [f"--{kind}-file={Path.cwd()}/munge.{kind}" for kind in ("key", "pid", "seed", "log")]
    run("munged", "--force", f"--socket={Path.cwd()}/munge.socket", *files, **QUIET)
    subprocess.Popen(["slurmctld", "-D"], **QUIET)
    for name, address in NODES.items():
        _boot(name, address)
    wait_until(lambda: output("sinfo", "-hN", "-o%t").split() == ["idle"] * len(NODES), 300)


def _make_network():
    socket.sethostname("login")
    ip("link set lo up")
    ip(f"link add name {BRIDGE} type bridge")
    ip(f"address add {LOGIN}/24 dev {BRIDGE}")
    ip(f"link set {BRIDGE} up")
    names = {"localhost": "127.0.0.1", "login": LOGIN, **NODES}
    Path("hosts").write_text("".join(f"{address} {name}\n" for name, address in names.items()))
    Path("nsswitch.conf").write_text("passwd: files\ngroup: files\nhosts: files\n")
    for name in ("hosts", "nsswitch.conf"):
        run("mount", "--bind", name, f"/etc/{name}")


def _configure():
    nodes = "\n".join(f"NodeName={name} CPUs=1 RealMemory=4096" for name in NODES)
    text = CONFIGURATION.format(folder=Path.cwd(), login=LOGIN, nodes=nodes)
    Path("slurm.conf").write_text(text)
    # None of the settings that keep Ray offline is inherited: the script must apply its own.
    for name in [name for name in os.environ if name.startswith("RAY_")]:
        del os.environ[name]
    os.environ["SLURM_CONF"] = str(Path("slurm.conf").absolute())
    os.environ |= {"RAY_TMPDIR": LOCAL_DISK, "RAY_worker_niceness": "0"}


def _boot(name, address):
    Path("nodes", name).mkdir(parents=True)
    script = NODE.format(name=name, address=address, disk=LOCAL_DISK)
    command = ["unshare", "--net", "--uts", "--mount", "sh", "-ec", script]
    node = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    node.stdout.readline()
    ip(f"link add name {name} type veth peer name eth0 netns {node.pid}")
    ip(f"link set {name} master {BRIDGE} up")
    node.stdin.write(b"\n")
    node.stdin.close()
