"""`distbn learn`."""

from typing import Annotated, Any

from typer import Option

import distbn
from distbn.cli.options import DataArgument, JsonFlag, with_options
from distbn.cli.output import keep_only_warnings
from distbn.cli.reading import ReadingOptions
from distbn.cli.running import (
    OutOption,
    QuietFlag,
    RunOptions,
    ScoreOptions,
    SetOption,
    parse_settings,
    summarise,
)
from distbn.search.registry import ALGORITHMS

ALGORITHM_HELP = f"One or more of {', '.join(ALGORITHMS)}. Add +refine for local search."


class IslandOptions:
    time_limit: Annotated[
        float | None, Option(metavar="SECONDS", help="Stop then, with the best network so far.")
    ] = None
    max_evaluations: Annotated[
        int | None, Option(metavar="N", help="Stop after about N local scores were asked for.")
    ] = None
    islands: Annotated[
        int | None, Option(metavar="N", help="[default: 4 for order-ga, else one an algorithm]")
    ] = None
    topology: Annotated[
        str, Option(metavar="ring|complete|random|none", help="Who gets whose migrants.")
    ] = "ring"
    migrate_every: Annotated[
        int | None, Option(metavar="G", help="Generations in an epoch.  [default: by algorithm]")
    ] = None
    migrants: Annotated[int, Option(metavar="K", help="Networks that an island sends.")] = 1


@with_options(ScoreOptions, RunOptions, IslandOptions, ReadingOptions)
def learn(
    data: DataArgument,
    out: OutOption,
    algorithm: Annotated[str, Option(metavar="A[,B...]", help=ALGORITHM_HELP)] = "order-ga",
    settings: SetOption = None,
    quiet: QuietFlag = False,
    json: JsonFlag = False,
    **options: Any,
) -> None:
    """Learn a network from a table."""
    from distbn.cli.progress import island_progress

    if quiet:
        keep_only_warnings()
    with island_progress(quiet) as show:
        result = distbn.learn(
            data,
            algorithm=algorithm,
            set=parse_settings(settings),
            out=out,
            progress=show,
            **options,
        )
    summarise(result, out, json)
