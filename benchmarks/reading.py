"""Reading a table of measurements, beside pandas' own readers."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.support import parser, print_table
from distbn.data.read import read_table


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def timings(frame: pd.DataFrame, folder: Path) -> Iterator[list[str]]:
    frame.to_parquet(parquet := folder / "table.parquet")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), csv := folder / "table.csv")
    sources = {"DataFrame": frame, "Parquet": parquet, "CSV": csv}
    peers = {
        "DataFrame": frame.copy,
        "Parquet": partial(pd.read_parquet, parquet),
        "CSV": partial(pd.read_csv, csv),
    }
    for name, data in sources.items():
        ours = [partial(read_table, data, numeric=numeric) for numeric in ("gaussian", "bin")]
        yield [name, *(f"{cpu_seconds(work):.2f}" for work in [*ours, peers[name]])]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--rows", type=int, default=200_000)
    arguments.add_argument("--columns", type=int, default=20)
    options = arguments.parse_args()
    values = np.random.default_rng(0).normal(size=(options.rows, options.columns))
    with tempfile.TemporaryDirectory() as folder:
        rows = timings(pd.DataFrame(values).add_prefix("x"), Path(folder))
        print_table(["CPU seconds", "Gaussian", "Binned", "pandas"], rows)


if __name__ == "__main__":
    main()
