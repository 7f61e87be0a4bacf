"""Checkpoints of a search on islands: a snapshot, the history before it, and the best networks."""

import logging
from bisect import bisect_left
from collections.abc import Sequence

import pyarrow as pa

from distbn.graph.dag import Dag
from distbn.history import HistoryRow, as_parquet, as_table, parse_history
from distbn.run.checkpoint import Checkpoint
from distbn.run.island import Founder
from distbn.run.keeping import Keeper
from distbn.search.problem import Candidate
from islands.host import Report
from islands.snapshot import SavedIsland, Snapshot

HISTORY = "history.parquet"

_log = logging.getLogger("distbn")


class IslandStore:
    """Begins with what the latest checkpoint holds, if there is one."""

    def __init__(self, keeper: Keeper, founder: Founder, islands: int) -> None:
        self._keeper, self._founder = keeper, founder
        self.snapshot = Snapshot(0, 0.0, [SavedIsland()] * islands)
        self.history: list[HistoryRow] = []
        self.earlier: Sequence[Candidate] = ()  # the best networks of earlier invocations
        self.settlers: Sequence[Candidate] = ()  # the same, if their islands cannot be restored
        self._history_table: pa.Table | None = None
        if checkpoint := next(keeper.checkpoints(), None):
            self._resume(checkpoint)

    def keep(self, snapshot: Snapshot | None, reports: Sequence[Report]) -> None:
        """With no new snapshot, the last one is written again, with better networks."""
        if snapshot is not None:
            self.snapshot, self.settlers = snapshot, ()
        elif self.settlers:
            return  # the other release's checkpoint is still the place to start from
        epoch, seconds, islands = self.snapshot
        elite = self._founder.elite([report.status for report in reports], self.earlier)
        progress = {
            "networks": [self._founder.problem.dag_of(each.graph).arcs for each in elite],
            "epoch": epoch,
            "seconds": seconds,
            "islands": [[island.generations, island.immigrants] for island in islands],
        }
        states = {_file(i): island.state for i, island in enumerate(islands) if island.state}
        self._keeper.supersede(progress, {HISTORY: self._history_before(epoch), **states})

    def _resume(self, checkpoint: Checkpoint) -> None:
        problem, progress, files = (
            self._founder.problem,
            checkpoint.progress,
            checkpoint.attachments,
        )
        dags = [Dag(problem.data.names, map(tuple, arcs)) for arcs in progress["networks"]]
        self.earlier = [problem.candidate(problem.graph_of(dag)) for dag in dags]
        if self._keeper.is_foreign(checkpoint):
            self.settlers = self.earlier
            _log.warning(
                "distbn %s wrote this checkpoint, so the search starts again from its networks.",
                checkpoint.identity.release,
            )
            return
        islands = [
            SavedIsland(files.get(_file(island)), *counts)
            for island, counts in enumerate(progress["islands"])
        ]
        self.snapshot = Snapshot(progress["epoch"], progress["seconds"], islands)
        self.history = parse_history(files[HISTORY])
        _log.info("Resuming in epoch %d, after %.1f s of search.", *self.snapshot[:2])

    def _history_before(self, epoch: int) -> bytes:
        """Rows are converted once, so that a long history does not make checkpoints slow."""
        known = as_table([]) if self._history_table is None else self._history_table
        end = bisect_left(self.history, epoch, key=lambda row: row.epoch)
        self._history_table = pa.concat_tables([known, as_table(self.history[len(known) : end])])
        return as_parquet(self._history_table)


def _file(island: int) -> str:
    return f"island-{island}.npy.zst"
