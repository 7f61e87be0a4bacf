"""What the driver knows of one island, which is enough to rebuild it on any host."""

from collections.abc import Sequence
from dataclasses import replace

from islands.host import Assignment, Leg, Past, Report
from islands.population import Migrant
from islands.snapshot import SavedIsland


class Logbook:
    def __init__(self, island: int, saved: SavedIsland, epoch_length: int, logging: bool) -> None:
        """Only an island that can be lost needs `logging`, of its legs since it was saved."""
        self.island, self.saved = island, saved
        self.saved_in_epoch = True
        self.host: int | None = None
        self.report: Report | None = None
        self._length, self._logging = epoch_length, logging
        self._legs: list[Leg] = []
        self._arrivals: Sequence[Migrant] = ()
        self._generations, self._immigrants = saved.generations, saved.immigrants
        self._heard = False  # in this epoch

    def begin_epoch(self, arrivals: Sequence[Migrant]) -> None:
        self._arrivals, self._generations, self._immigrants = arrivals, 0, 0
        self._heard = self.saved_in_epoch = False
        if self.report:
            self.report = replace(self.report, generations=0, immigrants=0)

    @property
    def finished(self) -> bool:
        return self._heard and self.report is not None and self.report.finished

    @property
    def at_barrier(self) -> bool:
        return self.finished or (self._heard and self._generations >= self._length)

    @property
    def can_be_saved(self) -> bool:
        whole = self.report is not None and not self.report.cut_short
        return self.host is not None and self._heard and whole

    def assignment(self) -> Assignment:
        past = Past(self.saved.state, list(self._legs)) if self.host is None else None
        return Assignment(self.island, Leg(self._arrivals, self._length - self._generations), past)

    def note_report(self, report: Report, host: int) -> None:
        if self._logging:
            self._legs.append(Leg(self._arrivals, report.generations))
        self._generations += report.generations
        self._immigrants += report.immigrants
        self.host, self._arrivals, self._heard = host, (), True
        self.report = replace(report, generations=self._generations, immigrants=self._immigrants)

    def note_state(self, state: bytes) -> None:
        self.saved = SavedIsland(state, self._generations, self._immigrants)
        self.saved_in_epoch, self._legs = True, []
