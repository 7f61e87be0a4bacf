"""What the reader of a run's page should be careful about, in plain sentences."""

from collections import defaultdict
from collections.abc import Iterator
from typing import cast

from distbn.data.summary import Summary, plural
from distbn.model.model import FEW_ROWS, Model
from distbn.record import AGAINST, EnsembleRecord
from distbn.report.arcs import Votes
from distbn.report.findings import Findings
from distbn.report.names import joined, named, named_arc
from distbn.report.page import notice, sentence
from distbn.report.privacy import without_source

MOST_NOTICES = 4
NEAR_THRESHOLD = 0.15
OFTEN_JOINED = 0.9
"""A variable's mean number of arcs, over the graphs that vote."""

_STOPPED_EARLY = {
    "time limit": "The run was stopped by its time limit.",
    "evaluations": "The run was stopped by its limit on evaluations.",
    "rounds": "The run was stopped before its estimates of the missing values had settled.",
    "interrupted": "The run was interrupted.",
}
_CAUSES = (
    "An arc does not prove a cause. Reading it as one assumes that its direction is right, and "
    "that the data include every common cause."
)
_ONE_NETWORK = (
    "This is one network, and others may fit nearly as well. To learn how certain each arc is, "
    "run `distbn posterior` or `distbn ensemble`."
)
_AS_STATE = "Missing counts as a state, so variables that are missing together may get an arc."
_ESTIMATED = (
    "They were estimated, which assumes that whether a value is missing does not depend on the "
    "value itself."
)


def run_cautions(run: Findings) -> Iterator[str]:
    """What went wrong in this run comes before what holds for any."""
    record = run.record
    if run.searched and not any(row.generation for row in run.history):
        yield "No generation ran to its end, so the search had hardly begun. Arcs may be missing."
    if reason := _STOPPED_EARLY.get(record["stopped_because"]):
        yield f"{reason} A longer one may give another network."
    if record["command"] == "ensemble":
        yield from _lost_members(cast(EnsembleRecord, record))
    yield from map(notice, record.get("regression_notices", []))
    if run.model.dag.arcs and not run.directions_given:
        yield _CAUSES
    if run.given:
        yield from _unsupported(run)
    elif run.votes:
        yield from _doubtful_votes(run, run.votes)
    else:
        yield sentence(_ONE_NETWORK)
    yield from _sparse_tables(run.model)
    yield from data_cautions(record["data"])


def data_cautions(data: Summary) -> Iterator[str]:
    """What reading did that changes the meaning of a result."""
    columns = data["columns"]
    if binned := [named(each["name"]) for each in columns if each["treatment"] == "binned"]:
        text = "Numbers were cut into ranges, so differences within a range are lost: {}."
        yield sentence(text, joined(binned))
    if dropped := data["dropped_rows"].get("incomplete"):
        yield (
            f"Leaving out rows with a missing value cost {plural(dropped, 'row')}. The rest may "
            "not be representative."
        )
    elif incomplete := data["incomplete_rows"]:
        as_state = "missing" not in data and any(
            each["missing"] and each["treatment"] in ("categorical", "binned") for each in columns
        )
        fate = _AS_STATE if as_state else _ESTIMATED
        yield f"Values are missing in {plural(incomplete, 'row')}. {fate}"
    notices = [notice(without_source(each, data["source"])) for each in data["notices"]]
    yield from notices[:MOST_NOTICES]
    if rest := notices[MOST_NOTICES:]:
        yield f"The report's Data section has {plural(len(rest), 'more notice')} about the table."


def _lost_members(record: EnsembleRecord) -> Iterator[str]:
    planned = record["settings"]["resamples"] * record["settings"]["repeats"]
    if (members := record["members"]) < planned:
        worth = "The fewer they are, the less the arcs' strengths mean."
        if members == 1:
            worth = "So the arcs' strengths mean nothing."
        yield f"Only {members:,} of {planned:,} members voted. {worth}"


def _doubtful_votes(run: Findings, votes: Votes) -> Iterator[str]:
    gaps = (abs(votes.share(pair) - votes.threshold) for pair in votes.pairs)
    if near := sum(gap <= NEAR_THRESHOLD for gap in gaps):
        yield (
            f"{plural(near, 'pair')} of variables came within {NEAR_THRESHOLD:g} of the threshold, "
            "where getting an arc is partly chance. Move the report's slider to see which."
        )
    mean_arcs: dict[str, float] = defaultdict(float)
    for pair in votes.pairs:
        for end in pair[:2]:
            mean_arcs[end] += pair.strength
    if split := [named(name) for name in run.isolated if mean_arcs[name] >= OFTEN_JOINED]:
        text = (
            "A variable without an arc need not be independent. The {} often join these to "
            "another variable, but disagree on which: {}."
        )
        yield sentence(text, votes.voters, joined(split))
    if turned := [named_arc(arc) for arc, mark in run.marks.items() if mark == AGAINST]:
        reason = "to avoid a cycle or too many parents"
        if run.record["settings"].get("fusion") == "paper":
            reason = "since the paper's fusion also counts directions that the data leave open"
        yield sentence("Turned against the vote, {}: {}.", reason, joined(turned, separator="; "))


def _unsupported(run: Findings) -> Iterator[str]:
    yield sentence("No other graph was tried. `distbn check` looks for arcs that are missing.")
    if weak := [named_arc(arc) for arc, loss in run.arcs.strengths.items() if loss < 0]:
        text = "The data do not support {}: {}."
        yield sentence(text, plural(len(weak), "arc"), joined(weak, separator="; "))


def _sparse_tables(model: Model) -> Iterator[str]:
    behind = list((model.rows or {}).values())
    if few := sum(int((rows < FEW_ROWS).sum()) for rows in behind):
        yield (
            f"Answers about rare combinations are rough: in the tables of probabilities, {few:,} "
            f"of {plural(sum(rows.size for rows in behind), 'line')} "
            f"{'rests' if few == 1 else 'rest'} on fewer than {FEW_ROWS} rows of data."
        )
