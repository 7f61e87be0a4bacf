"""`distbn score`."""

from typing import Annotated, Any

from typer import Option

import distbn
from distbn.cli.options import DataArgument, JsonFlag, NetworkArgument, with_options
from distbn.cli.output import print_json
from distbn.cli.reading import FileOptions
from distbn.cli.running import EssOption


@with_options(FileOptions)
def score(
    network: NetworkArgument,
    data: DataArgument,
    score: Annotated[
        str, Option(metavar="bic|aic|bdeu|k2|qnml|mdl", help="Higher is better, except for mdl.")
    ] = "bic",
    ess: EssOption = 1.0,
    missing: Annotated[
        str | None, Option(metavar="state|drop", help="As for learn.  [default: state]")
    ] = None,
    json: JsonFlag = False,
    **options: Any,
) -> None:
    """Score a network's graph on a table."""
    options["missing"] = missing
    value = distbn.score(network, data, score=score, ess=ess, **options)
    if json:
        print_json({"score": value, "settings": {"score": score, "ess": ess}})
    else:
        print(f"{value:.4f}")
