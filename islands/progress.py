"""How far one island is in the current epoch, as the driver knows it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from islands.host import Assignment, Report
from islands.population import Migrant
from islands.snapshot import SavedIsland


class Progress:
    def __init__(self, island: int, saved: SavedIsland, migrate_every: int) -> None:
        self.island, self._migrate_every = island, migrate_every
        self.saved: SavedIsland | None = saved  # in this epoch
        self.report: Report | None = None  # in this epoch
        self._state, self._counts = saved.state, saved._replace(state=None)
        self._incoming: Sequence[Migrant] = ()

    def begin_epoch(self, immigrants: Sequence[Migrant]) -> None:
        self._incoming, self._counts = immigrants, SavedIsland()
        self.saved = self.report = None

    @property
    def finished(self) -> bool:
        return self.report is not None and self.report.finished

    @property
    def at_barrier(self) -> bool:
        ran_all = self._counts.generations >= self._migrate_every
        return self.finished or (self.report is not None and ran_all)

    @property
    def can_be_saved(self) -> bool:
        return self.report is not None and not self.report.cut_short

    def assignment(self) -> Assignment:
        generations = self._migrate_every - self._counts.generations
        return Assignment(self.island, self._incoming, generations, self._state)

    def record_report(self, report: Report) -> Report:
        """Returns the report with its counts summed over the epoch."""
        counts: dict[str, Any] = {
            "generations": self._counts.generations + report.generations,
            "immigrants": self._counts.immigrants + report.immigrants,
            "cpu_seconds": self._counts.cpu_seconds + report.cpu_seconds,
        }
        self._counts, self.report = SavedIsland(**counts), replace(report, **counts)
        self._incoming, self._state = (), None
        return self.report

    def record_state(self, state: bytes) -> None:
        self.saved = self._counts._replace(state=state)
