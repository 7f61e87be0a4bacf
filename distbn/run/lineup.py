"""From `--algorithm` and `--set` to algorithms with checked settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from distbn.errors import InputError, unknown
from distbn.run.options import checked
from distbn.search.base import Search, Settings
from distbn.search.chance import Rng
from distbn.search.problem import Problem
from distbn.search.registry import REFINE, Algorithm


@dataclass(frozen=True)
class Entrant:
    algorithm: Algorithm
    settings: Settings

    @property
    def name(self) -> str:
        return self.algorithm.name

    def start(self, problem: Problem, rng: Rng) -> Search[Any]:
        return self.algorithm.load()(problem, self.settings, rng)

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel as plain values: the settings of `+refine` have a class made on the spot."""
        return _entrant, (self.algorithm, self.settings.model_dump())


def _entrant(algorithm: Algorithm, values: Mapping[str, Any]) -> Entrant:
    return Entrant(algorithm, algorithm.load().settings_type.model_validate(values))


def line_up(
    algorithms: Sequence[Algorithm], overrides: Mapping[str, Any] | None, generations: int | None
) -> list[Entrant]:
    """An override `NAME` goes to every algorithm that has it, and `ALGORITHM.NAME` to one."""
    if not isinstance(overrides, Mapping | None):
        raise InputError("`set` must be a dict of settings, such as {'population': 8}.")
    models = {each.name: each.load().settings_type for each in algorithms}
    values = {each.name: dict(each.preset) for each in algorithms}
    wishes = {"generations": generations} if generations else {}
    wishes |= {str(key): value for key, value in (overrides or {}).items()}
    if generations and str(wishes["generations"]) != str(generations):
        raise InputError("--generations and --set generations differ. Give only one of them.")
    for key in sorted(wishes, key=lambda key: "." in key):  # the more particular has the last word
        owner, _, setting = key.rpartition(".")
        for name in _owners(owner, setting, models):
            values[name][setting] = wishes[key]
    settings = {name: checked(model, values[name], owner=name) for name, model in models.items()}
    return [Entrant(each, settings[each.name]) for each in algorithms]


def default_score(entrants: Sequence[Entrant]) -> str:
    """A published method alone uses its paper's score."""
    alone = len({entrant.name.removesuffix(REFINE) for entrant in entrants}) == 1
    return entrants[0].algorithm.score if alone else "bic"


def _owners(owner: str, setting: str, models: Mapping[str, type[Settings]]) -> list[str]:
    meant = [name for name in models if owner in ("", name, name.removesuffix(REFINE))]
    if not meant:
        raise unknown("algorithm in --set:", owner, models)
    owners = [name for name in meant if setting in models[name].model_fields]
    if not owners:
        known = {field for name in meant for field in models[name].model_fields}
        raise unknown(f"setting of {', '.join(meant)}:", setting, sorted(known))
    return owners
