"""The section on a run's options, knowledge and versions."""

import json
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from distbn.report.names import joined, named, named_arc
from distbn.report.page import Section, fields, folded, shown, subheading
from distbn.report.privacy import anonymous

MOST_ITEMS = 100
"""Of one list."""

_SETTINGS = "The command's options, for repeating the run. A dash marks one that was not set."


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
