"""A campaign's TOML file: its schema, and the messages for a file that breaks it."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from distbn.data.options import ReadOptions
from distbn.errors import TOO_DEEP, InputError, unknown
from distbn.run.options import LearnOptions
from distbn.toml_text import parse_toml

MAX_CELLS = 1_000_000
MOST_FAULTS = 10
KINDS = ("algorithm", "ensemble", "classifier", "function", "command")


def _distinct(values: list[int]) -> list[int]:
    if len(set(values)) < len(values):
        raise InputError("A number is there twice. Give each once.")
    return values


def _as_seed_list(seeds: Any) -> Any:
    if isinstance(seeds, list):
        return seeds
    if type(seeds) is not int or not 1 <= seeds <= MAX_CELLS:
        raise InputError(
            f"Give a count from 1 to {MAX_CELLS:,}, or a list of seeds, not {seeds!r}."
        )
    return list(range(seeds))


_LISTED = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
_DISTINCT = AfterValidator(_distinct)
Name = Annotated[str, Field(min_length=1)]
ScoreName = Annotated[str, AfterValidator(lambda name: name if ":" in name else name.lower())]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Seeds = Annotated[list[Seed], Field(min_length=1), BeforeValidator(_as_seed_list), _DISTINCT]
Rows = Annotated[list[PositiveInt], Field(min_length=1), _LISTED, _DISTINCT]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="allow", allow_inf_nan=False)

    def _refuse_keys_beyond(self, *further: str) -> Self:
        known = [*type(self).model_fields, *further]
        for key in self.model_extra or {}:
            if key not in known:
                raise unknown("key", key, known)
        return self


class NetworkSpec(_Part):
    network: Name
    name: Name | None = None
    rows: Rows | None = None

    @model_validator(mode="after")
    def _known_keys(self) -> Self:
        return self._refuse_keys_beyond()


class DataSpec(_Part):
    """Its further keys are the options of reading."""

    file: Name
    name: Name | None = None
    truth: Name | None = None
    test: Name | None = None
    folds: Annotated[int, Field(ge=1, le=1000)] | None = None

    @model_validator(mode="after")
    def _known_keys(self) -> Self:
        if self.test and self.folds:
            raise InputError("Give `test` or `folds`, not both.")
        return self._refuse_keys_beyond(*ReadOptions.declared())


class EntrySpec(_Part):
    """Its further keys are one of KINDS and that kind's options, which `entries.py` checks."""

    name: Name | None = None
    on: Annotated[list[Name], Field(min_length=1), _LISTED] | None = None
    seeds: Seeds | None = None
    timeout: PositiveFloat | None = None

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if kind in (self.model_extra or {}))

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(kind in (self.model_extra or {}) for kind in KINDS) != 1:
            given = ", ".join(sorted(self.model_fields_set)) or "none"
            raise InputError(f"Give just one of the keys {', '.join(KINDS)}. It has: {given}.")
        return self


class MetricSpec(_Part):
    function: Name
    name: Name | None = None
    better: Literal["higher", "lower"] | None = None

    @model_validator(mode="after")
    def _known_keys(self) -> Self:
        return self._refuse_keys_beyond()


def _short_for(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str) else value)


class Spec(_Part):
    title: Name | None = None
    networks: Annotated[list[Annotated[NetworkSpec, _short_for("network")]], _LISTED] = []
    rows: Rows | None = None
    sample_seed: Seed | None = None
    test_rows: PositiveInt = 5000
    data: Annotated[list[Annotated[DataSpec, _short_for("file")]], _LISTED] = []
    numeric: Literal["bin", "gaussian"] | None = None
    seeds: Seeds = [0]
    algorithms: Annotated[
        list[Annotated[EntrySpec, _short_for("algorithm")]], Field(min_length=1), _LISTED
    ]
    metrics: Annotated[list[Annotated[MetricSpec, _short_for("function")]], _LISTED] = []
    score: ScoreName = "bic"
    ess: float = LearnOptions.like("ess")
    penalty: float | None = LearnOptions.like("penalty")
    max_parents: int | None = LearnOptions.like("max_parents")
    generations: int | None = LearnOptions.like("generations")
    time_limit: float | None = LearnOptions.like("time_limit")
    max_evaluations: int | None = LearnOptions.like("max_evaluations")
    timeout: PositiveFloat | None = None

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        """First, so that a misspelt `algorithms` is reported as misspelt and not as missing."""
        for key in given:
            if key not in cls.model_fields:
                raise unknown("key", key, cls.model_fields)
        return given

    @field_validator("generations", "time_limit", "max_evaluations", mode="before")
    @classmethod
    def _one_budget(cls, budget: Any) -> Any:
        if isinstance(budget, list):
            raise InputError("A spec has one. Write a spec for each, or give the list in an entry.")
        return int(budget) if isinstance(budget, float) and budget.is_integer() else budget  # 1e6

    @model_validator(mode="after")
    def _has_tables(self) -> Self:
        if not self.networks and not self.data:
            raise InputError("Name some `networks` to sample, or some `data` files.")
        for each in self.networks:
            if not (each.rows or self.rows):
                raise InputError(f"Say how many `rows` to sample from {each.network}.")
        if self.rows and not self.networks:
            raise InputError("`rows` is for `networks`; a data file is used whole. Leave it out.")
        return self


def read_spec(path: Path) -> tuple[Spec, str]:
    """The spec, and its text."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        return Spec.model_validate(parse_toml(text)), text
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as that.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    except RecursionError:
        raise InputError(f"Cannot read {path}. {TOO_DEEP}") from None
    except ValidationError as error:
        raise spec_error(path, list(map(_message, error.errors()))) from None


def spec_error(path: Path, faults: Sequence[str]) -> InputError:
    """One error for all that is wrong with a spec, so that all can be fixed at once."""
    lines = list(dict.fromkeys(faults))
    if len(lines) == 1:
        return InputError(f"{path}: {lines[0]}")
    rest = [f"and {len(lines) - MOST_FAULTS:,} more"] if len(lines) > MOST_FAULTS else []
    heading = f"{path} has {len(lines):,} faults:"
    return InputError("\n  ".join([heading, *lines[:MOST_FAULTS], *rest]))


def _message(fault: Mapping[str, Any]) -> str:
    place = ", ".join(f"entry {at + 1}" if isinstance(at, int) else at for at in fault["loc"])
    if cause := fault.get("ctx", {}).get("error"):
        return f"{place}: {cause}" if place else str(cause)
    if fault["type"] == "missing":
        return f"{place} is missing."
    if fault["type"] == "too_short":
        return f"{place} is empty."
    if fault["type"] == "model_type":
        return f"{place} should be a name or a table, not {fault['input']!r}."
    return f"{place} {fault['msg'].partition(' ')[2]}, not {fault['input']!r}."
