"""`distbn score`, `compare` and `export`: commands on a saved network or a graph."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import distbn
from distbn.cli import graphs
from distbn.cli.learning import GRAPH_HELP
from distbn.cli.options import DataArgument, JsonFlag, OverwriteFlag, with_options
from distbn.cli.output import print_fields, print_json
from distbn.data.summary import printable
from distbn.model.figures.options import ExportOptions, FigureOptions
from distbn.run.score_options import GraphScoreOptions

_log = logging.getLogger("distbn")

NetworkArgument = Annotated[str, Argument(metavar="NETWORK", help=GRAPH_HELP)]

commands = Typer()
commands.add_typer(graphs.commands)


@commands.command()
@with_options(GraphScoreOptions)
def score(
    network: NetworkArgument, data: DataArgument, json: JsonFlag = False, **options: Any
) -> None:
    """Score a graph on a table."""
    from distbn.model.graph_sources import read_graph
    from distbn.run.given import score_on_table

    checked = GraphScoreOptions.check(options)
    value, used = score_on_table(read_graph(network), data, checked)
    if json:
        penalty = {} if used.penalty is None else {"penalty": used.penalty}
        print_json(
            {"score": value, "settings": {"score": used.name, "ess": checked.ess, **penalty}}
        )
    else:
        print(f"{value:.4f}")


@commands.command()
@with_options(FigureOptions)
def compare(
    network: NetworkArgument,
    reference: Annotated[
        str, Argument(metavar="REFERENCE", help="The network to take as the truth, given alike.")
    ],
    json: JsonFlag = False,
    figure: Annotated[
        Path | None,
        Option(metavar="FILE", help="Draw the difference, as .pdf, .svg, .png or .dot."),
    ] = None,
    overwrite: OverwriteFlag = False,
    **options: Any,
) -> None:
    """Show how a network's arcs differ from a reference's."""
    comparison = distbn.compare(network, reference, figure=figure, overwrite=overwrite, **options)
    if figure:
        _log.info(f"Wrote {figure}.")
    if json:
        print_json(asdict(comparison))
        return
    for kind in ("added", "missing", "reversed"):
        arcs = getattr(comparison, kind)
        print(f"{kind.capitalize()} arcs: {len(arcs):,}")
        for parent, child in arcs:
            print(printable(f"  {parent} -> {child}"))
    print()
    print_fields(
        {
            "Precision": f"{comparison.precision:.3f}",
            "Sensitivity": f"{comparison.sensitivity:.3f}",
            "F1": f"{comparison.f1:.3f}",
            "Specificity": f"{comparison.specificity:.3f}",
            "SHD of the DAGs": comparison.shd_dag,
            "SHD of the equivalence classes": comparison.shd_cpdag,
            "SHD of the skeletons": comparison.shd_skeleton,
        }
    )


@commands.command()
@with_options(ExportOptions)
def export(
    network: NetworkArgument,
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            help="Its extension is the format: .bif, .xmlbif, .xdsl, .net, .uai or .json; for the "
            "graph alone, .csv, .dagitty, .graphml or .txt (a model string); or a picture, "
            "which takes the options below: .pdf, .svg, .png or .dot.",
        ),
    ],
    overwrite: OverwriteFlag = False,
    **options: Any,
) -> None:
    """Write a network or a graph for another tool, or as a picture."""
    distbn.load_graph(network).export(file, overwrite=overwrite, **options)
    _log.info(f"Wrote {file}.")
