"""Run the cells that a folder lacks, and store each as it ends."""

import logging
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from math import inf
from typing import Any

from cluster.folder import Location
from cluster.pool import Failure
from cluster.sandbox import Crashed, TimedOut, sandboxed_map
from distbn.campaign.cells import CellRunner
from distbn.campaign.folder import check_folder, copy_lines, stored_in, writing
from distbn.campaign.grid import Cell, Grid, Shard
from distbn.campaign.journal import Journal, Record
from distbn.campaign.own_metrics import MetricRunner, Task, missing_values
from distbn.campaign.planning import Campaign
from distbn.campaign.results import write_results
from distbn.campaign.shards import cells_of, shard_folder, shards_in
from distbn.data.summary import printable
from distbn.run.workers import choose_workers, open_workers
from distbn.version import RELEASE

LONGEST_REASON = 1000
_STATUS = {Failure: "error", TimedOut: "timeout", Crashed: "crashed"}

_log = logging.getLogger("distbn")


@dataclass
class CellCounts:
    """Counts of distinct cells. Two names for the same algorithm share their cells."""

    stored: Counter[str] = field(default_factory=Counter)
    """By status, those that an earlier run finished."""
    to_run: int = 0
    ran: Counter[str] = field(default_factory=Counter)

    @property
    def cells(self) -> int:
        return self.stored.total() + self.to_run


def preview(
    grid: Grid, folder: Location | None, retry_failed: bool = False, shard: Shard | None = None
) -> CellCounts:
    """What a run would do."""
    if folder is None:
        return CellCounts(to_run=sum(1 for _ in cells_of(grid, shard)))
    grid = _grid_to_store(grid, folder, shard)
    shards = [shard_folder(folder, shard)] if shard else shards_in(folder)
    with stored_in(folder, *shards) as journal:
        return _count_cells(grid, journal, retry_failed)


def run_campaign(
    campaign: Campaign,
    folder: Location,
    workers: int | None = None,
    address: str | None = None,
    retry_failed: bool = False,
    progress: Callable[[CellCounts], None] = lambda counts: None,
    shard: Shard | None = None,
) -> CellCounts:
    """A shard writes in a subfolder, so that all tasks of an array may be given one `folder`."""
    grid, warned = _grid_to_store(campaign.grid, folder, shard), set()
    own_folder = shard_folder(folder, shard)
    with _warning_of_changed_files(campaign), writing(own_folder, grid) as journal:
        _take_finished(grid, folder, journal)
        counts = _count_cells(grid, journal, retry_failed)
        records = _with_records(grid, journal, retry_failed)
        cells = (cell for cell, record in records if record is None)
        try:
            with closing(_run_cells(campaign, cells, counts.to_run, workers, address)) as ended:
                progress(counts)
                for cell, record in ended:
                    journal.append(grid.key(cell), record)
                    counts.ran[record["status"]] += 1
                    if record["status"] != "ok" and cell.variant not in warned:
                        _warn_of(grid, cell, record)
                        warned.add(cell.variant)
                    progress(counts)
            if grid.metrics:
                tasks = list(missing_values(grid, journal, retry_failed))
                _compute_metrics(campaign, tasks, journal, workers, address)
        finally:
            write_results(own_folder, grid, journal)
    return counts


def _grid_to_store(grid: Grid, folder: Location, shard: Shard | None) -> Grid:
    held = check_folder(folder)
    if shard and held:
        shard = shard.model_copy(update={"replaces": held.fingerprint()})
    return grid.model_copy(update={"shard": shard})


def _take_finished(grid: Grid, folder: Location, journal: Journal) -> None:
    """A whole run takes what the folder's shards have run, and a shard what the folder holds."""
    if not grid.shard:
        copy_lines(shards_in(folder), journal)
        return
    with stored_in(folder) as merged:
        for cell in cells_of(grid, grid.shard):
            if record := grid.record(cell, merged):
                journal.take(merged, [record["key"], *grid.metric_keys(cell, record)])


