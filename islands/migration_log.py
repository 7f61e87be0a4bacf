"""What the driver knows of one island, which is enough to rebuild it on any host."""

from collections.abc import Sequence
from dataclasses import replace

from islands.host import Assignment, Replay, Report, Segment
from islands.population import Migrant
from islands.snapshot import SavedIsland


class MigrationLog:
    def __init__(self, island: int, saved: SavedIsland, interval: int, replayable: bool) -> None:
        """`replayable` records the segments since the last save, for a host that can fail."""
        self.island, self.saved = island, saved
        self.saved_in_epoch = True
        self.host: int | None = None
        self.report: Report | None = None
        self._migrate_every, self._replayable = interval, replayable
        self._segments: list[Segment] = []
        self._incoming: Sequence[Migrant] = ()
        self._generations, self._immigrants = saved.generations, saved.immigrants
        self._reported = False  # in this epoch

    def begin_epoch(self, immigrants: Sequence[Migrant]) -> None:
        self._incoming, self._generations, self._immigrants = immigrants, 0, 0
        self._reported = self.saved_in_epoch = False
        if self.report:
            self.report = replace(self.report, generations=0, immigrants=0)

    @property
    def finished(self) -> bool:
        return self._reported and self.report is not None and self.report.finished

    @property
    def at_barrier(self) -> bool:
        return self.finished or (self._reported and self._generations >= self._migrate_every)

    @property
    def can_be_saved(self) -> bool:
        whole = self.report is not None and not self.report.cut_short
        return self.host is not None and self._reported and whole

    def assignment(self) -> Assignment:
        replay = Replay(self.saved.state, list(self._segments)) if self.host is None else None
        segment = Segment(self._incoming, self._migrate_every - self._generations)
        return Assignment(self.island, segment, replay)

    def record_report(self, report: Report, host: int) -> None:
        if self._replayable:
            self._segments.append(Segment(self._incoming, report.generations))
        self._generations += report.generations
        self._immigrants += report.immigrants
        self.host, self._incoming, self._reported = host, (), True
        self.report = replace(report, generations=self._generations, immigrants=self._immigrants)

    def record_state(self, state: bytes) -> None:
        self.saved = SavedIsland(state, self._generations, self._immigrants)
        self.saved_in_epoch, self._segments = True, []
