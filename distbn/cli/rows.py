"""`distbn predict` and `sample`: commands that write a table."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

import distbn
from distbn.cli.options import DataArgument, NetworkArgument, OverwriteFlag, with_options
from distbn.data.options import DEFAULT_NA, FileOptions
from distbn.errors import InputError, listing

OutFile = Annotated[Path, Option(metavar="FILE", help="A .csv, .csv.gz or .parquet file to write.")]

_log = logging.getLogger("distbn")

commands = Typer()


@commands.command()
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


@commands.command()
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
