"""`distbn predict`."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from distbn.cli.options import DataArgument, NetworkArgument, OverwriteFlag, with_options
from distbn.data.options import FileOptions
from distbn.errors import InputError


@with_options(FileOptions)
def predict(
    network: NetworkArgument,
    data: DataArgument,
    target: Annotated[str, Option(metavar="COLUMN", help="The variable to predict.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .csv, .csv.gz or .parquet file to write.")],
    overwrite: OverwriteFlag = False,
    **options: Any,
) -> None:
    """Predict one variable in every row of a table, from the others."""
    from distbn.cli.frames import check_destination, write_frame
    from distbn.model.load import load

    if out.resolve() == Path(data).resolve():
        raise InputError(f"The predictions would replace the data in {data}. Choose another --out.")
    check_destination(out, overwrite)
    predictions = load(network).predict(data, target, **options)
    write_frame(predictions, out)
    logging.getLogger("distbn").info(f"Wrote {len(predictions):,} predictions to {out}.")
