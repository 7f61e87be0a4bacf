import pandas as pd

import distbn
from tests.support import as_frame, random_table

FRAME = as_frame(random_table(seed=3, variables=8, rows=200))


def learn(data=FRAME, **options):
    """A quick ensemble in this process, unless `options` say otherwise."""
    quick = {"algorithm": "order-ga", "workers": 1}
    if isinstance(data, pd.DataFrame):
        quick["resamples"] = 8
    return distbn.learn_ensemble(data, **quick | options)


def outcome(result):
    """All that must not depend on how the work was shared out."""
    members = result.history[["epoch", "island", "best", "evaluations"]]
    tables = result.strengths.values.tolist(), members.values.tolist()
    return result.network.arcs, result.score, result.evaluations, *tables
