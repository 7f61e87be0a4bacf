"""What went into a run: its table and its settings."""

from collections.abc import Iterable, Mapping
from typing import Any

from markupsafe import Markup

from distbn.data.summary import Summary, describe, printable
from distbn.data.table import Variable
from distbn.errors import listing
from distbn.report.page import Section, bullets, fields, folded, shown, subheading, table

MOST_STATES = 8
MOST_ITEMS = 100
"""Of one list among the settings."""


def data_section(
    summary: Summary, labels: Mapping[str, str], variables: Mapping[str, Variable] = {}
) -> Section:
    """`labels` are those of the variables that have one."""
    rows = []
    for column in summary["columns"]:
        variable = variables.get(column["name"])
        states = listing(map(printable, variable.states), MOST_STATES) if variable else ""
        treatment = column["treatment"] + (f" ({column['detail']})" if column["detail"] else "")
        rows.append(
            {
                "Column": printable(column["name"]),
                **({"Meaning": printable(labels.get(column["name"], ""))} if labels else {}),
                "Read as": treatment,
                "Missing": column["missing"],
                "States": column["states"] or None,
                **({"Labels": states} if variables else {}),
            }
        )
    lines = bullets([*describe(summary), *summary["notices"]])
    header = list(rows[0]) if rows else []
    return Section("Data", [lines, table(header, (list(row.values()) for row in rows))])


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
    parts = [_fields({"command": record["command"], **settings})]
    if any(knowledge.values()):
        parts += [subheading("Knowledge"), fields(_knowledge_fields(knowledge))]
    for name, values in algorithms.items():
        parts += [subheading(name), _fields(values)]
    digest = {"SHA-256 of the coded table": record["data"]["sha256"]}
    provenance = record["versions"] | plugins | digest
    parts += [folded("Reading", _fields(reading)), folded("Versions", fields(provenance))]
    return Section("Settings", parts)


def _fields(values: Mapping[str, Any]) -> Markup:
    return fields({name: _text(value) for name, value in values.items()})


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        if value and all(isinstance(each, list | tuple) for each in value):  # arcs
            return listing((" → ".join(map(_text, each)) for each in value), MOST_ITEMS)
        return listing(map(_text, value), MOST_ITEMS) or shown(None)
    # A setting is shown in full, as it would be typed.
    return shown(value, spec="")


def _knowledge_fields(knowledge: Mapping[str, Any]) -> dict[str, str]:
    texts = {
        kind: listing((f"{parent} → {child}" for parent, child in knowledge[kind]), MOST_ITEMS)
        for kind in ("required", "forbidden")
        if knowledge[kind]
    }
    for number, tier in enumerate(knowledge["tiers"], start=1):
        texts[f"tier {number}"] = listing(tier, MOST_ITEMS)
    for kind in ("roots", "leaves"):
        if names := knowledge.get(kind):
            texts[kind] = listing(names, MOST_ITEMS)
    if beliefs := knowledge.get("beliefs"):
        texts["beliefs"] = listing(("{} → {} ({})".format(*each) for each in beliefs), MOST_ITEMS)
    if "sparsity" in knowledge:
        texts["sparsity"] = _text(knowledge["sparsity"])
    return texts
