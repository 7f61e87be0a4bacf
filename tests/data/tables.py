"""A small survey, and ways to read text."""

import numpy as np
import pandas as pd

from distbn.data.read import read_table


def survey(rows=120):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "age": rng.integers(18, 90, rows),
            "city": rng.choice(["New York", "Zürich", "Paris, TX"], rows),
            "income": rng.lognormal(8, 1.2, rows).round(2),
            "rating": rng.choice([0.5, 1.0, 1.5], rows),
            "score": rng.choice([1, 2, 10, np.nan], rows),
            "smoker": rng.choice(["None", "TRUE", "01"], rows),
        }
    )


def written(folder, text, name="data.csv", encoding="utf-8"):
    path = folder / name
    path.write_bytes(text.encode(encoding))
    return path


def read_text(folder, text, **options):
    return read_table(written(folder, text), **options)


def variable(reading, name):
    return reading.table.variables[reading.table.names.index(name)]


def read_column(values, name="x", **options):
    """Read these values beside two plain columns."""
    plain = np.resize(["a", "b"], len(values))
    return read_table(pd.DataFrame({name: values, "p": plain, "q": plain}), **options)


def notices(reading):
    return "\n".join(reading.summary["notices"])
