"""`distbn learn`, `ensemble`, `posterior`, `pareto` and `fit`: options in, a folder out."""

import textwrap
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

import distbn
from cluster.folder import title_of
from distbn.cli.options import DataArgument, JsonFlag, QuietFlag, with_options
from distbn.cli.output import keep_only_warnings, print_fields, print_json
from distbn.cli.progress import island_progress, member_progress, sampling_progress
from distbn.data.summary import plural
from distbn.errors import InputError
from distbn.registry import BASELINES
from distbn.run.options import EnsembleOptions, FitOptions, LearnOptions, RunOptions
from distbn.run.pareto_options import ParetoOptions
from distbn.run.posterior_options import PosteriorOptions

if TYPE_CHECKING:
    from distbn.run.result import Result

MOST_MEMBERS_SHOWN = 12

Details = Callable[[Any], Mapping[str, str]]

GRAPH_HELP = (
    "A network file, a run's folder, or a name such as alarm; or an arc list, a model string, "
    "DOT, dagitty or GraphML, as a file or as text."
)
GraphArgument = Annotated[str, Argument(metavar="GRAPH", help=GRAPH_HELP)]

commands = Typer()


def learning_command(
    function: str,
    options: type[RunOptions],
    display: Callable[[], AbstractContextManager[Any]],
    details: Details = lambda result: {},
    required: Collection[str] = (),
) -> Callable[..., None]:
    """The command for a public function. `details` gives its own lines of the summary."""

    @with_options(options, required=("out", *required))
    def command(
        data: DataArgument, quiet: QuietFlag = False, json: JsonFlag = False, **given: Any
    ) -> None:
        if quiet:
            keep_only_warnings()
        given["set"] = parse_settings(given["set"])
        with nullcontext() if quiet else display() as show:
            result = getattr(distbn, function)(data, progress=show, **given)
        _summarise(result, given["out"], json, details)

    command.__doc__ = options.__doc__
    return command


