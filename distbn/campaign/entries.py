"""From an entry of `algorithms` to its learners: each list in it is an axis of a grid."""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from distbn.campaign.builtin import Classifier, Ensemble, Search
from distbn.campaign.commands import Command
from distbn.campaign.functions import Function, Peer
from distbn.campaign.learner import OFFERED, Learner
from distbn.campaign.peers import PEERS
from distbn.campaign.spec import EntrySpec, Spec
from distbn.errors import InputError
from distbn.registry import CLASSIFIERS, find_algorithms

MAX_VARIANTS = 10_000
_LEARNERS: dict[str, type[Learner]] = {
    "algorithm": Search,
    "ensemble": Ensemble,
    "classifier": Classifier,
    "function": Function,
    "command": Command,
}

Place = tuple[str, ...]
"""Where a value stands in an entry: ("islands",) or ("set", "population")."""


def expand_entry(entry: EntrySpec, spec: Spec, folder: Path) -> Iterator[tuple[str, Learner]]:
    """A name and a learner for each combination of the entry's lists."""
    values = _flat(entry.model_extra or {})
    axes = {
        place: value
        for place, value in values.items()
        if isinstance(value, list) and place != ("command",)
    }
    if not 1 <= (count := math.prod(map(len, axes.values()))) <= MAX_VARIANTS:
        raise InputError(f"Its lists make {count:,} variants, and not from 1 to {MAX_VARIANTS:,}.")
    for choice in product(*axes.values()):
        varied = dict(zip(axes, choice, strict=True))
        name = _name(entry, values | varied, varied)
        yield name, _learner(entry.kind, _nested(values | varied), spec, folder)


def _learner(kind: str, given: dict[str, Any], spec: Spec, folder: Path) -> Learner:
    method = given.pop(kind)
    learner = _learner_type(kind, method, folder)(method, folder)
    takes = learner.takes()
    for key in given:
        if key not in takes:
            raise learner.refusal(key, [*takes, *EntrySpec.model_fields])
    shared = spec.model_dump(include=set(OFFERED) & set(takes), exclude_none=True)
    learner.configure(shared | given)
    return learner


def _learner_type(kind: str, method: Any, folder: Path) -> type[Learner]:
    if kind == "algorithm" and isinstance(method, str):
        if (name := method.strip().lower()) in PEERS:
            return Peer
        try:
            find_algorithms(method, folder, others=PEERS)
        except InputError:
            if advice := _spelling_of(name):
                raise InputError(f"Give {method!r} as {advice}.") from None
            raise
    return _LEARNERS[kind]


def _spelling_of(name: str) -> str:
    """Of a method that a campaign has, but not as an `algorithm` of that name."""
    if name in CLASSIFIERS:
        return f'{{ classifier = "{name}" }}'
    if name in ("ensemble", "en-esl-ga"):
        return '{ ensemble = "esl-ga" }, with `fusion = "paper"` for the published EN-ESL-GA'
    peers = [each for each in PEERS if each.endswith(f"-{name}") or each.startswith(f"{name}-")]
    return " or ".join(f'"{each}"' for each in peers)


def _name(entry: EntrySpec, values: Mapping[Place, Any], varied: Mapping[Place, Any]) -> str:
    """The entry's name and what varies, or without a name, its method and all that it sets."""
    kind = (entry.kind,)
    method = values[kind]
    if entry.name:
        words = [entry.name, *([str(method)] if kind in varied else [])]
    elif entry.kind == "command":
        arguments = map(str, method[:2] if isinstance(method, list) else [])
        words = [Path(each).name for each in arguments if "{" not in each]
    else:
        words = [str(method), *(kind if entry.kind in ("ensemble", "classifier") else ())]
    shown = varied if entry.name else values
    settings = [f"{place[-1]}={_text(value)}" for place, value in shown.items() if place != kind]
    return " ".join(words + settings)


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _flat(given: Mapping[str, Any]) -> dict[Place, Any]:
    settings = given.get("set", {})
    if not isinstance(settings, Mapping):
        raise InputError("`set` must be a table, such as { population = [20, 50] }.")
    flat: dict[Place, Any] = {(key,): value for key, value in given.items() if key != "set"}
    return flat | {("set", key): value for key, value in settings.items()}


def _nested(values: Mapping[Place, Any]) -> dict[str, Any]:
    given = {place[0]: value for place, value in values.items() if len(place) == 1}
    settings = {place[1]: value for place, value in values.items() if len(place) == 2}
    return given | ({"set": settings} if settings else {})
