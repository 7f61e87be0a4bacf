"""What follows a search: the cost of report.html, and `predict` beside pyAgrum. CPU seconds."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum

import distbn
from benchmarks.support import parser, print_table

PREDICTIONS = [
    ("alarm", "VENTLUNG", 100_000, 0.0),
    ("alarm", "VENTLUNG", 100_000, 0.3),
    ("andes", "GOAL_62", 2_000, 0.1),
    ("andes", "GOAL_62", 2_000, 0.3),
    ("andes", "GOAL_62", 200, 0.5),
]
PEER_ROWS = 200

# In a process of its own, so that the page pays for its imports and templates as in a real run.
FIRST_REPORT = """
import sys, time, distbn
result = distbn.learn(distbn.load(sys.argv[1]).sample(5000), generations=3, islands=2, workers=1)
start = time.process_time()
page = result._report()
print(time.process_time() - start, len(page.encode()))
"""


def reports() -> Iterator[list[object]]:
    for name in ("alarm", "andes", "link"):
        done = subprocess.run(
            [sys.executable, "-c", FIRST_REPORT, name], stdout=subprocess.PIPE, check=True
        )
        seconds, size = map(float, done.stdout.split())
        yield [name, len(distbn.load(name).variables), f"{seconds:.2f}", f"{size / 1000:,.0f}"]


def by_pyagrum(network: distbn.Network, frame: pd.DataFrame, target: str) -> tuple[list, float]:
    """One engine, with each row in turn as its evidence."""
    with tempfile.TemporaryDirectory() as folder:
        network.export(path := Path(folder, "network.bifxml"))
        peer = pyagrum.loadBN(str(path))
    rows = [row.dropna().drop(target, errors="ignore").to_dict() for _, row in frame.iterrows()]
    engine = pyagrum.LazyPropagation(peer)
    engine.setNumberOfThreads(1)
    engine.addTarget(target)
    start, answers = time.process_time(), []
    for row in rows:
        engine.setEvidence(row)
        answers.append(engine.posterior(target).tolist())
    return answers, time.process_time() - start


def predictions() -> Iterator[list[object]]:
    for name, target, rows, blanks in PREDICTIONS:
        network = distbn.load(name)
        frame = network.sample(rows)
        frame = frame.mask(np.random.default_rng(0).random(frame.shape) < blanks)
        start = time.process_time()
        ours = network.predict(frame, target)
        seconds = time.process_time() - start
        theirs, peer_seconds = by_pyagrum(network, frame[:PEER_ROWS], target)
        np.testing.assert_allclose(ours.iloc[:PEER_ROWS, 1:], theirs, atol=1e-5)
        ratio = (peer_seconds / PEER_ROWS) / (seconds / rows)
        yield [name, f"{rows:,}", f"{blanks:.0%}", f"{seconds:.2f}", f"{ratio:,.1f}"]


if __name__ == "__main__":
    parser(__doc__).parse_args()
    header = ["Network", "Rows", "Blank cells", "Seconds", "pyAgrum's time a row over ours"]
    print_table(header, predictions())
    print_table(["Network", "Variables", "Seconds", "kB"], reports())
