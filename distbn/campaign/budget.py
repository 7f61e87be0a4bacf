"""The budget that an entry's cells are held to, whether or not the entry was told of it."""

import tomllib
from contextlib import suppress
from typing import Any, NamedTuple

from distbn.campaign.grid import Grid, Variant
from distbn.campaign.journal import Record
from distbn.campaign.peers import PEERS

EVALUATIONS_MARGIN = 0.01
# A clock is less exact than a count: on a busy machine, any process may be kept waiting.
TIME_MARGIN, TIME_MARGIN_SECONDS = 0.1, 0.1


class Budget(NamedTuple):
    max_evaluations: int | None
    time_limit: float | None
    counts_like_ours: bool
    """A peer's evaluations, if it counts any, are another unit of work."""

    def exceeded_by(self, record: Record) -> bool | None:
        """None if there is no budget, or no figure to hold against it."""
        evaluations, seconds, checks = record.get("evaluations"), record.get("seconds"), []
        if self.max_evaluations and self.counts_like_ours and evaluations is not None:
            checks.append(evaluations > self.max_evaluations * (1 + EVALUATIONS_MARGIN))
        if self.time_limit and seconds is not None:
            checks.append(seconds > self.time_limit * (1 + TIME_MARGIN) + TIME_MARGIN_SECONDS)
        return any(checks) if checks else None


def budgets_of(grid: Grid) -> list[Budget]:
    """For each variant its own limits, or else the spec's."""
    shared: dict[str, Any] = {}
    with suppress(tomllib.TOMLDecodeError):
        shared = tomllib.loads(grid.spec)
    return [_budget(each, shared | each.settings) for each in grid.variants]


def _budget(variant: Variant, limits: dict[str, Any]) -> Budget:
    peer = variant.settings.get("algorithm") in PEERS
    return Budget(_limit(limits, "max_evaluations"), _limit(limits, "time_limit"), not peer)


def _limit(limits: dict[str, Any], name: str) -> Any:
    """A function or a command may have been given any value under that name."""
    return limits[name] if isinstance(limits.get(name), int | float) else None
