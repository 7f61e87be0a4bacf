"""Run the two sbatch scripts on a throwaway Slurm of two nodes: `make test-slurm`, as root.

Everything happens in new network, process and mount namespaces. So nothing can reach another
address, and Slurm ends with this script. As arguments, names of checks run only those.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_dir

import distbn
from tests.cluster.jobs import FRAME
from tests.cluster.slurm_cluster import NODES, PROGRAMS, output, start_slurm
from tests.cluster.ssh_host import OFFLINE_RAY, UNSHARE, run
from tests.cluster.support import wait_until
from tests.support import ROOT

JOB_SECONDS = 900
INSIDE = "--inside-namespaces"
SPEC = """networks = "asia"
rows = 200
seeds = 6
algorithms = ["hc", { function = "mine.py:learn" }]
"""
# With the file `meet`, a cell waits until one has run on every node.
MINE = """import os, pathlib, time
def learn(table, seed):
    here = pathlib.Path.home()
    (here / f"ran-on-{os.environ.get('SLURMD_NODENAME')}").touch()
    while (here / "meet").exists() and len(list(here.glob("ran-on-node*"))) < 2:
        time.sleep(0.2)
    while seed == 4 and (here / "stall").exists():
        (here / "stalled").touch()
        time.sleep(0.2)
    return [("smoke", "lung")]
