"""The front, as a section of report.html."""

from distbn.record import FrontRow, ParetoRecord
from distbn.registry import BASELINES
from distbn.report.chart import Marker, Point, Series, chart
from distbn.report.page import Section, side_by_side, table

_FORMATS = {"MDL": ",.1f", "Error": ".2%", "Log-loss": ".4f"}
_MARKERS: tuple[Marker, ...] = ("square", "diamond", "triangle")


def front_section(record: ParetoRecord, target: str) -> Section:
    """`target` is the class, as the page introduces it."""
    members = {f"Member {index}": row for index, row in enumerate(record["front"])}
    baselines = {_capitalised(BASELINES[name]): row for name, row in record["baselines"].items()}
    picked, settings = f"Member {record['picked']}", record["settings"]
    front = [
        Series("Front", [_point(*each) for each in members.items()], line="steps", marker="dot"),
        Series("Picked", [_point(picked, members[picked])], line=None, marker="star"),
    ]
    marks = [
        Series(name, [_point(name, row)], line=None, marker=marker)
        for (name, row), marker in zip(baselines.items(), _MARKERS, strict=False)
    ]
    by_log_loss = "log_loss" in members[picked]
    loss = "log-loss" if by_log_loss else "error"
    axes = "MDL", "Cross-validated log-loss" if by_log_loss else "Cross-validated error (%)"
    rows = [
        (f"{name} (picked)" if name == picked else name, *row.values())
        for name, row in (baselines | members).items()
    ]
    text = (
        f"No network that the search met is better than a member in both MDL and the {loss} in "
        f"predicting {target}, over {settings['folds']:,} folds. Lower is better "
        "in both. Member N is saved as front/N.json."
    )
    if "log_prior" in record:
        text += " Each MDL includes its network's log prior, negated."
    charts = side_by_side(
        chart(front + marks, *axes, caption="The front among the baselines."),
        chart(front, *axes, caption="The front alone."),
    )
    figures = table(
        ["Network", "MDL", "Error", "Arcs", *["Log-loss"] * by_log_loss], rows, _FORMATS
    )
    return Section("Front", [text, record["caveat"], charts, figures])


def _point(name: str, row: FrontRow) -> Point:
    loss = row.get("log_loss", 100 * row["error"])
    return Point(row["mdl"], loss, f"{name}, {row['arcs']:,} arcs")


def _capitalised(name: str) -> str:
    return name[0].upper() + name[1:]
