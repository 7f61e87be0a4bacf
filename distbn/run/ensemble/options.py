"""The options of an ensemble, and the defaults that follow from its fusion and its algorithm."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any

from pydantic import PositiveInt, ValidationInfo, field_validator

from distbn.errors import InputError, unknown
from distbn.run.options import RunOptions
from distbn.search.registry import REFINE, Algorithm
from ensemble.fusion import METHODS, Threshold
from ensemble.weighting import WEIGHTINGS

MAX_MEMBERS = 100_000
"""Resamples times repeats."""

RESAMPLINGS = ("bootstrap", "corrected", "subsample")

# `paper` is Gao et al. (2023). The rest was measured: see docs/performance.md.
DEFAULTS: Mapping[str, Mapping[str, Any]] = {
    "presence": {"resamples": 100, "weights": "equal", "threshold": 0.5},
    "paper": {"resamples": 20, "weights": "score", "threshold": 0.35, "resampling": "bootstrap"},
}
RESAMPLING_FOR = {
    "aic": "corrected",
    "bdeu": "bootstrap",
    "bic": "bootstrap",
    "k2": "corrected",
    "qnml": "subsample",
}
SCORE_FOR = {"bootstrap": "bdeu", "corrected": "k2", "subsample": "qnml", "tables": "k2"}
# A resample moves the best network far more than a long search does, so members search briefly.
MEMBER_SETTINGS: Mapping[str, Mapping[str, int]] = {
    "order-ga": {"generations": 3},
    "esl-ga+refine": {"generations": 5, "population": 10, "kicks": 20},
}

_CHOICES: Mapping[str, Collection[str]] = {
    "fusion": METHODS,
    "weights": WEIGHTINGS,
    "resampling": RESAMPLINGS,
}


class EnsembleOptions(RunOptions):
    resamples: PositiveInt | None
    repeats: PositiveInt
    fusion: str
    threshold: Threshold | None
    weights: str | None
    resampling: str | None

    @field_validator(*_CHOICES)
    @classmethod
    def _known_choice(cls, name: str | None, field: ValidationInfo) -> str | None:
        option = str(field.field_name)
        if name is not None and name not in _CHOICES[option]:
            raise unknown(f"--{option} value", name, _CHOICES[option])
        return name

    @field_validator("threshold", mode="before")
    @classmethod
    def _share_or_auto(cls, value: Any) -> Any:
        if value is None or value == "auto":
            return value
        try:
            if 0 <= float(value) <= 1:
                return float(value)
        except (TypeError, ValueError):
            pass
        raise InputError(f"--threshold must be a number from 0 to 1, or auto, not {value!r}.")


@dataclass(frozen=True)
class Plan:
    """The options that shape an ensemble, with their defaults filled in."""

    score: str
    resamples: int
    repeats: int
    resampling: str
    fusion: str
    weights: str
    threshold: Threshold

    def __post_init__(self) -> None:
        if (members := self.resamples * self.repeats) > MAX_MEMBERS:
            raise InputError(
                f"--resamples times --repeats is {members:,}; the limit is {MAX_MEMBERS:,}."
            )
        if self.resampling == "corrected" and self.score == "qnml":
            raise InputError(
                "The corrected bootstrap is not available for qnml. Use --resampling subsample "
                "or bootstrap, or another --score."
            )


def make_plan(options: EnsembleOptions, algorithm: Algorithm) -> Plan:
    ours = algorithm.name == "order-ga" or algorithm.name.endswith(REFINE)
    suited = SCORE_FOR[options.resampling or "corrected"]
    score = options.score or (suited if ours and options.fusion == "presence" else algorithm.score)
    defaults = {"score": score, "resampling": RESAMPLING_FOR[score], **DEFAULTS[options.fusion]}
    given = options.model_dump(include={each.name for each in fields(Plan)}, exclude_none=True)
    return Plan(**defaults | given)


def member_settings(algorithm: Algorithm, overrides: Any, generations: int | None) -> Any:
    """The user's `overrides`, over a member's smaller budget."""
    if not isinstance(overrides, Mapping | None):
        return overrides  # to be refused where all settings are
    overrides = overrides or {}
    budget = dict(MEMBER_SETTINGS.get(algorithm.name, {}))
    if generations or any(str(name).endswith("patience") for name in overrides):
        budget.pop("generations", None)
    return budget | dict(overrides)
