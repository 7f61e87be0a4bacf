"""The picture of a network, with what its viewer needs to know of the variables and arcs."""

import math
import re
from collections.abc import Collection, Mapping, Sequence

from markupsafe import Markup

from distbn.data.table import Variable
from distbn.graph.dag import Arc, Dag
from distbn.model.arcs import Arcs
from distbn.model.coefficients import arc_labels
from distbn.model.drawing import Stroke, has_room_for, inline_svg, marks_of
from distbn.model.model import Model
from distbn.record import DIRECTED, Strength
from distbn.report.arcs import Votes, direction_of
from distbn.report.coefficients import coefficients_of
from distbn.report.inputs import labels_of
from distbn.report.names import says_more, shortened
from distbn.report.page import Section, as_json, fill, shown

MOST_OTHER_PAIRS = 2_000
"""That a lower threshold can add to the picture."""

_IN_CLASS = "The direction is settled, if this network is right"

# A page needs no namespaces, and takes fonts and spacing from its style sheet. Titles are set by
# its script, and ids would be repeated by a second picture.
_NEEDLESS = re.compile(r"<!--.*?-->\n|<title>.*?</title>\n|<[a-z][^>]*>", re.DOTALL)
_NEEDLESS_ATTRIBUTE = re.compile(r' ?(?<=\s)(?:xmlns(?::xlink)?|xml:space|font-family)="[^"]*"')

Content = dict[str, object]


def network_section(model: Model, arcs: Arcs, given: bool, votes: Votes | None) -> Section:
    """`given` is whether the user chose the arcs' directions."""
    dag, slopes = model.dag, arc_labels(model)
    place = {name: number for number, name in enumerate(dag.nodes)}
    variables = _variables(dag, model.variables)
    for name in model.regressions:
        variables[place[name]]["regression"] = coefficients_of(model, name)
    drawn = [
        _ends(arc, place)
        | {"direction": direction_of(arcs, arc, given)}
        | ({"strength": shown(arcs.strengths[arc], arcs.measure.spec)} if arcs.strengths else {})
        for arc in dag.arcs
    ]
    content: Content = {"variables": variables, "arcs": drawn, "measure": arcs.measure.name}
    directed = "Directed as given" if given else "Directed by the vote" if votes else _IN_CLASS
    if votes and arcs.fixed:
        directed += ", or by what was known beforehand"
    threshold = None
    if votes:
        for each, pair in zip(drawn, map(votes.pair, dag.arcs), strict=True):
            each |= _vote(pair, votes)
        content["others"], threshold = _other_pairs(votes, dag, place)
        content["threshold"] = threshold
    viewer = fill(
        "network.html",
        svg=_picture(dag, model.variables, arcs.widths(), arcs.fixed, slopes),
        content=as_json(content),
        asked=True,
        threshold=threshold,
        directed=directed,
        wider=arcs.measure.meaning if arcs.strengths else "",
        labelled=has_room_for(slopes, dag),
        marks=set(marks_of(dag, arcs.widths(), arcs.fixed).values()),
    )
    return Section("Network", [*([] if dag.arcs else ["The network has no arcs."]), viewer])


def graph_view(
    dag: Dag,
    variables: Mapping[str, Variable],
    highlight: str | None = None,
    fixed: Collection[Arc] = (),
) -> Markup:
    """A viewer without tables or strengths. A page may have any number of them.

    `fixed` are the arcs whose direction is known."""
    place, marks = {name: number for number, name in enumerate(dag.nodes)}, marks_of(dag, {}, fixed)
    directions = {
        arc: "settled" if mark == DIRECTED else "cannot be told" for arc, mark in marks.items()
    }
    content = {
        "variables": _variables(dag, variables),
        "arcs": [_ends(arc, place) | {"direction": directions[arc]} for arc in dag.arcs],
        "highlight": None if highlight is None else place[highlight],
    }
    return fill(
        "network.html",
        svg=_picture(dag, variables, {}, fixed, {}),
        content=as_json(content),
        asked=False,
        threshold=None,
        directed=_IN_CLASS,
        wider="",
        labelled=False,
        marks=set(marks.values()),
    )


def still_picture(model: Model, arcs: Arcs) -> str:
    """With its legend within it, for where no script runs."""
    slopes, captions = arc_labels(model), _captions(model.variables)
    return inline_svg(model.dag, arcs.widths(), arcs.fixed, labels=slopes, captions=captions)


def _captions(variables: Mapping[str, Variable]) -> dict[str, str]:
    labels = labels_of(variables.values())
    return {
        name: f"{name}: {shortened(label)}"
        for name, label in labels.items()
        if says_more(label, name)
    }


def _picture(
    dag: Dag,
    variables: Mapping[str, Variable],
    widths: Mapping[Arc, Stroke],
    fixed: Collection[Arc],
    slopes: Mapping[Arc, str],
) -> Markup:
    captions = _captions(variables)
    svg = inline_svg(dag, widths, fixed, legend=False, labels=slopes, captions=captions)
    return Markup(_NEEDLESS.sub(_shortened, svg))


def _shortened(found: re.Match[str]) -> str:
    """Only tags are changed, since a name may look like an attribute."""
    if found[0].startswith(("<!--", "<title>")):
        return ""
    return _NEEDLESS_ATTRIBUTE.sub("", found[0]).replace(' id="', ' data-id="')


def _variables(dag: Dag, variables: Mapping[str, Variable]) -> list[Content]:
    return [{"name": name, "label": variables[name].label} for name in dag.nodes]


def _ends(arc: Sequence[str], place: Mapping[str, int]) -> Content:
    return {"parent": place[arc[0]], "child": place[arc[1]]}


def _vote(pair: Strength, votes: Votes) -> Content:
    shares = f"→ {pair.forward:.2f}, ← {pair.backward:.2f}, undetermined {pair.undetermined:.2f}"
    return {"share": round(votes.share(pair), 9), "shares": shares}


def _other_pairs(votes: Votes, dag: Dag, place: Mapping[str, int]) -> tuple[list[Content], Content]:
    """Those outside the network, and the thresholds for which the page has them all."""
    others = sorted(votes.outside(dag), key=votes.share, reverse=True)
    least = votes.share(others[MOST_OTHER_PAIRS]) if len(others) > MOST_OTHER_PAIRS else 0
    pairs = [
        _ends(pair[:2], place)
        | _vote(pair, votes)
        | {"strength": f"{pair.strength:.2f}", "undetermined": pair.mark != DIRECTED}
        for pair in others[:MOST_OTHER_PAIRS]
    ]
    return pairs, {
        "value": votes.threshold,
        "least": max(math.ceil(100 * least), 1) / 100,
        "settable": votes.voters != "repeats",  # their vote is always by a majority
    }
