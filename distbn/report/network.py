"""The picture of a run's network, with what its viewer shows of each variable."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from markupsafe import Markup

from distbn.data.summary import plural
from distbn.graph.dag import Arc
from distbn.model.arcs import Arcs
from distbn.model.coefficients import Equation, arc_labels, conditions, equations, terms
from distbn.model.drawing import has_room_for, inline_svg, marks_of
from distbn.model.model import Model
from distbn.report.page import Section, asset, fill, shown, table

MOST_PROBABILITIES = 600
"""In a table that the viewer shows."""
MOST_PROBABILITIES_IN_ALL = 150_000
MOST_COEFFICIENTS = 200
"""Of a variable that the viewer shows."""

# A page needs no namespaces, and takes fonts and spacing from its style sheet.
_NEEDLESS = re.compile(r'<!--.*?-->\n|(?<=\s)(?:xmlns(?::xlink)?|xml:space|font-family)="[^"]*" ?')


_LEARNED = (
    "An arc is a dependence that the other arcs do not explain. It is a cause only if no "
    "common cause is missing from the table, and its direction can be told."
)
_GIVEN = (
    "These arcs were given, and no other graph was tried. Where the score lost without an arc is "
    "negative, the data does not support it. `distbn check` looks for arcs that are missing."
)


def network_section(model: Model, arcs: Arcs, given: bool) -> Section:
    """`given` is whether the graph was fitted without a search."""
    note = [] if model.dag.arcs else ["The network has no arcs."]
    return Section("Network", [*note, _viewer(model, arcs, given)])


def arcs_section(model: Model, arcs: Arcs, from_blanks: Collection[Arc], given: bool) -> Section:
    listed = sorted(arcs.dag.arcs, key=lambda arc: -arcs.strengths.get(arc, 0))
    header = ["From", "To", "Direction"]
    rows: list[list[object]] = [[*arc, _direction(arcs, arc, given)] for arc in listed]
    if arcs.strengths:
        header.append(arcs.measure.name)
        rows = [[*row, arcs.strengths[arc]] for row, arc in zip(rows, listed, strict=True)]
    if slopes := arc_labels(model):
        header.append("Slope")
        rows = [[*row, slopes.get(arc)] for row, arc in zip(rows, listed, strict=True)]
    if from_blanks:
        header.append("Only blanks support it")
        rows = [[*row, arc in from_blanks] for row, arc in zip(rows, listed, strict=True)]
    caution = _GIVEN if given else _LEARNED
    return Section("Arcs", [caution, table(header, rows, {arcs.measure.name: arcs.measure.spec})])


def _direction(arcs: Arcs, arc: Arc, given: bool) -> str:
    if not given:
        return arcs.direction(arc)
    return "as given; the data cannot tell" if arc in arcs.reversible else "as given"


def _viewer(model: Model, arcs: Arcs, given: bool) -> Markup:
    place = {name: number for number, name in enumerate(model.dag.nodes)}
    tabled, slopes = _small_tables(model), arc_labels(model)
    svg = inline_svg(model.dag, arcs.widths(), arcs.fixed, legend=False, labels=slopes)
    content = {
        "variables": [
            {
                "name": name,
                "label": model.variables[name].label,
                "states": model.variables[name].states,
                "table": model.tables[name].ravel().round(3).tolist() if name in tabled else None,
                "rows": _rows_behind(model, name) if name in tabled else None,
                **({"regression": _regression(model, name)} if name in model.regressions else {}),
            }
            for name in model.dag.nodes
        ],
        "arcs": [
            {
                "parent": place[arc[0]],
                "child": place[arc[1]],
                "strength": shown(arcs.strengths[arc], arcs.measure.spec) if arcs.strengths else "",
                "direction": _direction(arcs, arc, given),
            }
            for arc in model.dag.arcs
        ],
        "measure": arcs.measure.name,
    }
    picture = Markup(_NEEDLESS.sub("", svg))
    return fill(
        "network.html",
        svg=picture,
        content=content,
        arcs=arcs,
        given=given,
        labelled=has_room_for(slopes, model.dag),
        marks=set(marks_of(model.dag, arcs.widths(), arcs.fixed).values()),
        script=asset("network.js"),
    )


def _regression(model: Model, name: str) -> Mapping[str, object]:
    variable, labels = model.variables[name], terms(model, name)
    notes = [f"Log odds against {variable.states[0]}."] if variable.states else []
    if transformed := [each for each in model.family(name) if model.variables[each].transform]:
        notes.append(f"On the scale of normal scores: {', '.join(transformed)}.")
    shown_equations = list(islice(equations(model, name), MOST_COEFFICIENTS // len(labels) + 1))
    if len(shown_equations) * len(labels) > MOST_COEFFICIENTS:
        notes.append("`distbn table` shows those that are left out here.")
        shown_equations.pop()
    return {
        "note": " ".join(notes),
        "equations": [
            {
                "heading": _heading(conditions(model, name), each),
                "terms": [
                    [label, f"{estimate:.4g}", shown(error, ".2g")]
                    for label, estimate, error in zip(
                        labels, each.estimates, each.errors, strict=True
                    )
                ],
            }
            for each in shown_equations
        ],
    }


def _heading(names: Sequence[str], equation: Equation) -> str:
    where = ", ".join(map(" = ".join, zip(names, equation.states, strict=True)))
    rows = "" if math.isnan(equation.rows) else plural(round(equation.rows), "row")
    return f"{where} ({rows})" if where and rows else where or rows


def _rows_behind(model: Model, name: str) -> list[float] | None:
    return None if model.rows is None else model.rows[name].ravel().round(1).tolist()


def _small_tables(model: Model) -> set[str]:
    chosen, total = set(), 0
    for name in sorted(model.tables, key=lambda name: model.tables[name].size):
        size = model.tables[name].size
        total += size
        if size <= MOST_PROBABILITIES and total <= MOST_PROBABILITIES_IN_ALL:
            chosen.add(name)
    return chosen
