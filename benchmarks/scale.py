"""Long, wide and many-valued tables, each learned by `distbn learn` as a whole process.

The memory is the peak of the largest process, workers included. Run it on an idle machine.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import distbn
from benchmarks.support import parser, print_table
from distbn.data.read import read_table
from distbn.graph.dag import Arc, Dag
from distbn.registry import find_score
from distbn.scoring.graphs import score_dag

Case = tuple[pd.DataFrame, list[Arc]]


def alarm(rows: int) -> Case:
    network = distbn.load("alarm")
    return network.sample(rows), list(network.arcs)


def generated(variables: int, rows: int, states: tuple[int, int], most_parents: int) -> Case:
    """A sample from a random network, whose names do not give away its order."""
    rng = np.random.default_rng(0)
    names = [f"v{number}" for number in rng.permutation(variables)]
    arity = rng.integers(states[0], states[1] + 1, variables)
    codes, arcs = np.zeros((variables, rows), np.uint8), []
    for child in range(variables):
        parents = rng.choice(child, min(child, rng.integers(1, most_parents + 1)), replace=False)
        table = rng.dirichlet(np.full(arity[child], 1 / arity[child]), size=tuple(arity[parents]))
        bounds = table.cumsum(axis=-1)[tuple(codes[parents])]
        codes[child] = (rng.random((rows, 1)) > bounds[..., :-1]).sum(axis=-1)
        arcs += [(names[parent], names[child]) for parent in parents]
    labels = [f"s{state}" for state in range(states[1])]
    columns = {
        name: pd.Categorical.from_codes(row, labels) for name, row in zip(names, codes, strict=True)
    }
    return pd.DataFrame(columns), arcs


CASES: dict[str, tuple[Callable[[], Case], list[str]]] = {
    "alarm-5000": (lambda: alarm(5000), []),
    "alarm-100000": (lambda: alarm(100_000), ["--workers", "1"]),
    "alarm-1000000": (lambda: alarm(1_000_000), ["--workers", "1"]),
    "10-states": (lambda: generated(40, 50_000, (10, 10), 1), []),
    "32-states": (lambda: generated(40, 50_000, (32, 32), 1), []),
    "100-states": (lambda: generated(40, 50_000, (100, 100), 1), []),
    "2000-variables": (lambda: generated(2000, 5000, (2, 4), 3), ["--time-limit", "540"]),
}


def watch(command: list[str]) -> tuple[float, int]:
    """A command's seconds, and the most bytes that one of its processes held."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, *(each.memory_info().rss for each in family))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"{command} failed.")
    return time.perf_counter() - start, peak


def measure(name: str) -> list[str]:
    make, flags = CASES[name]
    frame, arcs = make()
    with tempfile.TemporaryDirectory() as folder:
        data, out = Path(folder, "data.csv"), Path(folder, "run")
        frame.to_csv(data, index=False)
        command = [sys.executable, "-m", "distbn", "learn", str(data), "--out", str(out), "--quiet"]
        seconds, peak = watch([*command, *flags])
        run, table = json.loads((out / "run.json").read_text()), read_table(data).table
    lead = run["score"] - score_dag(table, Dag(table.names, arcs), find_score("bic"))
    times = f"{seconds:.1f}", f"{run['seconds']:.1f}"
    return [name, run["settings"]["workers"], *times, f"{peak / 1e6:,.0f}", f"{lead:+,.1f}"]


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--cases", nargs="+", choices=list(CASES), default=list(CASES))
    header = ["Table", "Workers", "Whole command, s", "Search, s", "MB", "BIC above the truth"]
    print_table(header, map(measure, arguments.parse_args().cases))
