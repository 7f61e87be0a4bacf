"""`distbn graph` and `check`: what a graph says, and whether a table agrees."""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

import distbn
from distbn.analysis.check_options import CheckOptions
from distbn.cli.learning import GraphArgument
from distbn.cli.options import DataArgument, JsonFlag, with_options
from distbn.cli.output import print_fields, print_json
from distbn.data.summary import plural, printable
from distbn.errors import InputError

if TYPE_CHECKING:
    from distbn.analysis.check import Check
    from distbn.model.graph import Graph

Answer = tuple[dict[str, Any], list[str]]
"""For JSON, and as lines."""

_log = logging.getLogger("distbn")

commands = Typer()


@commands.command("graph")
def ask(
    source: GraphArgument,
    blanket: Annotated[
        str | None, Option(metavar="NAME", help="Its parents, children and Markov blanket.")
    ] = None,
    separated: Annotated[
        str | None, Option(metavar="A,B", help="Whether the graph makes the two independent.")
    ] = None,
    given: Annotated[
        list[str] | None, Option(metavar="NAMES", help="What is observed, for --separated.")
    ] = None,
    adjust: Annotated[
        str | None, Option(metavar="TREATMENT,OUTCOME", help="The sets to adjust for.")
    ] = None,
    unobserved: Annotated[
        list[str] | None, Option(metavar="NAMES", help="What cannot be adjusted for.")
    ] = None,
    most: Annotated[int, Option(metavar="N", min=1, help="Adjustment sets to list.")] = 20,
    equivalence: Annotated[
        bool, Option("--class", help="Which directions all equivalent graphs share.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """Ask a graph for blankets, separation, adjustment sets or its equivalence class."""
    if given and separated is None:
        raise InputError("--given goes with --separated A,B.")
    if unobserved and adjust is None:
        raise InputError("--unobserved goes with --adjust TREATMENT,OUTCOME.")
    graph, answers = distbn.load_graph(source), []
    if blanket is not None:
        answers.append(_blanket(graph, blanket))
    if separated is not None:
        answers.append(_separation(graph, separated, _names(graph, given)))
    if adjust is not None:
        answers.append(_adjustment(graph, adjust, _names(graph, unobserved), most))
    if equivalence:
        answers.append(_equivalence_class(graph))
    answers = answers or [_overview(graph)]
    if json:
        print_json({key: value for fields, _ in answers for key, value in fields.items()})
    else:
        print("\n\n".join("\n".join(map(printable, lines)) for _, lines in answers))


def _overview(graph: "Graph") -> Answer:
    size = f"{plural(len(graph.variables), 'variable')}, {plural(len(graph.arcs), 'arc')}"
    families = [
        f"  {name} <- {_joined(parents)}" if (parents := graph.parents(name)) else f"  {name}"
        for name in graph.variables
    ]
    return {"variables": graph.variables, "arcs": graph.arcs}, [size, *families]


def _blanket(graph: "Graph", name: str) -> Answer:
    parents, children, whole = graph.parents(name), graph.children(name), graph.markov_blanket(name)
    lines = [
        f"Markov blanket of {name}: {_joined(whole)}",
        f"  parents   {_joined(parents)}",
        f"  children  {_joined(children)}",
    ]
    return {"blanket": whole, "parents": parents, "children": children}, lines


def _separation(graph: "Graph", pair: str, given: list[str]) -> Answer:
    first, second = _pair(graph, pair, "--separated")
    separated = graph.d_separated(first, second, given)
    verdict = f"{first} and {second} are {'d-separated' if separated else 'not d-separated'}"
    return {"separated": separated}, [f"{verdict} given {_joined(given, 'nothing')}."]


def _adjustment(graph: "Graph", pair: str, unobserved: list[str], most: int) -> Answer:
    from distbn.graph.separation import affects
    from distbn.model.graph import parts_of

    treatment, outcome = _pair(graph, pair, "--adjust")
    found = graph.adjustment_sets(treatment, outcome, unobserved=unobserved, most=most + 1)
    optimal = graph.optimal_adjustment_set(treatment, outcome, unobserved=unobserved)
    effect, more = f"the effect of {treatment} on {outcome}", len(found) > most
    lines = [f"Minimal sets to adjust for, for {effect}:"]
    lines += [f"  {_joined(names, 'nothing: no adjustment is needed')}" for names in found[:most]]
    if not found:
        lines = [f"No set of observed variables is enough to adjust for, for {effect}."]
    if more:
        lines.append("  There are more. --most lists them.")
    if optimal is not None:
        lines.append(
            f"The optimal set, for the most precise estimate: {_joined(optimal, 'nothing')}"
        )
    if not affects(parts_of(graph)[0], treatment, outcome):
        lines.append(
            f"The graph implies no effect: it has no path {treatment} -> ... -> {outcome}."
        )
    return {"adjustment_sets": found[:most], "more_sets": more, "optimal_set": optimal}, lines


def _equivalence_class(graph: "Graph") -> Answer:
    found = graph.equivalence_class()
    return found._asdict(), [
        f"Directed in every equivalent graph: {len(found.directed):,}",
        *(f"  {parent} -> {child}" for parent, child in found.directed),
        f"Undirected: {len(found.undirected):,}",
        *(f"  {parent} -- {child}" for parent, child in found.undirected),
    ]


def _pair(graph: "Graph", text: str, option: str) -> tuple[str, str]:
    from distbn.model.graph_sources import as_arc

    return as_arc(text, graph.variables, option)


def _names(graph: "Graph", items: list[str] | None) -> list[str]:
    """Commas separate names, unless a name holds them."""
    known = set(graph.variables)
    split = ([item] if item in known else map(str.strip, item.split(",")) for item in items or ())
    return [name for names in split for name in names if name]


def _joined(names: Iterable[str], otherwise: str = "none") -> str:
    return ", ".join(f'"{name}"' if "," in name else name for name in names) or otherwise


@commands.command(help=CheckOptions.__doc__)
@with_options(CheckOptions)
def check(
    network: GraphArgument,
    data: DataArgument,
    most: Annotated[int, Option(metavar="N", min=0, help="Tests to show.")] = 10,
    json: JsonFlag = False,
    **options: Any,
) -> None:
    found = distbn.check(network, data, **options)
    if json:
        counts = {"tested": len(found.tests), "untested": found.untested}
        print_json(
            {"score": found.score, "settings": found.settings, **counts}
            | {"rejected": len(found.rejected), "arcs": found.arcs.to_dict("records")}
            | {"tests": found.tests.head(most).to_dict("records")}
        )
        return
    _print_arcs(found)
    _print_tests(found, most)
    untested = f" ({found.untested:,} more could not be tested)" if found.untested else ""
    print_fields(
        {
            "Score": f"{found.score:,.1f} ({found.settings['score']})",
            "Arcs": f"{(found.arcs['gain'] < 0).sum():,} of {len(found.arcs):,} lower the score",
            "Independences": f"{len(found.rejected):,} of {len(found.tests):,} rejected at an "
            f"adjusted p of {found.settings['level']:g}{untested}",
        }
    )


def _print_arcs(found: "Check") -> None:
    if len(found.arcs):
        print(f"What each arc adds to the score:\n{'gain':>12}  arc")
        for parent, child, gain in found.arcs.itertuples(index=False):
            print(printable(f"{gain:>12,.1f}  {parent} -> {child}"))
        print()


def _print_tests(found: "Check", most: int) -> None:
    if len(tests := found.tests.head(most)):
        print("Independences that the graph implies, the worst first:")
        print(f"{'G2':>12}  {'df':>7}  {'p':>8}  {'adjusted':>8}  variables")
        for test in tests.itertuples():
            p_values = f"{test.p_value:>8.2g}  {test.p_adjusted:>8.2g}"
            given = f" given {_joined(test.given)}" if test.given else ""
            claim = printable(f"{test.first} and {test.second}{given}")
            print(f"{test.statistic:>12,.1f}  {test.df:>7,.1f}  {p_values}  {claim}")
        print()
