import numpy as np
import pandas as pd

from tests.support import as_frame, random_table

# Too large to solve in these generations, so that any stray difference shows in the result.
FRAME = as_frame(random_table(seed=1, variables=60, rows=300))
OPTIONS = {"generations": 5, "migrate_every": 2}


def story(result):
    """All that may not depend on where, or from what kind of file, a run was made."""
    history = result.history.assign(sources=result.history.sources.map(list))
    varying = ["host", "pid", "seconds", "cpu_seconds"]
    return result.network.arcs, history.drop(columns=varying).to_dict("list")


def with_blanks(frame, rate, seed=0):
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < rate)


def coins(rows, columns="abc", seed=0):
    sides = np.random.default_rng(seed).choice(["H", "T"], (rows, len(columns)))
    return pd.DataFrame(sides, columns=list(columns))
