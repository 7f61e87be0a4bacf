"""`distbn predict`, `sample`, `score`, `compare` and `export`: commands on a saved network."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import distbn
from distbn.cli.options import DataArgument, JsonFlag, NetworkArgument, OverwriteFlag, with_options
from distbn.cli.output import print_fields, print_json
from distbn.data.options import DEFAULT_NA, ColumnOptions, FileOptions
from distbn.data.summary import printable
from distbn.errors import InputError, listing
from distbn.run.options import GraphScoreOptions

OutFile = Annotated[Path, Option(metavar="FILE", help="A .csv, .csv.gz or .parquet file to write.")]

_log = logging.getLogger("distbn")


@with_options(FileOptions)
def predict(
    network: NetworkArgument,
    data: DataArgument,
    target: Annotated[str, Option(metavar="COLUMN", help="The variable to predict.")],
    out: OutFile,
    overwrite: OverwriteFlag = False,
    **options: Any,
) -> None:
    """Predict one variable in every row of a table, from the others."""
    from distbn.cli.frames import check_destination, write_frame

    if out.resolve() == Path(data).resolve():
        raise InputError(f"The predictions would replace the data in {data}. Choose another --out.")
    check_destination(out, overwrite)
    predictions = distbn.load(network).predict(data, target, **options)
    write_frame(predictions, out)
    _log.info(f"Wrote {len(predictions):,} predictions to {out}.")


def sample(
    network: NetworkArgument,
    rows: Annotated[int, Option(metavar="N", help="How many rows to draw.")],
    out: OutFile,
    seed: Annotated[int, Option(metavar="S", help="The same seed draws the same rows.")] = 0,
    overwrite: OverwriteFlag = False,
) -> None:
    """Draw random rows from a network."""
    from distbn.cli.frames import check_destination, write_frame

    check_destination(out, overwrite)
    frame = distbn.load(network).sample(rows, seed)
    # A no-break space is padding to our reader, so guarded labels read back as they were.
    write_frame(frame, out, guard="\N{NO-BREAK SPACE}")
    if clashes := [name for name, column in frame.items() if column.isin(DEFAULT_NA).any()]:
        _log.warning(
            f"{' or '.join(DEFAULT_NA)} is a label in {listing(clashes)}. "
            "Read the file with --na '', or it will count as missing."
        )
    _log.info(f"Wrote {rows:,} rows of {frame.shape[1]:,} columns to {out}.")


# The network says which columns are read, and in which bins.
@with_options(GraphScoreOptions, without=ColumnOptions.model_fields.keys())
def score(
    network: NetworkArgument, data: DataArgument, json: JsonFlag = False, **options: Any
) -> None:
    """Score a network's graph on a table."""
    value, checked = distbn.score(network, data, **options), GraphScoreOptions.check(options)
    if json:
        print_json({"score": value, "settings": {"score": checked.score, "ess": checked.ess}})
    else:
        print(f"{value:.4f}")


def compare(
    network: NetworkArgument,
    reference: Annotated[
        str, Argument(metavar="REFERENCE", help="The network to take as the truth, given alike.")
    ],
    json: JsonFlag = False,
) -> None:
    """Show how a network's arcs differ from a reference's."""
    comparison = distbn.compare(network, reference)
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


def export(
    network: NetworkArgument,
    file: Annotated[
        Path,
        Argument(
            metavar="FILE",
            help="Its extension is the format: .bif, .xmlbif, .xdsl, .json, .dot, .svg, .png, "
            "or .txt for a bnlearn model string.",
        ),
    ],
    overwrite: OverwriteFlag = False,
) -> None:
    """Write a network for another tool, or as a picture."""
    distbn.load(network).export(file, overwrite=overwrite)
    _log.info(f"Wrote {file}.")
