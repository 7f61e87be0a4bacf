"""`distbn score`."""

from typing import Any

import distbn
from distbn.cli.options import DataArgument, JsonFlag, NetworkArgument, with_options
from distbn.cli.output import print_json
from distbn.data.options import ColumnOptions
from distbn.run.options import GraphScoreOptions


# The network says which columns are read, and in which bins.
@with_options(GraphScoreOptions, without=ColumnOptions.model_fields.keys() - {"missing"})
def score(
    network: NetworkArgument, data: DataArgument, json: JsonFlag = False, **options: Any
) -> None:
    """Score a network's graph on a table."""
    value, checked = distbn.score(network, data, **options), GraphScoreOptions.check(options)
    if json:
        print_json({"score": value, "settings": {"score": checked.score, "ess": checked.ess}})
    else:
        print(f"{value:.4f}")
