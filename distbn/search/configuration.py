"""From `--set` and `--generations` to each algorithm's checked settings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from distbn.declaration import checked
from distbn.errors import InputError, unknown
from distbn.registry import REFINE, AlgorithmSpec
from distbn.search.base import Settings


def configure(
    algorithms: Sequence[AlgorithmSpec], overrides: Mapping[str, Any], generations: int | None
) -> list[AlgorithmSpec]:
    """An override `NAME` goes to every algorithm that has it, and `ALGORITHM.NAME` to one."""
    models = {each.name: each.load().settings_type for each in algorithms}
    values = {each.name: dict(each.values) for each in algorithms}
    requested = ({"generations": generations} if generations else {}) | dict(overrides)
    if generations and str(requested["generations"]) != str(generations):
        raise InputError("--generations and --set generations differ. Give only one of them.")
    for key in sorted(requested, key=lambda key: "." in key):  # so that the more specific wins
        owner, _, setting = key.rpartition(".")
        for name in _owners(owner, setting, models):
            values[name][setting] = requested[key]
    for name, model in models.items():
        checked(model, values[name], owner=name)
    return [replace(each, values=values[each.name]) for each in algorithms]


def _owners(owner: str, setting: str, models: Mapping[str, type[Settings]]) -> list[str]:
    meant = [name for name in models if owner in ("", name, name.removesuffix(REFINE))]
    if not meant:
        raise unknown("algorithm in --set:", owner, models)
    owners = [name for name in meant if setting in models[name].model_fields]
    if not owners:
        known = {field for name in meant for field in models[name].model_fields}
        raise unknown(f"setting of {', '.join(meant)}:", setting, sorted(known))
    return owners
