"""What went into a run: its table and its settings."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from distbn.data.summary import Summary, describe, printable
from distbn.errors import listing
from distbn.model.model import Model
from distbn.record import RunRecord
from distbn.report.page import Section, bullets, fields, folded, shown, subheading, table

MOST_STATES = 8
MOST_ITEMS = 100
"""Of one list among the settings."""


def data_section(summary: Summary, model: Model) -> Section:
    rows = []
    for column in summary["columns"]:
        variable = model.variables.get(column["name"])
        labels = listing(map(printable, variable.states), MOST_STATES) if variable else ""
        treatment = column["treatment"] + (f" ({column['detail']})" if column["detail"] else "")
        name = printable(column["name"])
        rows.append([name, treatment, column["missing"], column["states"] or None, labels])
    lines = bullets([*describe(summary), *summary["notices"]])
    header = ["Column", "Read as", "Missing", "States", "Labels"]
    return Section("Data", [lines, table(header, rows)])


def settings_section(record: RunRecord) -> Section:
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
    if beliefs := knowledge.get("beliefs"):
        texts["beliefs"] = listing(("{} → {} ({})".format(*each) for each in beliefs), MOST_ITEMS)
    if "sparsity" in knowledge:
        texts["sparsity"] = _text(knowledge["sparsity"])
    return texts
