"""`distbn sample`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from distbn.cli.options import NetworkArgument, OverwriteFlag
from distbn.errors import listing

_log = logging.getLogger("distbn")


def sample(
    network: NetworkArgument,
    rows: Annotated[int, Option(metavar="N", help="How many rows to draw.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .csv, .csv.gz or .parquet file to write.")],
    seed: Annotated[int, Option(metavar="S", help="The same seed draws the same rows.")] = 0,
    overwrite: OverwriteFlag = False,
) -> None:
    """Draw random rows from a network."""
    from distbn.cli.frames import check_destination, write_frame
    from distbn.data.options import DEFAULT_NA
    from distbn.model.load import load

    check_destination(out, overwrite)
    frame = load(network).sample(rows, seed)
    # A no-break space is padding to our reader, so guarded labels read back as they were.
    write_frame(frame, out, guard="\N{NO-BREAK SPACE}")
    if clashes := [name for name, column in frame.items() if column.isin(DEFAULT_NA).any()]:
        _log.warning(
            f"{' or '.join(DEFAULT_NA)} is a label in {listing(clashes)}. "
            "Read the file with --na '', or it will count as missing."
        )
    _log.info(f"Wrote {rows:,} rows of {frame.shape[1]:,} columns to {out}.")
