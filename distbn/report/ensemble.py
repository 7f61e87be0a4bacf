"""An ensemble's sections of report.html."""

from collections.abc import Sequence

from distbn.history import HistoryRow
from distbn.record import EnsembleRecord, Strength
from distbn.report.chart import histogram
from distbn.report.page import Section, fields, side_by_side, subheading, table, terms
from distbn.report.privacy import anonymous

_TERMS = {
    "Member": "A network that was learned from a resample: rows drawn at random from the table.",
    "Fusion": "How the members' votes become one network.",
    "Threshold": "The strength that a pair of variables must exceed to get an arc.",
}


def members_section(
    pairs: Sequence[Strength], members: Sequence[HistoryRow], record: EnsembleRecord
) -> Section:
    settings, failures = record["settings"], record["failures"]
    facts = {
        "Members": f"{record['members']:,} of {settings['resamples'] * settings['repeats']:,}",
        "Resampling": settings["resampling"],
        "Fusion": settings["fusion"],
        "Threshold": f"{record['threshold']:g}",
    }
    strengths = histogram(
        [pair.strength for pair in pairs],
        marks={"Threshold": record["threshold"]},
        x_label="Strength",
        y_label="Pairs",
        caption="The fewer pairs near the threshold, the less its choice matters.",
    )
    scores = histogram(
        [member.best for member in members],
        marks={"Fused network": record["score"]},
        x_label="Score on all rows",
        y_label="Members",
        caption="A member learns from its resample, and is then scored on the whole table.",
    )
    parts = [fields(facts), terms(_TERMS), side_by_side(strengths, scores)]
    if failures:
        hosts = {member.host for member in members}
        rows = [
            (each["repeat"], each["member"], anonymous(each["reason"], hosts)) for each in failures
        ]
        parts += [subheading("Members that failed"), table(["Repeat", "Member", "Reason"], rows)]
    return Section("Members", parts)
