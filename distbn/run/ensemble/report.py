"""An ensemble's sections of report.html."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from distbn.graph.dag import Arc
from distbn.report.chart import Point, Series, chart
from distbn.report.page import Section, fields, side_by_side, subheading, table
from distbn.run.ensemble.result import Strength
from distbn.run.history import HistoryRow

_SHARES = {"Strength": ".2f", "Direction": ".2f"}


def strengths_section(
    pairs: Sequence[Strength], arcs: Collection[Arc], record: Mapping[str, Any]
) -> Section:
    voters = "members" if record["settings"]["repeats"] == 1 else "repeats"
    rows = [(*pair, "yes" if pair[:2] in arcs else "no") for pair in pairs]
    return Section(
        "How far to trust each arc",
        [
            f"Strength is the share of the {voters} that join two variables, either way. Direction "
            "is the share of those that point as shown: near 0.5, the data does not say which way.",
            table(["From", "To", "Strength", "Direction", "In the network"], rows, formats=_SHARES),
        ],
    )


def members_section(
    pairs: Sequence[Strength], members: Sequence[HistoryRow], record: Mapping[str, Any]
) -> Section:
    settings, failures = record["settings"], record["failures"]
    facts = {
        "Members": f"{record['members']:,} of {settings['resamples'] * settings['repeats']:,}",
        "Resampling": settings["resampling"],
        "Fusion": settings["fusion"],
        "Threshold": f"{record['threshold']:g}",
    }
    charts = _strength_chart(pairs, record["threshold"]), _score_chart(members, record["score"])
    parts = [fields(facts), side_by_side(*charts)]
    if failures:
        rows = [(each["repeat"], each["member"], each["reason"]) for each in failures]
        parts += [subheading("Members that failed"), table(["Repeat", "Member", "Reason"], rows)]
    return Section("Members", parts)


def _strength_chart(pairs: Sequence[Strength], threshold: float) -> Any:
    points = [
        Point(place, pair.strength, f"{pair.parent} – {pair.child}")
        for place, pair in enumerate(pairs, 1)
    ]
    level = Series("Threshold", [(1, threshold), (len(pairs), threshold)], line="dashed")
    return chart(
        [Series("Pairs", points, line=None, marker="dot"), level] if pairs else [],
        "Pairs, strongest first",
        "Strength",
        caption="The fewer pairs near the threshold, the less its choice matters.",
    )


def _score_chart(members: Sequence[HistoryRow], fused: float) -> Any:
    scores = list(enumerate(sorted((member.best for member in members), reverse=True), 1))
    level = Series("Fused", [(1, fused), (len(scores), fused)], line="dashed")
    return chart(
        [Series("Members", scores, line=None, marker="dot"), level],
        "Members, best first",
        "Score on all rows",
        caption="A member learns from its resample, and is then scored on the whole table.",
    )
