"""`distbn learn`, `ensemble` and `pareto`: options in, a folder and a summary out."""

import textwrap
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import distbn
from cluster.folder import title_of
from distbn.cli.options import DataArgument, JsonFlag, QuietFlag, with_options
from distbn.cli.output import keep_only_warnings, print_fields, print_json
from distbn.cli.progress import island_progress, member_progress
from distbn.errors import InputError
from distbn.registry import BASELINES
from distbn.run.options import EnsembleOptions, LearnOptions, ParetoOptions, RunOptions

if TYPE_CHECKING:
    from distbn.run.pareto import ParetoResult
    from distbn.run.result import Result

MOST_MEMBERS_SHOWN = 12

OutOption = Annotated[str, Option(metavar="DIR", help=RunOptions.declared()["out"].help)]


@with_options(LearnOptions)
def learn(
    data: DataArgument,
    out: OutOption,
    quiet: QuietFlag = False,
    json: JsonFlag = False,
    **options: Any,
) -> None:
    """Learn a network from a table."""
    result = _run(distbn.learn, island_progress(max), quiet, data=data, out=out, **options)
    _summarise(result, out, json)


@with_options(EnsembleOptions)
def ensemble(
    data: DataArgument,
    out: OutOption,
    quiet: QuietFlag = False,
    json: JsonFlag = False,
    **options: Any,
) -> None:
    """Fuse networks from resamples, and say how far to trust each arc."""
    result = _run(distbn.learn_ensemble, member_progress(), quiet, data=data, out=out, **options)
    failed = f", {len(result.failures):,} failed" if result.failures else ""
    lines = {"Members": f"{result.members:,}{failed}", "Threshold": f"{result.threshold:g}"}
    _summarise(result, out, json, lines)


@with_options(ParetoOptions)
def pareto(
    data: DataArgument,
    target: Annotated[str, Option(metavar="COLUMN", help="The class to predict.")],
    out: OutOption,
    quiet: QuietFlag = False,
    json: JsonFlag = False,
    **options: Any,
) -> None:
    """Learn classifiers: the front of MDL against cross-validated error."""
    options |= {"data": data, "target": target, "out": out}
    result = _run(distbn.learn_pareto, island_progress(min), quiet, **options)
    if not json:
        _print_front(result)
    error = f"{result.error:.2%} (cross-validated, and optimistic)"
    _summarise(result, out, json, {"Error": error})


def _run(
    function: Callable[..., Any], display: AbstractContextManager[Any], quiet: bool, **options: Any
) -> Any:
    if quiet:
        keep_only_warnings()
    with nullcontext() if quiet else display as show:
        return function(**options | {"set": _parse_settings(options["set"]), "progress": show})


def _parse_settings(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or []:
        name, sign, value = assignment.partition("=")
        if not sign:
            raise InputError(f"--set takes NAME=VALUE, such as population=8, not {assignment!r}.")
        settings[name.strip()] = value.strip()
    return settings


def _summarise(
    result: "Result", out: str, json: bool, extra: Mapping[str, object] | None = None
) -> None:
    """Print a result that is saved in `out`. `extra` are a command's own lines."""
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
