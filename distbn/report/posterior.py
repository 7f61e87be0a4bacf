"""The section of report.html that says how well the posterior was sampled."""

from collections.abc import Sequence

from distbn.history import HistoryRow
from distbn.posterior.diagnostics import Diagnostics
from distbn.report.chart import Series, chart
from distbn.report.page import Section, explained, fields, subheading, table

EXPLANATION = (
    "The graphs come from several independent samplers, called ladders. If the ladders disagree, "
    "at least one has not run long enough. Agreement does not show that the model suits the data."
)
_TERMS = {
    "Chain": "A random walk among graphs. In the long run, it visits each in proportion to its "
    "probability.",
    "Ladder": "A set of chains at different temperatures. Hotter chains move more freely, and "
    "exchange graphs with colder ones. Only the coldest chain's graphs are counted.",
    "Sweep": "One round of moves by every chain.",
    "Disagreement": "How far the ladders differ on the probability of an arc.",
    "Effective sample size": "The number of independent graphs that would give an arc's "
    "probability as precisely.",
}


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
    caption = "The coldest chain of each ladder. All should vary around the same level."
    scores = chart(traces, "Sweep", "Score with the prior", caption)
    parts = [EXPLANATION, fields(facts), explained(scores, _TERMS)]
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
