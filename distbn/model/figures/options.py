"""The options of a figure, for `export` and `compare`."""

import re
from typing import TYPE_CHECKING, Any, Self

from pydantic import ValidationInfo, field_validator, model_validator

from distbn.declaration import Options, flag, option
from distbn.errors import InputError

STORED = "stored"
MOST_POINTS = 14_400
"""The longest side of a page in PDF."""

_LEAST_POINTS = 36
_POINTS_IN = {"mm": 72 / 25.4, "cm": 72 / 2.54, "in": 72.0, "pt": 1.0}
_LENGTH = re.compile(rf"\s*(\d+\.?\d*|\.\d+)\s*({'|'.join(_POINTS_IN)})\s*", re.IGNORECASE)


if TYPE_CHECKING:
    Points = float | None
else:
    Points = Any  # given as a text with its unit


class FigureOptions(Options):
    labels: Any = option(
        None,
        f"Texts in place of names: `{STORED}` for the network's own, a codebook, a CSV file, or "
        "NAME=TEXT.",
        "SOURCE",
        repeated=True,
    )
    groups: Any = option(
        None,
        f"Variables that share a colour and a shape: `{STORED}` for the tiers of the network's "
        "run, a knowledge file, a CSV file, or GROUP=A,B.",
        "SOURCE",
        repeated=True,
    )
    tiers: Any = option(
        None, "Variables that share a band, in order. Given as groups are.", "SOURCE", repeated=True
    )
    around: Any = option(
        None, "Draw only this variable and its Markov blanket.", "NAME", repeated=True
    )
    steps: int | None = option(
        None, "In place of the blanket, all variables within so many arcs of it.", "N", ge=1
    )
    width: Points = option(None, "Of the figure: 85mm, 8.5cm, 3.3in or 240pt.", "LENGTH")
    height: Points = option(None, "Likewise.", "LENGTH")
    direction: str | None = option(
        None, "In which arcs point.", choices=("down", "right"), shown="down, if that fits"
    )
    font: str | None = option(None, "A font's family.", "NAME", shown="Helvetica or Arial")
    font_size: float | None = option(
        None, "In points.", "PT", shown="11, or what fits", ge=2, le=72
    )
    dpi: int | None = option(
        None, "Of a PNG.", "N", shown="144; with a width or height, 300", ge=30, le=2400
    )
    no_legend: bool = option(False, "Leave out the legend.")

    @field_validator("width", "height", mode="before")
    @classmethod
    def _in_points(cls, length: object, info: ValidationInfo) -> float:
        name = flag(info.field_name or "")
        if not (found := _LENGTH.fullmatch(str(length))):
            raise InputError(
                f"{name} takes a length with its unit, such as 85mm, 8.5cm, 3.3in or 240pt, "
                f"not {length!r}."
            )
        points = float(found[1]) * _POINTS_IN[found[2].lower()]
        if not _LEAST_POINTS <= points <= MOST_POINTS:
            raise InputError(f"{name} must be from 0.5in to 200in, not {length}.")
        return points

    @field_validator("font")
    @classmethod
    def _plain_name(cls, font: str) -> str:
        """Graphviz copies it into an SVG as it is."""
        if not re.fullmatch(r"\w[\w ,.+-]*", font):
            raise InputError(
                f"--font takes the name of a family, such as 'Times New Roman', not {font!r}."
            )
        return font

    @model_validator(mode="after")
    def _steps_have_a_start(self) -> Self:
        if self.steps and self.around is None:
            raise InputError("--steps goes with --around NAME.")
        return self

    def given(self) -> list[str]:
        """The flags of the options that were set."""
        names = self.model_fields_set
        return [flag(name) for name, value in self if name in names and value is not False]


class ExportOptions(FigureOptions):
    numbers: str | None = option(
        None, "What stands on the arcs.", choices=("slopes", "strengths", "none"), shown="slopes"
    )
    plain_arcs: bool = option(False, "Draw all arcs alike: solid, and of one width.")
