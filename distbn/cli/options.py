"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any, TypeVar

from typer import Argument, Option

from distbn.data.options import Names
from distbn.declaration import Option as Declared
from distbn.declaration import Options, flag

Command = TypeVar("Command", bound=Callable[..., None])

DataArgument = Annotated[
    str, Argument(metavar="DATA", help="A table file or its URI, one column a variable.")
]
NetworkArgument = Annotated[
    str,
    Argument(metavar="NETWORK", help="A network file, a run's folder, or a name such as alarm."),
]
JsonFlag = Annotated[bool, Option("--json", help="Print the result as JSON.")]
OverwriteFlag = Annotated[bool, Option("--overwrite", help="Replace the output file if it exists.")]
QuietFlag = Annotated[bool, Option("--quiet", help="Show no progress, and only warnings.")]


def with_options(
    options: type[Options], without: Collection[str] = (), required: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command a flag for each option. In its `**options`, one that is not given is None."""

    def extend(command: Command) -> Command:
        own, declared = inspect.signature(command).parameters, options.declared()
        parameters = list(own.values())[:-1] + [
            _as_flag(each, declared[each.name], each.name in required)
            for each in options.parameters()
            if each.name not in (*own, *without, "progress")
        ]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return extend


def _as_flag(parameter: inspect.Parameter, declared: Declared, required: bool) -> inspect.Parameter:
    name = parameter.name
    simple = [kind for kind in (bool, int, float) if parameter.annotation in (kind, kind | None)]
    repeated = declared.repeated or parameter.annotation == Names or name == "set"
    kind: Any = simple[0] if simple else list[str] if repeated else str
    default = declared.default
    if isinstance(default, tuple):
        default = ",".join(default)
    shown = declared.shown or ("" if default is None or kind is bool else str(default))
    described = declared.help + (f"  [default: {shown}]" if shown else "")
    details = Option(flag(name), metavar=declared.metavar or None, help=described)
    absent = parameter.empty if required else None
    return parameter.replace(default=absent, annotation=Annotated[kind | None, details])