@contextmanager
def _warning_of_changed_files(campaign: Campaign) -> Iterator[None]:
    """A command that names its own log gets new keys on every run, and would never resume."""
    before = [learner.content() for learner in campaign.learners]
    try:
        yield
    finally:
        for entry, learner, was in zip(
            campaign.grid.variants, campaign.learners, before, strict=True
        ):
            if learner.content() != was:
                _log.warning(
                    f"A file that the command of {entry.name} names has changed, so the next run "
                    "will repeat its cells. Keep files that it writes out of its arguments."
                )


def _run_cells(
    campaign: Campaign, cells: Iterator[Cell], count: int, workers: int | None, address: str | None
) -> Generator[tuple[Cell, Record], None, None]:
    if not count:
        return
    grid = campaign.grid
    runner = CellRunner(campaign.sources, campaign.learners, campaign.score)
    limited = ((cell, grid.variants[cell.variant].timeout) for cell in cells)
    chosen = choose_workers(workers, address, count, worth_ray=count > 1)
    with (
        open_workers(chosen, address) as pool,
        closing(sandboxed_map(pool, runner, limited)) as ended,
    ):
        for cell, answer in ended:
            yield cell, _record(answer, grid.variants[cell.variant].timeout)


def _compute_metrics(
    campaign: Campaign,
    tasks: list[Task],
    journal: Journal,
    workers: int | None,
    address: str | None,
) -> None:
    if not tasks:
        return
    grid, warned = campaign.grid, set()
    runner = MetricRunner(campaign.sources, campaign.metrics)
    limited = ((task, grid.variants[task.cell.variant].timeout) for task in tasks)
    chosen = choose_workers(workers, address, len(tasks), worth_ray=len(tasks) > 1)
    with (
        open_workers(chosen, address) as pool,
        closing(sandboxed_map(pool, runner, limited)) as ended,
    ):
        for task, answer in ended:
            failed = isinstance(answer, Failure)
            journal.append(task.key, {"reason": _reason(answer)} if failed else {"value": answer})
            if failed and task.metric not in warned:
                name = grid.metrics[task.metric].name
                _log.warning("The metric %s failed, and is left empty: %s", name, _reason(answer))
                warned.add(task.metric)


def _reason(failure: Failure) -> str:
    return printable(failure.reason.removeprefix("InputError: ")[:LONGEST_REASON])


def _record(answer: Any, timeout: float | None) -> Record:
    if not isinstance(answer, Failure):
        return {"status": "ok", "release": RELEASE, **answer}
    status, reason = _STATUS[type(answer)], _reason(answer)
    return {"status": status, "release": RELEASE, "reason": reason, "timeout": timeout}


def _with_records(
    grid: Grid, journal: Journal, retry_failed: bool
) -> Iterator[tuple[Cell, Record | None]]:
    """Each cell, with its record unless it must run again, as after a raised timeout."""
    for cell in cells_of(grid, grid.shard):
        record, limit = grid.record(cell, journal), grid.variants[cell.variant].timeout
        if record and record["status"] != "ok":
            raised = record["status"] == "timeout" and (limit or inf) > (
                record.get("timeout") or inf
            )
            record = None if retry_failed or raised else record
        yield cell, record


def _count_cells(grid: Grid, journal: Journal, retry_failed: bool) -> CellCounts:
    counts = CellCounts()
    for _, record in _with_records(grid, journal, retry_failed):
        if record:
            counts.stored[record["status"]] += 1
        else:
            counts.to_run += 1
    return counts


def _warn_of(grid: Grid, cell: Cell, record: Record) -> None:
    name, dataset = grid.variants[cell.variant].name, grid.datasets[cell.dataset].title
    _log.warning("%s failed on %s, seed %d: %s", name, dataset, cell.seed, record["reason"])
