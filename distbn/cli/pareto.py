"""`distbn pareto`."""

import textwrap
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import distbn
from distbn.classify.registry import BASELINES, CLASSIFIERS, DEFAULT
from distbn.cli.learn import IslandOptions
from distbn.cli.options import DataArgument, JsonFlag, with_options
from distbn.cli.output import keep_only_warnings
from distbn.cli.reading import ColumnOptions, FileOptions
from distbn.cli.running import (
    OutOption,
    QuietFlag,
    RunOptions,
    SetOption,
    parse_settings,
    summarise,
)

if TYPE_CHECKING:
    from distbn.run.pareto.result import ParetoResult

MOST_MEMBERS_SHOWN = 12


class FrontOptions:
    algorithm: Annotated[str, Option(metavar="A", help=f"One of {', '.join(CLASSIFIERS)}.")] = (
        DEFAULT
    )
    pick: Annotated[
        str,
        Option(metavar="knee|error|mdl|INDEX", help="The member of the front for network.json."),
    ] = "knee"
    exhaustive: Annotated[
        bool, Option("--exhaustive", help="Evaluate every DAG, on up to five variables.")
    ] = False
    folds: Annotated[int, Option(metavar="K", help="Folds of the cross-validation.")] = 10


class SwarmOptions(IslandOptions):
    """Those of `learn`, with other defaults."""

    __annotations__ = IslandOptions.__annotations__ | {
        "max_evaluations": Annotated[
            int | None, Option(metavar="N", help="Stop after about N networks were evaluated.")
        ],
        "islands": Annotated[int | None, Option(metavar="N", help="[default: 4; mopso-bn: 10]")],
        "topology": Annotated[
            str | None,
            Option(
                metavar="ring|complete|random|none",
                help="Who gets whose migrants.  [default: ring; mopso-bn: none]",
            ),
        ],
    }
    topology = None  # type: ignore[assignment]
    migrants = 3


@with_options(FrontOptions, RunOptions, SwarmOptions, FileOptions, ColumnOptions)
def pareto(
    data: DataArgument,
    target: Annotated[str, Option(metavar="COLUMN", help="The class to predict.")],
    out: OutOption,
    settings: SetOption = None,
    quiet: QuietFlag = False,
    json: JsonFlag = False,
    **options: Any,
) -> None:
    """Learn classifiers: the front of MDL against cross-validated error."""
    from distbn.cli.progress import island_progress

    if quiet:
        keep_only_warnings()
    with island_progress(quiet, best=min) as show:
        result = distbn.learn_pareto(
            data, target, set=parse_settings(settings), out=out, progress=show, **options
        )
    if not json:
        _print_front(result)
    error = f"{result.error:.2%} (cross-validated, and optimistic)"
    summarise(result, out, json, {"Error": error})


def _print_front(result: "ParetoResult") -> None:
    """A long front is thinned, but shows its ends and the picked member."""
    from distbn.run.result import record_of

    record = record_of(result)
    front = record["front"]
    shown = {*range(0, len(front), -(-len(front) // MOST_MEMBERS_SHOWN)), len(front) - 1}
    rows = {str(index): front[index] for index in sorted(shown | {result.picked})}
    thinned = f"{len(rows)} of {len(front)} members are shown. " if len(rows) < len(front) else ""
    rows |= {BASELINES[name]: row for name, row in record["baselines"].items()}
    print(f"{'member':<13}  {'MDL':>14}  {'error':>7}  {'arcs':>5}")
    for name, row in rows.items():
        mark = "  picked" if name == str(result.picked) else ""
        print(f"{name:<13}  {row['mdl']:>14,.1f}  {row['error']:>7.2%}  {row['arcs']:>5,}{mark}")
    print(f"\n{textwrap.fill(thinned + record['caveat'], 90)}\n")