"""
CAMPAIGN = "campaign run spec.toml --no-report --out"
# The nodes have no name server, and no way out of their network.
ALLOWED = ("127.", "192.0.2.", "0.0.0.0", "::")


def submit(options, script, arguments):
    words = [*options.split(), ROOT / "cluster" / script, *arguments.split()]
    return output("sbatch", "--parsable", *words).strip()


def exit_codes(job):
    wait_until(lambda: not output("squeue", "--noheader", "--jobs", job), JOB_SECONDS)
    for log in sorted(Path().glob(f"slurm-{job}*.out")):
        print(f"--- {log}\n{log.read_text()}", flush=True)
    return re.findall(r"\bExitCode=(\S+)", output("scontrol", "show", "job", job))


def complaint(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=JOB_SECONDS)
    print(done.stderr, flush=True)
    assert done.returncode
    return done.stderr


def assert_same_as_one_run(folder):
    same = ["key", "status", "score", "held_out_log_likelihood", "evaluations"]
    ours, one = (pd.read_parquet(f"{each}/results.parquet")[same] for each in (folder, "one"))
    pd.testing.assert_frame_equal(ours, one)


def assert_nothing_is_left():
    assert not re.findall(
        r".*(?:/ray/|ray::|cluster.slurm |sandbox_child).*", output("ps", "-eo", "comm,args")
    )
    assert not list(Path("nodes").glob("*/distbn-*"))


def job_array():
    """A task is killed, named by the merge, and submitted again."""
    Path("stall").touch()
    job = submit("--array 1-3", "slurm-array.sbatch", "3 spec.toml --out array")
    wait_until(Path("stalled").exists, JOB_SECONDS)
    run("scancel", "--signal=KILL", "--full", f"{job}_2")
    assert exit_codes(job).count("0:0") == 2
    Path("stall").unlink(), Path("stalled").unlink()
    merge = ["distbn", "campaign", "merge", "array", "--out", "array", "--no-report"]
    assert "unfinished: 2\n" in complaint(*merge)
    assert exit_codes(submit("--array 2", "slurm-array.sbatch", "3 spec.toml --out array")) == [
        "0:0"
    ]
    run(*merge)
    assert_same_as_one_run("array")


def two_nodes():
    """Both nodes take cells, and no process tries an address outside the cluster."""
    for marker in Path().glob("ran-on-*"):
        marker.unlink()
    Path("meet").touch()
    job = submit("--nodes 2 --cpus-per-task 1", "slurm-ray.sbatch", f"{CAMPAIGN} two")
    assert exit_codes(job) == ["0:0"]
    Path("meet").unlink()
    assert all(Path(f"ran-on-{name}").exists() for name in NODES)
    assert_same_as_one_run("two")
    assert_nothing_is_left()


def learn_on_two_nodes():
    FRAME.to_csv("data.csv", index=False)
    learn = "learn data.csv --out run --generations 6 --islands 2"
    assert exit_codes(submit("--nodes 2 --cpus-per-task 1", "slurm-ray.sbatch", learn)) == ["0:0"]
    assert json.loads(Path("run/run.json").read_text())["settings"]["workers"] == 2
    here = distbn.learn(FRAME, generations=6, islands=2, workers=1)
    assert distbn.load("run").arcs == here.network.arcs


def one_node_at_its_limit():
    """It listens on loopback alone, asks for the token, and saves its cells when told to end."""
    Path("stall").touch()
    job = submit("--nodes 1 --cpus-per-task 1", "slurm-ray.sbatch", f"{CAMPAIGN} stopped")
    wait_until(Path("stalled").exists, JOB_SECONDS)
    on_node = ["nsenter", f"--net=/proc/{int(Path('node1.pid').read_text())}/ns/net"]
    listening = output(*on_node, "ss", "-Hltnp")
    ours = [line.split()[3] for line in listening.splitlines() if not re.search("slurm|srun", line)]
    assert ours and all("127.0.0.1" in address for address in ours), listening
    head = re.search(r"cluster at (\S+)\.", Path(f"slurm-{job}.out").read_text())[1]
    settings = [f"{name}={value}" for name, value in OFFLINE_RAY.items()]
    stranger = ["env", *settings, "RAY_AUTH_MODE=token", "RAY_AUTH_TOKEN=wrong", "distbn"]
    assert "token" in complaint(*on_node, *stranger, *CAMPAIGN.split(), "other", "--address", head)
    run("scancel", "--signal=TERM", "--batch", job)  # what --signal does before the time limit
    assert exit_codes(job) == ["130:0"]
    Path("stall").unlink(), Path("stalled").unlink()
    assert len(pd.read_parquet("stopped/results.parquet")) == 9
    assert_nothing_is_left()


CHECKS = {
    check.__name__: check
    for check in (job_array, two_nodes, learn_on_two_nodes, one_node_at_its_limit)
}


def assert_no_other_address():
    for name in NODES:
        trace = Path(f"{name}.trace").read_text(errors="replace")
        addresses = set(re.findall(r'(?:inet_addr\(|AF_INET6, )"(?:::ffff:)?([^"]+)"', trace))
        print(f"{name} tried", *sorted(addresses))
        assert addresses and all(each.startswith(ALLOWED) for each in addresses)
        assert "htons(53)" not in trace


def run_checks(names):
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    os.environ["XDG_CACHE_HOME"] = user_cache_dir()  # or the kernels would be compiled again
    os.environ["HOME"] = str(Path.cwd())
    Path("spec.toml").write_text(SPEC)
    Path("mine.py").write_text(MINE)
    start_slurm()
    run("distbn", *CAMPAIGN.split(), "one", "--workers=1")
    for name in names or CHECKS:
        CHECKS[name]()
        print(f"Passed: {name}", flush=True)
    assert_no_other_address()


def main():
    if sys.argv[1:2] == [INSIDE]:
        with tempfile.TemporaryDirectory(prefix="slurm") as scratch, chdir(scratch):
            return run_checks(sys.argv[2:])
    if os.geteuid() or not all(map(shutil.which, PROGRAMS)):
        sys.exit("This needs root, and Debian's slurm-wlm, munge, iproute2 and strace.")
    shell = ["sh", "-c", '"$@"; exit $?', "-"]  # the first process must reap orphans
    script = [sys.executable, "-m", __spec__.name, INSIDE, *sys.argv[1:]]
    run(*UNSHARE, "--uts", *shell, *script, timeout=None)


if __name__ == "__main__":
    main()
