"""What epochs and checkpoints cost, and what that implies for more cores than this machine has.

All is in CPU seconds of one process, but for the empty epoch, which is timed on two Ray workers.
"""

import pickle
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import distbn
from benchmarks.support import parser, print_table
from cluster.opening import open_pool
from distbn.registry import ALGORITHMS
from distbn.run.archipelago import IslandCheckpoints
from islands.archipelago import Archipelago, evolve
from islands.host import Host, Report
from islands.schedule import snapshot_interval

ROWS, ISLANDS = 5000, 4
CASES = [("alarm", "order-ga"), ("andes", "order-ga"), ("link", "order-ga"), ("alarm", "esl-ga")]
CORES = (16, 128, 1024)
LINK_BYTES_A_SECOND = 1e9 / 8


@dataclass
class Measures:
    name: str
    segments: list[list[float]] = field(default_factory=list)  # seconds, by epoch and island
    report: Any = None  # the last one
    traffic: int = 0  # bytes for one island and epoch, both ways
    packing: float = 0  # seconds for one island
    writing: float = 0  # seconds for one checkpoint
    checkpoint: int = 0  # bytes
    barrier: float = 0  # seconds for one host and epoch


def measure(network: str, algorithm: str, epochs: int) -> Measures:
    measures, segments = Measures(f"{network}, `{algorithm}`"), []
    run, save, write = Host._run, Host.save, IslandCheckpoints.save

    def timed_run(*arguments: Any) -> Report:
        start = time.process_time()
        measures.report = report = run(*arguments)
        segments.append(time.process_time() - start)
        measures.traffic = len(pickle.dumps(report)) + len(pickle.dumps(report.emigrants))
        return report

    def timed_save(*arguments: Any) -> Any:
        start = time.process_time()
        answer = save(*arguments)
        measures.packing = (time.process_time() - start) / ISLANDS
        return answer

    def timed_write(*arguments: Any) -> None:
        start = time.process_time()
        write(*arguments)
        measures.writing = time.process_time() - start

    frame = distbn.load(network).sample(ROWS)
    length = ALGORITHMS[algorithm].migrate_every
    options = {"algorithm": algorithm, "islands": ISLANDS, "generations": epochs * length}
    with (
        tempfile.TemporaryDirectory() as out,
        patch.multiple(Host, _run=timed_run, save=timed_save),
        patch.object(IslandCheckpoints, "save", timed_write),
        patch("islands.schedule.snapshot_interval", lambda *_: 1e9),  # so that segments are whole
    ):
        distbn.learn(frame, workers=1, out=out, **options)
        measures.checkpoint = max(Path(out).glob("checkpoints/*")).stat().st_size
    measures.segments = np.reshape(segments, (epochs, ISLANDS))[
        2:
    ].tolist()  # the first ones build lists
    return measures


@dataclass
class Idler:
    """An island that does no work but sends real migrants, and its own factory."""

    report: Report
    finished: bool = False

    def prepare(self) -> None: ...
    def step(self, _halt: Any) -> None: ...
    def admit(self, _immigrants: Any) -> None: ...

    def create(self, _island: int) -> "Idler":
        return self

    def emigrants(self, _count: int) -> Sequence[Any]:
        return self.report.emigrants

    def status(self) -> Any:
        return self.report.status

    def save(self) -> dict[str, Any]:
        return {}


def time_barriers(measures: Measures, pool: Any) -> float:
    """The median seconds of an empty epoch on two hosts. Notes the driver's CPU time for one."""
    ends, start = [], 0.0
    for epoch in evolve(Archipelago(2, "ring", 1, 1, 0), Idler(measures.report), pool):
        ends.append(epoch.seconds)
        start = start or time.process_time()
        if epoch.number == 500:
            measures.barrier = (time.process_time() - start) / 500 / 2
            break
    return float(np.median(np.diff(ends)))


def measured_row(measures: Measures, empty_epoch: float) -> list[str]:
    cost = ISLANDS * measures.packing + measures.writing
    return [
        measures.name,
        f"{np.mean(measures.segments) * 1e3:,.0f}",
        f"{measures.traffic / 1e3:,.1f}",
        f"{empty_epoch * 1e3:.1f}",
        f"{measures.barrier * 1e3:.2f}",
        f"{measures.checkpoint / 1e6:.2f}",
        f"{cost * 1e3:.0f}",
        f"{cost / snapshot_interval(cost):.1%}",
    ]


def projected_cells(measures: Measures) -> Iterator[str]:
    """An epoch lasts as long as its slowest island, and then the driver serves each in turn."""
    segments = np.array(measures.segments)
    spread = (segments / segments.mean(axis=1, keepdims=True)).std(axis=1, ddof=1).mean()
    draws = np.random.default_rng(0).lognormal(0, spread, (200, max(CORES))) * segments.mean()
    size = measures.checkpoint / ISLANDS
    for cores in CORES:
        work = draws[:, :cores]
        driver = cores * (measures.barrier + measures.traffic / LINK_BYTES_A_SECOND)
        saving = measures.packing + cores * (
            measures.writing / ISLANDS + size / LINK_BYTES_A_SECOND
        )
        interval = snapshot_interval(saving)
        busy = work.mean() / (work.max(axis=1).mean() + driver) / (1 + saving / interval)
        yield f"{busy:.0%}, {cores * measures.traffic / 1e6:.1f} MB, {interval:,.0f} s"


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--epochs", type=int, default=6)
    epochs = arguments.parse_args().epochs
    everything = [measure(*case, epochs) for case in CASES]
    with open_pool(2) as pool:
        rows = [measured_row(each, time_barriers(each, pool)) for each in everything]
    header = ["Table, algorithm", "An island's epoch, ms", "Its traffic, kB", "Empty epoch, ms"]
    header += ["Driver's CPU for a host, ms", "Checkpoint, MB", "Checkpoint, ms", "Share of a run"]
    print_table(header, rows)
    print(
        "Projected: the share of time spent searching, traffic an epoch, and checkpoints' spacing\n"
    )
    print_table(
        ["Table, algorithm", *(f"{cores:,} cores" for cores in CORES)],
        ([each.name, *projected_cells(each)] for each in everything),
    )
