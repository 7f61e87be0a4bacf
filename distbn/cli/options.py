"""Arguments and options that several commands share."""

import inspect
from collections.abc import Callable
from typing import Annotated, TypeVar

from typer import Argument, Option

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


def with_options(*groups: type) -> Callable[[Command], Command]:
    """Give a command the options that `groups` declare as attributes, in its `**options`."""

    def extend(command: Command) -> Command:
        own = inspect.signature(command).parameters.values()
        shared = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=getattr(group, name), annotation=hint
            )
            for group in groups
            for name, hint in inspect.get_annotations(group).items()
        ]
        parameters = [each for each in own if each.kind is not each.VAR_KEYWORD] + shared
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return extend
