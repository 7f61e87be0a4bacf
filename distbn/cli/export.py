"""`distbn export`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument

from distbn.cli.options import NetworkArgument, OverwriteFlag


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
    from distbn.model.load import load

    load(network).export(file, overwrite=overwrite)
    logging.getLogger("distbn").info(f"Wrote {file}.")
