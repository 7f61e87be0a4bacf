"""The options of `pareto`."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import SkipValidation, field_validator

from distbn.declaration import option
from distbn.errors import InputError
from distbn.limits import MAX_FOLDS
from distbn.registry import (
    CLASSIFIERS,
    DEFAULT_CLASSIFIER,
)
from distbn.run.options import IslandOptions, Truth

LOG_LOSS = "log-loss"
PICKS = ("knee", "error", LOG_LOSS, "mdl")


class ParetoOptions(IslandOptions):
    """Learn classifiers: the front of MDL against cross-validated error or log-loss."""

    target: str | None = IslandOptions.like("target", help="The class to predict.")
    algorithm: SkipValidation[str] = option(
        DEFAULT_CLASSIFIER, f"One of {', '.join(CLASSIFIERS)}.", "A"
    )
    loss: str = option(
        "error",
        "The second objective: wrong classes, or poor probabilities.",
        choices=("error", LOG_LOSS),
    )
    pick: str | int = option(
        "knee", "The member of the front that is the result.", f"{'|'.join(PICKS)}|INDEX"
    )
    binning: str | None = IslandOptions.like("binning", shown="caim; log-loss: quantile")
    exhaustive: Truth = option(False, "Evaluate every DAG, on up to five variables.")
    folds: int = option(10, "Folds of the cross-validation.", "K", ge=2, le=MAX_FOLDS)
    islands: int | None = IslandOptions.like("islands", shown="4; mopso-bn: 10")
    topology: str | None = IslandOptions.like(
        "topology", default=None, shown="ring; mopso-bn: none"
    )
    migrants: int = IslandOptions.like("migrants", default=3)
    max_evaluations: int | None = IslandOptions.like(
        "max_evaluations", help="Evaluate at most so many networks."
    )

    @classmethod
    def check(cls, keywords: Mapping[str, Any]) -> Self:
        given = {**keywords, "topology": keywords.get("topology") or None}
        if given.get("loss") == LOG_LOSS and given.get("binning") is None:
            given["binning"] = "quantile"  # CAIM's few bins tell classes apart, but not risks
        return super().check(given)

    @field_validator("pick", mode="before")
    @classmethod
    def _known_pick(cls, pick: Any) -> str | int:
        return checked_pick(pick)


def checked_pick(pick: object) -> str | int:
    """One of PICKS, or a member's index."""
    text = str(pick).strip().lower()
    if text in PICKS:
        return text
    if text.isascii() and text.isdecimal() and len(text) < 10:
        return int(text)
    raise InputError(
        f"--pick takes {', '.join(PICKS)} or a row of the front, counted from 0, not {pick!r}."
    )
