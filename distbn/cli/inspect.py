"""`distbn inspect`: how a table would be read."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer import Typer, echo

from distbn.cli.options import DataArgument, JsonFlag, with_options
from distbn.cli.output import print_json
from distbn.data.options import ReadOptions
from distbn.data.summary import describe, printable
from distbn.errors import listing

if TYPE_CHECKING:
    from distbn.data.read import Reading

_WIDEST_NAME = 40

commands = Typer()


@commands.command()
@with_options(ReadOptions)
def inspect(data: DataArgument, as_json: JsonFlag = False, **options: Any) -> None:
    """Show what would be done to each column of a table, without learning.

    --codebook writes these choices to a file for you to edit, or reads the file if it exists.
    """
    reading = _read(data, options)
    if as_json:
        print_json(_as_json(reading))
    else:
        lines = [*describe(reading.summary), *reading.summary["notices"], "", *_overview(reading)]
        echo("\n".join(lines))


def _read(data: str, options: dict[str, Any]) -> "Reading":
    from distbn.data.read import read_quietly

    if options["codebook"] is None or (path := Path(options["codebook"]).expanduser()).exists():
        reading = read_quietly(data, ReadOptions.check(options))
        if options["codebook"]:
            echo(f"Applied the codebook {path}. Delete it to have a new one written.", err=True)
        return reading
    from distbn.data.codebook_writer import write_codebook

    reading = write_codebook(data, ReadOptions.check(options | {"codebook": None}), path)
    echo(f"Wrote the codebook {path}.", err=True)
    return reading


def _as_json(reading: "Reading") -> dict[str, object]:
    from distbn.data.stored import variable_record

    variables = {
        each.name: {"states": each.states, "cuts": each.cuts, "missing": each.missing}
        | {key: value for key, value in variable_record(each).items() if key != "name"}
        for each in reading.table.variables
    }
    return {**reading.summary, "variables": variables, "fingerprint": reading.table.fingerprint()}


def _overview(reading: "Reading") -> list[str]:
    """A line for each column."""
    states = {variable.name: variable.states for variable in reading.table.variables}
    columns = reading.summary["columns"]
    width = min(_WIDEST_NAME, max(len("Column"), *(len(each["name"]) for each in columns)))
    lines = [f"{'Column':<{width}}  {'Read as':<11}  {'Missing':>9}  States"]
    for column in columns:
        name, detail = column["name"], f"({column['detail']})"
        if column["treatment"] == "gaussian":
            detail = column["detail"] or "numbers"
        elif name in states:
            detail = f"{column['states']}: {listing(map(printable, states[name]), most=6)}"
        treatment, missing = column["treatment"], column["missing"]
        lines.append(f"{printable(name):<{width}}  {treatment:<11}  {missing:>9,}  {detail}")
    return lines
