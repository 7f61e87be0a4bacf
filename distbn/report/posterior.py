"""The section of report.html that says how well the posterior was sampled."""

from collections.abc import Sequence

from distbn.history import HistoryRow
from distbn.posterior.diagnostics import Diagnostics
from distbn.report.chart import Series, chart
from distbn.report.page import Section, fields, subheading, table

EXPLANATION = (
    "Independent ladders of chains sampled the same posterior, and where they differ, at least one "
    "is wrong. An effective sample size is the number of independent networks that would give an "
    "arc's probability as precisely. None of this says whether the model suits the data."
)


def sampling_section(found: Diagnostics, history: Sequence[HistoryRow], ladders: int) -> Section:
    facts = {
        "Ladders agree": "yes" if found["agreed"] else "no",
        "Largest disagreement": _figure(found["disagreement"], ".3f"),
        "Largest standard error": _figure(found["standard_error"], ".3f"),
        "Least effective sample size": _figure(found["least_effective_size"], ",.0f"),
        "Median effective sample size": _figure(found["median_effective_size"], ",.0f"),
        "Sweeps": found["sweeps"],
        "Sampled networks": found["graphs"],
        "Inverse temperatures": ", ".join(f"{each:.2g}" for each in found["inverse_temperatures"]),
    }
    titles = [f"Ladder {ladder + 1}" for ladder in range(ladders)]
    traces = [
        Series(title, [(row.generation, row.best) for row in history if row.island == ladder])
        for ladder, title in enumerate(titles)
    ]
    caption = "The coldest chain of each ladder. They should wander about one level."
    parts = [EXPLANATION, fields(facts), chart(traces, "Sweep", "Score with the prior", caption)]
    if arcs := found["least_certain"]:
        rows = [
            (arc["parent"], arc["child"], *arc["ladders"], arc["error"], arc["effective_size"])
            for arc in arcs
        ]
        header = ["From", "To", *titles, "Standard error", "Effective size"]
        formats = dict.fromkeys(header[2:-1], ".3f")
        parts += [subheading("Where the ladders differ most"), table(header, rows, formats)]
    return Section("Sampling", parts)


def _figure(value: float | None, spec: str) -> str:
    return "none" if value is None else format(value, spec)
