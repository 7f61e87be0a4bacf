"""`distbn compare`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument

from distbn.cli.options import JsonFlag, NetworkArgument
from distbn.cli.output import print_fields, print_json
from distbn.data.summary import printable


def compare(
    network: NetworkArgument,
    reference: Annotated[
        str, Argument(metavar="REFERENCE", help="The network to take as the truth, given alike.")
    ],
    json: JsonFlag = False,
) -> None:
    """Show how a network's arcs differ from a reference's."""
    from distbn.graph import metrics
    from distbn.model.load import load
    from distbn.model.network import model_of

    comparison = metrics.compare(model_of(load(network)).dag, model_of(load(reference)).dag)
    if json:
        print_json(asdict(comparison))
        return
    differences = {
        "Added": comparison.added,
        "Missing": comparison.missing,
        "Reversed": comparison.reversed,
    }
    for kind, arcs in differences.items():
        print(f"{kind} arcs: {len(arcs):,}")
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