def parse_settings(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or []:
        name, sign, value = assignment.partition("=")
        if not sign:
            raise InputError(f"--set takes NAME=VALUE, such as population=8, not {assignment!r}.")
        settings[name.strip()] = value.strip()
    return settings


def _summarise(result: "Result", out: str, json: bool, details: Details) -> None:
    from distbn.run.result import record_of

    network, folder = result.network, title_of(out)
    if json:
        print_json(record_of(result) | {"arcs": network.arcs, "out": folder})
        return
    search = {
        "Search": f"{result.seconds:.2f} s, {result.evaluations:,} evaluations",
        "Stopped": result.stopped_because,
    }
    print_fields(
        {
            "Network": ", ".join(
                [plural(len(network.variables), "variable"), plural(len(network.arcs), "arc")]
            ),
            "Score": f"{result.score:,.1f} ({result.settings['score']})",
            **details(result),
            **(search if record_of(result)["command"] != "fit" else {}),
            "Saved in": folder,
            "Report": f"{folder.rstrip('/')}/report.html",
        }
    )


def _learn_details(result: Any) -> dict[str, str]:
    from distbn.run.bounded import verdict
    from distbn.run.result import record_of

    return {"Proof": verdict(record)} if "optimal" in (record := record_of(result)) else {}


def _ensemble_details(result: Any) -> dict[str, str]:
    failed = f", {len(result.failures):,} failed" if result.failures else ""
    return {"Members": f"{result.members:,}{failed}", "Threshold": f"{result.threshold:g}"}


def _posterior_details(result: Any) -> dict[str, str]:
    found = result.diagnostics
    details = {"Sample": f"{found['graphs']:,} networks, from {found['sweeps']:,} sweeps"}
    if (gap := found["disagreement"]) is not None:
        unproven = (
            "too short to tell" if gap <= result.settings["tolerance"] else "do not agree yet"
        )
        verdict = "agree" if found["agreed"] else unproven
        details["Ladders"] = f"{verdict}: they differ by up to {gap:.3f} on an arc"
    if (least := found["least_effective_size"]) is not None:
        details["Effective size"] = f"at least {least:,}, median {found['median_effective_size']:,}"
    return details | {"Threshold": f"{result.threshold:g}"}


def _pareto_details(result: Any) -> dict[str, str]:
    """Prints the front first. A long one is thinned, but shows its ends and the picked member."""
    from distbn.run.result import record_of

    record = record_of(result)
    front = record["front"]
    shown = {*range(0, len(front), -(-len(front) // MOST_MEMBERS_SHOWN)), len(front) - 1}
    rows = {str(index): front[index] for index in sorted(shown | {result.picked})}
    thinned = f"{len(rows)} of {len(front)} members are shown. " if len(rows) < len(front) else ""
    rows |= {BASELINES[name]: row for name, row in record["baselines"].items()}
    print(
        f"{'member':<13}  {'MDL':>14}  {'error':>7}  {'arcs':>5}"
        + "  log-loss" * ("log_loss" in front[0])
    )
    for name, row in rows.items():
        mark = "  picked" if name == str(result.picked) else ""
        loss = f"  {row['log_loss']:>8.4f}" if "log_loss" in row else ""
        figures = f"{row['mdl']:>14,.1f}  {row['error']:>7.2%}  {row['arcs']:>5,}{loss}"
        print(f"{name:<13}  {figures}{mark}")
    print(f"\n{textwrap.fill(thinned + record['caveat'], 90)}\n")
    details = {"Error": f"{result.error:.2%} (cross-validated, and optimistic)"}
    if "log_loss" in (picked := front[result.picked]):
        details["Log-loss"] = f"{picked['log_loss']:.4f} (likewise)"
    return details


learn = learning_command("learn", LearnOptions, island_progress, _learn_details)
ensemble = learning_command("learn_ensemble", EnsembleOptions, member_progress, _ensemble_details)
posterior = learning_command(
    "learn_posterior", PosteriorOptions, sampling_progress, _posterior_details
)
pareto = learning_command(
    "learn_pareto", ParetoOptions, partial(island_progress, min), _pareto_details, ["target"]
)
_LEARNING = {"learn": learn, "ensemble": ensemble, "posterior": posterior, "pareto": pareto}
for name, command in _LEARNING.items():
    commands.command(name)(command)


def _edit_flag(name: str) -> Any:
    declared = FitOptions.declared()[name]
    return Option(metavar=declared.metavar, help=f"{declared.help} May be repeated.")


@commands.command(help=FitOptions.__doc__)
@with_options(FitOptions, required=("out",))
def fit(
    graph: GraphArgument,
    data: DataArgument,
    add: Annotated[list[str] | None, _edit_flag("add")] = None,
    remove: Annotated[list[str] | None, _edit_flag("remove")] = None,
    reverse: Annotated[list[str] | None, _edit_flag("reverse")] = None,
    quiet: QuietFlag = False,
    json: JsonFlag = False,
    **given: Any,
) -> None:
    if quiet:
        keep_only_warnings()
    # As iterators, since `--add A --add B` must not be taken for the pair (A, B).
    edits = {"add": iter(add or ()), "remove": iter(remove or ()), "reverse": iter(reverse or ())}
    _summarise(distbn.fit(graph, data, **edits, **given), given["out"], json, _fit_details)


def _fit_details(result: Any) -> dict[str, str]:
    from distbn.model.network import model_of

    model = model_of(result.network)
    prior = f"BDeu, ess {model.prior.ess:g}" if model.prior.ess else "maximum likelihood"
    if model.prior.pseudo_count:
        prior = f"{model.prior.pseudo_count:g} added to every count"
    directions = "taken as causal" if model.causal else "as learned, so some may be open"
    return ({"Prior": prior} if model.tables else {}) | {"Directions": directions}
