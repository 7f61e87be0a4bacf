"""What the commands that search have in common: options in, a folder and a summary out."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from distbn.cli.output import print_fields, print_json
from distbn.errors import InputError

if TYPE_CHECKING:
    from distbn.run.result import Result

OutOption = Annotated[str, Option(metavar="DIR", help="The run's folder: a path or a URI.")]
SetOption = Annotated[
    list[str] | None,
    Option("--set", metavar="[ALGORITHM.]NAME=VALUE", help="Change an algorithm's setting."),
]
QuietFlag = Annotated[bool, Option("--quiet", help="Show no progress, and only warnings.")]
EssOption = Annotated[float, Option(metavar="SIZE", help="BDeu's equivalent sample size.")]


class ScoreOptions:
    score: Annotated[
        str | None,
        Option(metavar="bic|aic|bdeu|k2|qnml", help="[default: bic, or a published method's own]"),
    ] = None
    ess: EssOption = 1.0


class RunOptions:
    knowledge: Annotated[
        Path | None,
        Option(metavar="FILE.toml", help="Required arcs, forbidden arcs and tiers."),
    ] = None
    max_parents: Annotated[
        int | None, Option(metavar="K", help="The most parents of one variable.  [default: 15]")
    ] = None
    generations: Annotated[
        int | None, Option(metavar="G", help="Run exactly G, instead of the algorithm's own rule.")
    ] = None
    seed: Annotated[int, Option(metavar="S", help="The same seed gives the same network.")] = 0
    workers: Annotated[
        int | None,
        Option(metavar="N", help="1 is this process; more use Ray.  [default: by the job's size]"),
    ] = None
    address: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Attach to a running Ray cluster.")
    ] = None
    resume: Annotated[
        bool,
        Option("--resume", help="Continue the run in --out from its checkpoint, if it has one."),
    ] = False


def parse_settings(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or []:
        name, sign, value = assignment.partition("=")
        if not sign:
            raise InputError(f"--set takes NAME=VALUE, such as population=8, not {assignment!r}.")
        settings[name.strip()] = value.strip()
    return settings


def summarise(
    result: "Result", out: str, json: bool, extra: Mapping[str, object] | None = None
) -> None:
    """Print a result that is saved in `out`. `extra` are a kind of run's own lines."""
    from cluster.folder import title_of
    from distbn.run.result import record_of

    network, folder = result.network, title_of(out)
    if json:
        print_json(record_of(result) | {"arcs": network.arcs, "out": folder})
        return
    print_fields(
        {
            "Network": f"{len(network.variables):,} variables, {len(network.arcs):,} arcs",
            "Score": f"{result.score:,.1f} ({result.settings['score']})",
            **(extra or {}),
            "Search": f"{result.seconds:.2f} s, {result.evaluations:,} evaluations",
            "Stopped": result.stopped_because,
            "Saved in": folder,
            "Report": f"{folder.rstrip('/')}/report.html",
        }
    )
