"""What the tests amount to, in words: who leads, or what it would take to tell."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from distbn.campaign.report import statistics
from distbn.campaign.report.comparison import Comparison, Standing
from distbn.campaign.report.metrics import HEADLINE
from distbn.campaign.report.runs import Runs
from distbn.campaign.report.statistics import PairTest
from distbn.errors import listing

MOST_SEEDS = 1000
LEADS, EQUAL, TOO_FEW, OPEN, NOTHING = "leads", "all equal", "too few", "no clear leader", "no test"


class Verdict(NamedTuple):
    standing: Standing

    @property
    def kind(self) -> str:
        standing = self.standing
        if standing.leaders:
            return LEADS
        if not standing.order or not standing.challenges:
            return NOTHING
        if not standing.rivals:
            return EQUAL
        if not (closest := self.closest):
            return NOTHING
        return TOO_FEW if not standing.beaten and closest.blocks < self._fewest_blocks else OPEN

    @property
    def label(self) -> str:
        """For a table's cell."""
        if self.kind == LEADS:
            return _doing(self.standing.leaders, "leads", "lead")
        return f"{TOO_FEW} {self.unit}" if self.kind == TOO_FEW else self.kind

    @property
    def unit(self) -> str:
        """What there must be more of. Seeds that share their tables' rows add no blocks."""
        return "seeds" if self.standing.per_seed else "tables"

    @property
    def closest(self) -> PairTest | None:
        """The test against the algorithm that is hardest to tell from the one ahead."""
        standing = self.standing
        names = standing.rivals or standing.beaten
        tests = [standing.challenges[name] for name in names if name in standing.challenges]
        return max(tests, key=lambda test: (test.p, -test.z), default=None)

    @property
    def needed(self) -> int | None:
        """About how many seeds or tables would show a leader. None if no feasible number would."""
        if self.kind not in (TOO_FEW, OPEN):
            return None
        standing = self.standing
        tests = [test for name, test in standing.challenges.items() if name in standing.rivals]
        blocks = max(statistics.blocks_needed(test, len(standing.tests)) for test in tests)
        count = self._in_units(blocks) if math.isfinite(blocks) else math.inf
        if count > MOST_SEEDS:
            return None
        step = 1 if count <= 20 else 5 if count <= 100 else 50  # the estimate is rough
        return math.ceil(count / step) * step

    def sentences(self) -> str:
        standing, kind, closest = self.standing, self.kind, self.closest
        if kind == EQUAL:
            return f"{names(standing.ahead)} are equal in every comparison."
        if kind == NOTHING or closest is None:
            return _why_untested(standing)
        if kind == LEADS:
            return f"{self.label}. {_evidence(closest)}"
        ahead = _doing(standing.ahead, "is", "are") + " ahead"
        if kind == TOO_FEW:
            fewest = self._in_units(self._fewest_blocks)
            return (
                f"the {self.unit} are too few to tell. {ahead} so far, but no lead can pass the "
                f"test with fewer than {fewest} {self.unit}. {self._outlook()}"
            )
        beaten = f" of {names(standing.beaten)}" if standing.beaten else ""
        return (
            f"no clear leader. {ahead}{beaten}, but cannot be told apart from "
            f"{names(standing.rivals)}. {_evidence(closest)} {self._outlook()}"
        )

    def _outlook(self) -> str:
        if self.needed is None:
            return f"The lead is too slight to say how many {self.unit} would be enough."
        shared = "" if self.standing.per_seed else " More seeds would only repeat the same rows."
        return f"About {self.needed:,} {self.unit} should be enough, if the lead holds.{shared}"

    @property
    def _fewest_blocks(self) -> int:
        return statistics.fewest_blocks(len(self.standing.tests))

    def _in_units(self, blocks: float) -> int:
        per_seed, fixed = self.standing.per_seed, self.standing.fixed
        return max(math.ceil((blocks - fixed) / per_seed), 1) if per_seed else math.ceil(blocks)


def findings(main: Comparison, others: Sequence[Comparison]) -> list[str]:
    """The page's first lines: the main metric in full, and the others by their outcomes."""
    lines = [f"{main.metric.title}: {Verdict(main.overall).sentences()}"]
    if len(main.by_table) > 1 and not main.overall.leaders:
        lines += _leads_by_table(main.by_table)
    grouped: dict[str, list[str]] = {}
    for each in others:
        grouped.setdefault(Verdict(each.overall).label, []).append(each.metric.title)
    return lines + [f"{', '.join(titles)}: {label}." for label, titles in grouped.items()]


