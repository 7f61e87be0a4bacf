"""The options of reading a table, in groups that commands take with `with_options`."""

from typing import Annotated

from typer import Option


class FileOptions:
    """How the file is written: for every command that reads one."""

    no_header: Annotated[
        bool, Option("--no-header", help="The first row is data. Columns are named V1, V2...")
    ] = False
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The text's encoding.  [default: utf-8]")
    ] = None
    separator: Annotated[
        str | None,
        Option(metavar="CHARACTER", help="Between cells; also `tab` or `space`.  [default: found]"),
    ] = None
    decimal: Annotated[
        str | None, Option(metavar=".|,", help="The decimal mark.  [default: found]")
    ] = None
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="The sheet of a workbook.  [default: the first]")
    ] = None
    na: Annotated[
        list[str] | None,
        Option(
            metavar="LABELS", help="What means missing, besides an empty cell.  [default: ?,NA]"
        ),
    ] = None


class ColumnOptions:
    """Which columns become variables, and how: for commands that learn."""

    missing: Annotated[
        str | None,
        Option(
            metavar="state|drop",
            help="Make missing a state of its own, or drop such rows.  [default: state]",
        ),
    ] = None
    columns: Annotated[
        list[str] | None, Option(metavar="NAMES", help="Use just these columns, as in a,b,c.")
    ] = None
    drop: Annotated[list[str] | None, Option(metavar="NAMES", help="Leave these columns out.")] = (
        None
    )
    categorical: Annotated[
        list[str] | None,
        Option(metavar="NAMES|all", help="Make each value of these columns a state."),
    ] = None
    continuous: Annotated[
        list[str] | None, Option(metavar="NAMES", help="Bin these columns, however few the values.")
    ] = None
    bins: Annotated[
        int | None, Option(metavar="N", help="Bins for a column of measurements.  [default: 4]")
    ] = None
    binning: Annotated[
        str | None,
        Option(
            metavar="quantile|uniform|caim",
            help="Equal counts, equal widths, or by a class.  [default: quantile]",
        ),
    ] = None


class TargetOption:
    """For commands that have no --target of their own."""

    target: Annotated[
        str | None, Option(metavar="COLUMN", help="Bin by CAIM, with this column as the class.")
    ] = None


class ReadingOptions(FileOptions, ColumnOptions, TargetOption):
    """Every option of reading."""

    __annotations__ = (
        FileOptions.__annotations__ | ColumnOptions.__annotations__ | TargetOption.__annotations__
    )
