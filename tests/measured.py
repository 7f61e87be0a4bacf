"""A small study with measurements, and its true graph."""

import numpy as np
import pandas as pd

ARCS = [("age", "dose"), ("sex", "dose"), ("dose", "ill"), ("ill", "marker"), ("age", "marker")]


def study(rows, seed=0):
    """`noise` and `site` depend on nothing."""
    rng = np.random.default_rng(seed)
    age, sex = rng.normal(50, 10, rows), rng.integers(2, size=rows)
    dose = 0.1 * age + 2 * sex + rng.normal(size=rows) * (1 + sex / 2)
    ill = rng.random(rows) < 1 / (1 + np.exp(6 - dose))
    return pd.DataFrame(
        {
            "age": age,
            "dose": dose,
            "ill": np.where(ill, "yes", "no"),
            "marker": 2 * ill - 0.08 * age + rng.normal(size=rows),
            "noise": rng.normal(size=rows),
            "sex": np.array(["f", "m"])[sex],
            "site": rng.choice(["a", "b", "c"], rows),
        }
    )


def with_blanks(frame, rate, seed=0):
    return frame.mask(np.random.default_rng([seed, 1]).random(frame.shape) < rate)