def cautions(runs: Runs, main: Comparison | None) -> list[str]:
    """What a reader must know before quoting the verdict."""
    frame, size, lines = runs.frame, runs.grid.size, []
    if len(frame) < size:
        lines.append(f"Only {len(frame):,} of {size:,} runs have finished.")
    lines += budget_cautions(runs)
    if failed := _counted(frame["algorithm"][frame["failed"]]):
        lines.append(f"Runs that failed count as worse than any result: {failed}.")
    if gaps := _missing_values(runs):
        lines.append(f"Some runs have no value, and are left out of the comparison, for {gaps}.")
    if main and (absent := [name for name in runs.algorithms if name not in main.overall.names]):
        lines.append(
            f"The overall verdict leaves out {names(absent)}, since some tables lack their results."
        )
    if main and len(main.by_table) == 1 and (frame["draw"] < 0).all():
        lines.append("All runs used the same data, so the verdict may not hold for other rows.")
    if len(releases := sorted(frame["release"].unique())) > 1:
        lines.append(f"The cells come from several releases of distbn: {listing(releases)}.")
    return lines


def budget_cautions(runs: Runs) -> list[str]:
    frame, lines = runs.frame[~runs.frame["failed"]], []
    if over := _counted(frame["algorithm"][frame["over_budget"]]):
        lines.append(f"Runs over budget never win, and count as worse than any result: {over}.")
    limited = [name for name, budget in runs.budgets.items() if budget.max_evaluations]
    uncounted = frame["algorithm"][frame["algorithm"].isin(limited) & frame["work"].isna()]
    if len(uncounted):
        lines.append(
            f"{names(list(uncounted.unique()))} counted no evaluations like distbn's, and may have "
            "done more work than the budget allows. A time limit can be checked for all."
        )
    if unproved := _counted(frame["algorithm"][frame["cut_short"]]):
        lines.append(f"An exact search that its budget cut short may not be optimal: {unproved}.")
    if fewer := _counted(frame["algorithm"][frame["fewer_members"]]):
        lines.append(f"The budget left some ensembles fewer resamples than they ask for: {fewer}.")
    if len({budget[:2] for budget in runs.budgets.values()}) > 1:
        lines.append("The algorithms had different budgets. They are listed under Settings.")
    return lines


def names(listed: Sequence[str], most: int = 5) -> str:
    if len(listed) == 1 or len(listed) > most:
        return listing(listed, most)
    return f"{', '.join(listed[:-1])} and {listed[-1]}"


def _doing(listed: Sequence[str], one: str, several: str) -> str:
    return f"{names(listed)} {one if len(listed) == 1 else several}"


def _evidence(test: PairTest) -> str:
    return (
        f"Against the closest, {test.second}, it won {test.wins:,}, tied {test.ties:,} and lost "
        f"{test.losses:,} of {test.blocks:,} comparisons (p = {test.adjusted:.2g})."
    )


def _why_untested(standing: Standing) -> str:
    if len(standing.names) < 2:
        return "no two algorithms have it on every table. See the verdicts table by table."
    if len(standing.order) < 2:
        kept = f"every algorithm but {standing.order[0]}" if standing.order else "every algorithm"
        return f"there is no fair comparison, since {kept} failed or passed its budget throughout."
    return "some algorithms have no sample in common. Give them the same seeds."


def _leads_by_table(standings: Mapping[str, Standing]) -> list[str]:
    led: dict[str, list[str]] = {}
    for title, standing in standings.items():
        if standing.leaders:
            led.setdefault(Verdict(standing).label, []).append(title)
    parts = [f"{label} on {names(titles)}" for label, titles in led.items()]
    return [f"Table by table, {'; '.join(parts)}."] if parts else []


def _missing_values(runs: Runs) -> str:
    """As where a user's metric failed, or a cell was run before distbn had the metric."""
    frame, counts = runs.frame[~runs.frame["failed"]], []
    for metric in (each for each in runs.metrics if each.own or each.name in HEADLINE):
        on_table = frame.groupby("table", observed=True)[metric.column].transform("count")
        if lacking := (frame[metric.column].isna() & (on_table > 0)).sum():
            counts.append(f"{metric.title} ({lacking:,})")
    return listing(counts)


def _counted(algorithms: Iterable[str]) -> str:
    return listing(f"{count:,} of {name}" for name, count in Counter(algorithms).items())
