"""The options of a run, checked once."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
)

from distbn.data.options import ReadOptions
from distbn.errors import InputError, unknown
from distbn.limits import MAX_ISLANDS, MAX_PARENTS
from islands.topology import TOPOLOGIES

SCORES = ("bic", "aic", "bdeu", "k2", "qnml")

Model = TypeVar("Model", bound=BaseModel)


class ScoreOptions(BaseModel):
    """In all of these, None stands for a default that depends on the algorithm or the table."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
    scores: ClassVar[tuple[str, ...]] = SCORES

    score: str | None
    ess: Annotated[float, Field(ge=1e-6, le=1e6)]

    @field_validator("score")
    @classmethod
    def _known_score(cls, name: str | None) -> str | None:
        if name is not None and name.lower() not in cls.scores:
            raise unknown("score", name, cls.scores)
        return name and name.lower()


class ScoringOptions(ScoreOptions):
    """A given graph can also be measured by MDL. `learn` maximises, and so does not take it."""

    scores = (*SCORES, "mdl")


class RunOptions(ScoreOptions):
    seed: NonNegativeInt
    max_parents: Annotated[int, Field(ge=0, le=MAX_PARENTS)] | None
    generations: PositiveInt | None
    workers: PositiveInt | None
    address: str | None


class LearnOptions(RunOptions):
    islands: Annotated[int, Field(ge=1, le=MAX_ISLANDS)] | None
    topology: str
    migrate_every: PositiveInt | None
    migrants: NonNegativeInt
    time_limit: PositiveFloat | None
    max_evaluations: PositiveInt | None = None

    @field_validator("topology")
    @classmethod
    def _known_topology(cls, name: str) -> str:
        if name not in TOPOLOGIES:
            raise unknown("topology", name, TOPOLOGIES)
        return name


def check_keywords(given: Mapping[str, Any]) -> None:
    """`given` are a function's arguments, whose `**reading` also catches any that is misspelt."""
    for name in given["reading"]:
        if name not in ReadOptions.__annotations__:
            own = [each for each in given if each not in ("data", "reading")]
            raise unknown("option", name, [*own, *ReadOptions.__annotations__])
    if given["progress"] and not callable(given["progress"]):
        raise InputError("`progress` must be a function, which is called as the search goes on.")


def checked(model: type[Model], values: Mapping[str, Any], owner: str | None = None) -> Model:
    """Validate options, or the settings of the algorithm `owner`, and word the first fault."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        if cause := fault.get("ctx", {}).get("error"):
            raise InputError(str(cause)) from None
        name = str(fault["loc"][0])
        option = f"The setting {name} of {owner}" if owner else f"--{name.replace('_', '-')}"
        demand = fault["msg"].removeprefix("Input ").split(", unable to")[0]
        raise InputError(f"{option} {demand}, not {values[name]!r}.") from None
