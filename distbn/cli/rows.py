"""`distbn predict`, `impute` and `sample`: commands that write a table."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

import distbn
from distbn.cli.options import DataArgument, NetworkArgument, OverwriteFlag, with_options
from distbn.data.choices import DEFAULT_NA
from distbn.data.options import FileOptions
from distbn.data.summary import plural
from distbn.errors import InputError, listing

OutFile = Annotated[Path, Option(metavar="FILE", help="A .csv, .csv.gz or .parquet file to write.")]
StrictFlag = Annotated[bool, Option("--strict", help="Refuse values that would be ignored.")]

PADDING = "\N{NO-BREAK SPACE}"
"""Our reader drops it, so labels that it guards in a spreadsheet read back as they were."""

_log = logging.getLogger("distbn")

commands = Typer()


@commands.command()
@with_options(FileOptions)
def predict(
    network: NetworkArgument,
    data: DataArgument,
    target: Annotated[str, Option(metavar="COLUMN", help="The variable to predict.")],
    out: OutFile,
    explain: Annotated[
        bool, Option("--explain", help="Add how far each value moved each prediction.")
    ] = False,
    average: Annotated[
        bool | None,
        Option(
            "--average/--no-average",
            help="Average over a run's graphs.  [default: for a posterior]",
        ),
    ] = None,
    strict: StrictFlag = False,
    seed: Annotated[int, Option(metavar="S", help="For rows that must be sampled.")] = 0,
    overwrite: OverwriteFlag = False,
    **options: Any,
) -> None:
    """Predict one variable in every row of a table, from the others."""
    from distbn.cli.frames import write_frame

    _check_out(out, data, overwrite)
    predictions = distbn.load(network).predict(
        data, target, explain=explain, average=average, strict=strict, seed=seed, **options
    )
    if predictions.index[-1] >= len(predictions):  # rows that are no data were skipped
        predictions.insert(0, "row", predictions.index + 1)
    write_frame(predictions, out)
    _log.info(f"Wrote {len(predictions):,} predictions to {out}.")


@commands.command()
@with_options(FileOptions)
def impute(
    network: NetworkArgument,
    data: DataArgument,
    out: OutFile,
    draws: Annotated[
        int | None,
        Option(metavar="M", help="Write so many copies, filled at random: multiple imputation."),
    ] = None,
    strict: StrictFlag = False,
    seed: Annotated[int, Option(metavar="S", help="The same seed makes the same draws.")] = 0,
    overwrite: OverwriteFlag = False,
    **options: Any,
) -> None:
    """Fill the blanks of a table with their likeliest values."""
    from distbn.cli.frames import is_parquet, write_frame
    from distbn.model import imputation
    from distbn.model.network import model_of

    _check_out(out, data, overwrite)
    model, as_text = model_of(distbn.load(network)), not is_parquet(out)
    frame = imputation.impute(
        model, data, options, draws=draws, strict=strict, seed=seed, as_text=as_text
    )
    write_frame(frame, out, guard=PADDING)
    _log.info(f"Wrote {plural(len(frame), 'row')} of {plural(frame.shape[1], 'column')} to {out}.")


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
    write_frame(frame, out, guard=PADDING)
    if clashes := [name for name, column in frame.items() if column.isin(DEFAULT_NA).any()]:
        _log.warning(
            f"{' or '.join(DEFAULT_NA)} is a label in {listing(clashes)}. "
            "Read the file with --na '', or it will count as missing."
        )
    _log.info(f"Wrote {plural(rows, 'row')} of {plural(frame.shape[1], 'column')} to {out}.")


def _check_out(out: Path, data: str, overwrite: bool) -> None:
    from distbn.cli.frames import check_destination

    if out.resolve() == Path(data).resolve():
        raise InputError(f"The result would replace the data in {data}. Choose another --out.")
    check_destination(out, overwrite)
