"""Declaring an option once. Functions, estimators, commands and campaigns all read it from there.

The command line imports this for its help, so it must stay quick to import.
"""

import inspect
from collections.abc import Callable, Collection, Mapping
from textwrap import TextWrapper
from typing import Any, NamedTuple, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from distbn.errors import InputError, unknown

Model = TypeVar("Model", bound=BaseModel)
Function = TypeVar("Function", bound=Callable[..., Any])

_WRAPPER = TextWrapper(96, " " * 4, " " * 8, break_on_hyphens=False)


class Option(NamedTuple):
    default: Any
    help: str
    metavar: str = ""
    shown: str = ""
    """The default in words, where its value does not say enough."""
    choices: Collection[str] = ()
    noun: str = ""
    """What a message calls one of the choices."""
    repeated: bool = False
    """Whether its flag may be given several times."""
    limits: Mapping[str, float] = {}
    """Pydantic's `ge`, `gt` and `le`."""

    def field(self) -> Any:
        keywords: dict[str, Any] = {"json_schema_extra": {"option": self}, **self.limits}
        return Field(self.default, **keywords)


def option(default: Any, help: str, metavar: str = "", **more: Any) -> Any:
    """A field of an `Options` class. `more` are further fields of `Option`, and limits."""
    limits: dict[str, float] = {name: more.pop(name) for name in ("ge", "gt", "le") if name in more}
    metavar = metavar or "|".join(more.get("choices", ()))
    return Option(default, help, metavar, limits=limits, **more).field()


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def check(cls, keywords: Mapping[str, Any]) -> Self:
        """From a user's keywords, in which None stands for the default."""
        declared = cls.declared()
        for name, value in keywords.items():
            if name not in declared:
                raise unknown("option", name, declared)
            if (choices := declared[name].choices) and value not in (None, *choices):
                raise unknown(declared[name].noun or f"{flag(name)} value", value, choices)
        return checked(cls, {name: value for name, value in keywords.items() if value is not None})

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """The class's own options first, then those of each base."""
        names = (name for base in cls.__mro__ for name in inspect.get_annotations(base))
        fields: Mapping[str, Any] = cls.model_fields
        extras = ((name, fields[name].json_schema_extra) for name in names if name in fields)
        return {name: extra["option"] for name, extra in extras if extra}

    @classmethod
    def like(cls, name: str, **changes: Any) -> Any:
        """One of these options as a field of another class, perhaps with another default."""
        return cls.declared()[name]._replace(**changes).field()

    @classmethod
    def parameters(cls) -> list[inspect.Parameter]:
        return [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=declared.default,
                annotation=cls.model_fields[name].annotation,
            )
            for name, declared in cls.declared().items()
        ]

    @classmethod
    def describe(cls, names: Collection[str]) -> str:
        """The section of a docstring that lists these options."""
        lines = ["Options:"]
        for name, declared in cls.declared().items():
            choices = (
                f" One of {', '.join(map(repr, declared.choices))}." if declared.choices else ""
            )
            default = f" Default: {declared.shown}." if declared.shown else ""
            if name in names:
                text = f"{name}: {declared.help}{choices}{default}"
                lines += _WRAPPER.wrap(text)
        return "\n".join(lines)


def takes(options: type[Options]) -> Callable[[Function], Function]:
    """Spell out a function's `**options` in its signature and its docstring."""

    def extend(function: Any) -> Any:
        signature = inspect.signature(function)
        *own, _ = signature.parameters.values()
        added = [each for each in options.parameters() if each.name not in signature.parameters]
        function.__signature__ = signature.replace(parameters=own + added)
        described = options.describe([each.name for each in added])
        function.__doc__ = f"{inspect.getdoc(function)}\n\n{described}"
        return function

    return extend


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def checked(model: type[Model], values: Mapping[str, Any], owner: str | None = None) -> Model:
    """Validate options, or the settings of the algorithm `owner`, and explain the first fault."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        if cause := fault.get("ctx", {}).get("error"):
            raise InputError(str(cause)) from None
        name = str(fault["loc"][0])
        subject = f"The setting {name} of {owner}" if owner else flag(name)
        demand = fault["msg"].removeprefix("Input ").split(", unable to")[0]
        raise InputError(f"{subject} {demand}, not {values.get(name, fault['input'])!r}.") from None
