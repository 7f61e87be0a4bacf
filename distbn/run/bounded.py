"""The result of `learn --prove` or of `exact`, and what it may claim, in words."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from cluster import interruption
from distbn.data.summary import plural
from distbn.record import RunRecord, gap_of
from distbn.run.archipelago import Outcome
from distbn.run.result import Result
from distbn.scoring.fixed_point import SAME_SCORE, in_nats
from distbn.search.problem import Candidate

if TYPE_CHECKING:
    from distbn.report.run import Additions


class Proof(NamedTuple):
    """The best network that is known, and a score that none exceeds."""

    best: Candidate
    bound: int | None = None
    evaluations: int = 0
    cut_short: bool = False

    @property
    def optimal(self) -> bool:
        return self.bound is not None and self.bound <= self.best.total + SAME_SCORE

    def with_network(self, network: Candidate) -> "Proof":
        """An equivalent one does not displace the search's."""
        better = network.total > self.best.total + SAME_SCORE
        return self._replace(best=network) if better else self

    def with_bound(self, bound: int | None) -> "Proof":
        known = [each for each in (bound, self.bound) if each is not None]
        return self._replace(bound=min(known, default=None))

    @property
    def claims(self) -> dict[str, Any]:
        """As run.json has them."""
        bound = self.best.total if self.optimal else self.bound
        return {"bound": None if bound is None else in_nats(bound), "optimal": self.optimal}

    def after(self, search: Outcome) -> Outcome:
        """The outcome of both together."""
        if self.optimal:
            stopped = "optimal"
        elif interruption.requested():
            stopped = "interrupted"
        else:
            stopped = "time limit" if self.cut_short else search.stopped_because
        evaluations = search.evaluations + self.evaluations
        return replace(search, evaluations=evaluations, stopped_because=stopped)


class BoundedResult(Result):
    def _additions(self) -> "Additions":
        return super()._additions()._replace(findings=[_finding(self._record)])


def _finding(record: RunRecord) -> str:
    if (gap := gap_of(record)) is None:
        return f"This network is not proved optimal: {_why_unbounded(record)}."
    score = f"{record['settings']['score']} score{_with_prior(record)}"
    if record["optimal"]:
        return (
            f"This network is proved optimal: no {_rival(record)} has a higher {score}. "
            "Others may tie with it, and the best score need not be the true network's."
        )
    return (
        f"This network is not proved optimal, but no {_rival(record)} has a {score} above the "
        f"bound of {record['bound']:,.1f}. That leaves a gap of {_size(gap)}."
    )


def verdict(record: RunRecord) -> str:
    """For the command line."""
    if (gap := gap_of(record)) is None:
        return f"none: {_why_unbounded(record)}"
    if record["optimal"]:
        return f"optimal: no {_rival(record)} scores more{_with_prior(record)}"
    above = f"scores above {record['bound']:,.1f}{_with_prior(record)}"
    return f"a gap of {_size(gap)} remains: no {_rival(record)} {above}"


def _rival(record: RunRecord) -> str:
    settings = record["settings"]
    knowledge = {k: v for k, v in settings["knowledge"].items() if k not in ("beliefs", "sparsity")}
    having = "that obeys the knowledge and has" if any(knowledge.values()) else "with"
    return f"network {having} at most {plural(settings['max_parents'], 'parent')} a variable"


def _with_prior(record: RunRecord) -> str:
    return " (with its log prior)" if "log_prior" in record else ""


def _why_unbounded(record: RunRecord) -> str:
    early = {
        "time limit": "the time limit came before any bound",
        "interrupted": "the run was interrupted before it had a bound",
    }
    proving = record["settings"]["prove"]
    other = "there were too many parent sets" if proving else "the evaluations ran out"
    return early.get(record["stopped_because"], other)


def _size(gap: float) -> str:
    """A small one must not read as zero."""
    return f"{gap:,.1f}" if gap >= 1 else f"{gap:.2g}"
