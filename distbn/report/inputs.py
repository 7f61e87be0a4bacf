"""The section on the table that went into a run, and its variables' labels."""

from collections.abc import Iterable, Mapping

from markupsafe import Markup

from distbn.data.summary import Summary, describe, printable
from distbn.data.table import Variable
from distbn.report.names import joined
from distbn.report.page import Section, bullets, explained, table
from distbn.report.privacy import without_source
from distbn.report.states import reading_order

MOST_STATES = 12

_STATES = {"States": "The values that a variable can take."}
_TREATMENTS = {
    "categorical": "Each label is a state.",
    "binned": "Numbers, cut into ranges. (2, 5] holds those above 2, up to and including 5.",
    "gaussian": "Numbers, kept as they are, and taken to be normal given their parents.",
    "constant": "It has one value, and so no arcs.",
    "set aside": "It is not in the network.",
}


def data_section(
    summary: Summary, labels: Mapping[str, str], variables: Mapping[str, Variable] = {}
) -> Section:
    """`labels` are those of the variables that have one."""
    rows = []
    for column in summary["columns"]:
        variable = variables.get(column["name"])
        treatment = column["treatment"] + (f" ({column['detail']})" if column["detail"] else "")
        rows.append(
            {
                "Column": printable(column["name"]),
                **({"Meaning": printable(labels.get(column["name"], ""))} if labels else {}),
                "Read as": treatment,
                "Missing": column["missing"],
                "States": column["states"] or None,
                **({"Labels": _states(variable)} if variables else {}),
            }
        )
    said = [*describe(summary), *summary["notices"]]
    lines = bullets(without_source(line, summary["source"]) for line in said)
    header = list(rows[0]) if rows else []
    treatments = {column["treatment"] for column in summary["columns"]}
    meanings = {word: text for word, text in _TREATMENTS.items() if word in treatments}
    columns = table(header, (list(row.values()) for row in rows))
    return Section("Data", [lines, explained(columns, _STATES | meanings)])


def _states(variable: Variable | None) -> str:
    """Each in a box of its own, since a range has a comma in it."""
    if variable is None:
        return ""
    box = Markup('<bdi class="state">{}</bdi>')
    states = (box.format(printable(variable.states[code])) for code in reading_order(variable))
    return joined(states, MOST_STATES, " ")


def labels_of(variables: Iterable[Variable]) -> dict[str, str]:
    return {each.name: each.label for each in variables if each.label}


def introduced(name: str, labels: Mapping[str, str]) -> str:
    """A variable's name, with its label if it has one."""
    return f"{name} ({labels[name]})" if name in labels else name
