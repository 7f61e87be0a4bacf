"""The front, as a section of report.html: its charts, its table, and each point's network."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from distbn.data.summary import plural
from distbn.graph.dag import Dag
from distbn.model.arcs import Arcs
from distbn.report.chart import Marker, Point, Series, chart, evenly
from distbn.report.classifiers import Classifier, Classifiers
from distbn.report.names import joined, named
from distbn.report.network import graph_view
from distbn.report.page import Section, explained, one_of, paragraph, side_by_side, table, terms

MOST_SHAPES = 5_000
"""Variables and arcs in all the pictures together, which keeps them to about 2 MB."""

_FORMATS = {"MDL": ",.1f", "Error": ".2%", "Log-loss": ".4f"}
_MARKERS: tuple[Marker, ...] = ("square", "diamond", "triangle")
_BASELINES = {
    "Naive Bayes": "The class is the only parent of every other variable.",
    "TAN": "Naive Bayes, with a tree of arcs among the other variables.",
    "Hill climbing": "A quick search for a low MDL alone.",
}


def front_section(found: Classifiers) -> Section:
    opening = paragraph(
        "Each point is a network that predicts {}, and lower is better on both axes. Click a point "
        "or a row of the table to see its network, or choose one from the list.",
        found.named_target,
    )
    networks = one_of("Network", _views(found), found.picked.name)
    figures = explained(_table(found), _table_terms(found))
    return Section(
        "Classifiers", [opening, terms(_axis_terms(found)), _charts(found), networks, figures]
    )


def _charts(found: Classifiers) -> Markup:
    front = [
        Series("Front", list(map(_point, found.members)), line="steps", marker="dot"),
        Series("Picked", [_point(found.picked)], line=None, marker="star"),
    ]
    baselines = [
        Series(each.name, [_point(each)], line=None, marker=marker)
        for each, marker in zip(found.baselines, _MARKERS, strict=False)
    ]
    axes = "MDL", "Cross-validated log-loss" if found.by_log_loss else "Cross-validated error (%)"
    charts = [chart(front + baselines, *axes, caption="The front, beside standard classifiers.")]
    if baselines and len(found.members) > 1:
        charts.append(chart(front, *axes, caption="The front alone."))
    return side_by_side(*charts)


def _point(classifier: Classifier) -> Point:
    name, _, row = classifier
    loss = row.get("log_loss", 100 * row["error"])
    return Point(row["mdl"], loss, f"{name}, {plural(row['arcs'], 'arc')}", shows=name)


def _table(found: Classifiers) -> Markup:
    listed = [*found.members, *found.baselines]
    losses = ["error", *["log_loss"] * found.by_log_loss]
    rows = [
        (
            each.name + " (picked)" * (each is found.picked),
            each.row["mdl"],
            *map(each.row.get, losses),
            each.row["arcs"],
            len(found.predictors(each)),
        )
        for each in listed
    ]
    header = ["Network", "MDL", "Error", *["Log-loss"] * found.by_log_loss, "Arcs", "Predictors"]
    return table(header, rows, _FORMATS, shows=[each.name for each in listed])


def _axis_terms(found: Classifiers) -> dict[str, str]:
    prior = " It includes the analyst's beliefs about arcs." * ("log_prior" in found.record)
    meanings = {
        "MDL": "Minimum description length: how much it takes to write down the network, and then "
        "the whole table with its help. A closer fit lowers it, and each further parameter raises "
        f"it. Only the differences between networks are meaningful.{prior}",
        "Error": "The share of rows whose class is predicted wrongly. The rows are split into "
        f"{min(found.record['settings']['folds'], found.table.cases):,} parts, and each part is "
        "predicted from the others: that is cross-validation.",
    }
    if found.by_log_loss:
        meanings["Log-loss"] = (
            "How poor the predicted probabilities are, also by cross-validation: minus the mean "
            "logarithm of the actual class's probability. 0 is perfect, 0.69 is an even chance, "
            "and a confident mistake costs most."
        )
    return meanings


def _table_terms(found: Classifiers) -> dict[str, str]:
    meanings = {
        "Front": "The networks that the search kept, called its members. From one to the next, "
        f"the MDL rises and the {found.loss} falls, so none is best in both.",
        "Picked": f"The member that the rest of this page describes: {found.reason_for_pick}.",
    }
    if len(found.members) > 1 and found.record["settings"]["pick"] == "knee":
        meanings["Knee"] = (
            "The member nearest to the lower left corner, with both axes scaled to the front."
        )
    meanings["Predictors"] = (
        "The variables that a prediction uses: the class's parents, its children, and their other "
        "parents. Once those are known, no other changes it."
    )
    return meanings | {each.name: _BASELINES[each.name] for each in found.baselines}


def _views(found: Classifiers) -> dict[str, Markup]:
    listed = [*found.members, *found.baselines]
    drawn = _graphs_to_draw(found, listed)
    return {each.name: _view(found, each, drawn.get(each.name)) for each in listed}


def _graphs_to_draw(found: Classifiers, listed: Sequence[Classifier]) -> Mapping[str, Dag]:
    """Whole networks if the page can hold them; or else the part of each that predicts; or else
    that of evenly spaced members."""
    if sum(_shapes(each.dag) for each in listed) <= MOST_SHAPES:
        return {each.name: each.dag for each in listed}
    parts = {each.name: _part(each.dag, {found.target, *found.predictors(each)}) for each in listed}
    if sum(map(_shapes, parts.values())) <= MOST_SHAPES:
        return parts
    room = MOST_SHAPES // max(map(_shapes, parts.values())) - len(found.baselines) - 1
    kept = [found.picked, *found.baselines, *evenly(found.members, max(2, room))]
    return {each.name: parts[each.name] for each in kept}


def _shapes(dag: Dag) -> int:
    return len(dag.nodes) + len(dag.arcs)


def _part(dag: Dag, names: set[str]) -> Dag:
    return Dag(names, filter(names.issuperset, dag.arcs))


def _view(found: Classifiers, classifier: Classifier, drawn: Dag | None) -> Markup:
    summary = _summary(found, classifier)
    if drawn is None:
        return summary + paragraph(
            "The page has no room for its picture. `distbn export` draws it."
        )
    if len(drawn.nodes) < len(classifier.dag.nodes):
        summary += paragraph("To keep the page small, only the class and its predictors are drawn.")
    # Directions are judged in the whole network, of which only a part may be drawn.
    settled = set(drawn.arcs) - Arcs(classifier.dag, found.record, None).reversible
    variables = {each.name: each for each in found.table.variables}
    return summary + graph_view(drawn, variables, highlight=found.target, fixed=settled)


def _summary(found: Classifiers, classifier: Classifier) -> Markup:
    name, _, row = classifier
    used = found.predictors(classifier)
    log_loss = f", log-loss {row['log_loss']:.4f}" if found.by_log_loss else ""
    is_member = classifier not in found.baselines
    return paragraph(
        "{}: MDL {:,.1f}, error {:.2%}{}, {}. It predicts {} from {}."
        + " It is saved as `front/{}.json`." * is_member,
        Markup("<strong>{}</strong>").format(name + " (picked)" * (classifier is found.picked)),
        row["mdl"],
        row["error"],
        log_loss,
        plural(row["arcs"], "arc"),
        named(found.target),
        joined(map(named, used), 8) if used else "no other variable",
        name.removeprefix("Member "),
    )
