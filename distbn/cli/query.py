"""`distbn query`."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import distbn
from distbn.cli.options import JsonFlag, NetworkArgument
from distbn.cli.output import print_fields, print_json
from distbn.data.summary import printable
from distbn.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

commands = Typer()


@commands.command()
def query(
    network: NetworkArgument,
    variables: Annotated[list[str], Argument(metavar="VARIABLE...", help="What to ask about.")],
    given: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="An observed label or number. Repeat it for more."),
    ] = None,
    joint: Annotated[
        bool, Option("--joint", help="One distribution over all the variables, not one each.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """Show the exact probabilities of variables, given what is observed."""
    loaded = distbn.load(network)
    answer = loaded.query(variables, _evidence(given or [], loaded.variables), joint=joint)
    if json:
        print_json(_nested(answer))
    elif joint:
        _print_distribution(answer, list(answer.index.names))
    else:
        for place, name in enumerate(answer.index.unique(0)):
            print(end="\n" if place else "")
            _print_distribution(answer.loc[name], [name])


def _evidence(assignments: list[str], variables: Collection[str]) -> dict[str, str]:
    evidence: dict[str, str] = {}
    for assignment in assignments:
        name, value = _split(assignment, variables)
        if evidence.setdefault(name, value) != value:
            raise InputError(f"{name!r} is given as both {evidence[name]!r} and {value!r}.")
    return evidence


def _split(assignment: str, variables: Collection[str]) -> tuple[str, str]:
    """Names and labels may hold `=` themselves, so the longest name that fits is taken."""
    splits = [
        (assignment[:place].strip(), assignment[place + 1 :].strip())
        for place, character in enumerate(assignment)
        if character == "="
    ]
    if not splits:
        raise InputError(f"--given takes NAME=VALUE, not {assignment!r}.")
    return next((split for split in reversed(splits) if split[0] in variables), splits[0])


def _nested(answer: "pd.Series") -> dict[str, object]:
    """A level of objects for each level of the index."""
    if answer.index.nlevels == 1:
        return answer.to_dict()
    parts = answer.groupby(level=0, sort=False)
    return {key: _nested(part.droplevel(0)) for key, part in parts}


def _print_distribution(distribution: "pd.Series", names: list[str]) -> None:
    print(printable(", ".join(names)))
    labels = [each if isinstance(each, str) else ", ".join(each) for each in distribution.index]
    shares = zip(labels, distribution, strict=True)
    print_fields({f"  {printable(label)}": _shown(share) for label, share in shares})


def _shown(probability: float) -> str:
    """What is merely unlikely never shows as 0."""
    return f"{probability:.2e}" if 0 < probability < 0.001 else f"{probability:.4f}"
