"""What went into a run: its table and its settings."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from markupsafe import Markup

from distbn.data.summary import Summary, describe, printable
from distbn.data.table import Variable
from distbn.report.names import joined, named, named_arc
from distbn.report.page import Section, bullets, explained, fields, folded, shown, subheading, table
from distbn.report.privacy import anonymous, without_source
from distbn.report.states import reading_order

MOST_STATES = 12
MOST_ITEMS = 100
"""Of one list among the settings."""

_SETTINGS = "For whoever repeats the run. Each is an option of the command, and – is one not set."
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


def settings_section(record: Mapping[str, Any]) -> Section:
    """Whatever the record holds is shown, so that a new setting needs no change here."""
    settings = dict(record["settings"])
    knowledge, algorithms = settings.pop("knowledge", {}), settings.pop("set", {})
    reading, plugins = settings.pop("reading", {}), settings.pop("plugins", {})
    parts = [_SETTINGS, _fields({"command": record["command"], **settings})]
    if any(knowledge.values()):
        parts += [subheading("Knowledge"), fields(_knowledge_fields(knowledge))]
    for name, values in algorithms.items():
        # A plug-in's settings may name files.
        public = {key: _without_places(value) for key, value in values.items()}
        parts += [subheading(name), _fields(public)]
    digest = {"SHA-256 of the coded table": record["data"]["sha256"]}
    provenance = record["versions"] | plugins | digest
    parts += [folded("Reading", _fields(reading)), folded("Versions", fields(provenance))]
    return Section("Settings", parts)


def _fields(values: Mapping[str, Any]) -> Markup:
    return fields({name: _text(value) for name, value in values.items()})


def _without_places(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(_without_places, value))
    if isinstance(value, Mapping):
        return {key: _without_places(each) for key, each in value.items()}
    return anonymous(value) if isinstance(value, str) else value


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        if value and all(map(_is_arc, value)):
            return joined(map(named_arc, value), MOST_ITEMS)
        return joined(map(_text, value), MOST_ITEMS) or shown(None)
    if isinstance(value, Mapping):
        return json.dumps(value, ensure_ascii=False, default=str)
    # A setting is shown in full, as it would be typed.
    return shown(value, spec="")


def _is_arc(value: object) -> bool:
    return isinstance(value, list | tuple) and list(map(type, value)) == [str, str]


def _knowledge_fields(knowledge: Mapping[str, Any]) -> dict[str, str]:
    texts = {kind: _text(knowledge[kind]) for kind in ("required", "forbidden") if knowledge[kind]}
    for number, tier in enumerate(knowledge["tiers"], start=1):
        texts[f"tier {number}"] = joined(map(named, tier), MOST_ITEMS)
    for kind in ("roots", "leaves"):
        if names := knowledge.get(kind):
            texts[kind] = joined(map(named, names), MOST_ITEMS)
    if beliefs := knowledge.get("beliefs"):
        believed = (named_arc(each[:2]) + f" ({each[2]})" for each in beliefs)
        texts["beliefs"] = joined(believed, MOST_ITEMS)
    if "sparsity" in knowledge:
        texts["sparsity"] = _text(knowledge["sparsity"])
    return texts
