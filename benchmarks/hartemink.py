"""Hartemink's bins beside those of bnlearn's `discretize`. `RSCRIPT` may name R's program."""

import logging
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from distbn.campaign.peers.bnlearn import require as rscript
from distbn.data.bins.hartemink import narrow_bins
from distbn.data.read import read_table

TABLES = [(200, 3, 3), (1000, 6, 4), (5000, 30, 3)]
"""Rows, measurements and bins."""
SCRIPT = """
library(bnlearn)
numbers <- read.csv("numbers.csv", stringsAsFactors = TRUE)
seconds <- system.time(
    bins <- discretize(numbers, "hartemink", {bins}, ibreaks = {narrow}, idisc = "quantile")
)
write.csv(sapply(bins, as.integer) - 1, "bins.csv", row.names = FALSE)
cat(seconds[1])
"""


def measurements(rows: int, columns: int) -> pd.DataFrame:
    """Each depends on an earlier one, and a column of labels on the first."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, columns))
    for column in range(1, columns):
        x[:, column] += 1.5 * np.tanh(2 * x[:, rng.integers(column)])
    group = np.where(x[:, 0] + rng.normal(size=rows) > 0.5, "a", "b")
    return pd.DataFrame(x, columns=[f"x{n:02}" for n in range(columns)]).assign(group=group)


def by_bnlearn(frame: pd.DataFrame, bins: int) -> tuple[pd.DataFrame, float]:
    script = SCRIPT.format(bins=bins, narrow=narrow_bins(len(frame), frame.shape[1] - 1, 2, bins))
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "numbers.csv"), index=False)
        command = [rscript(), "-e", script]
        seconds = float(subprocess.check_output(command, cwd=folder))
        return pd.read_csv(Path(folder, "bins.csv")), seconds


def main() -> None:
    logging.disable()
    print("Rows  Measurements  Same bin  CPU seconds with reading  bnlearn's without")
    for rows, columns, bins in TABLES:
        frame, start = measurements(rows, columns), time.process_time()
        table = read_table(frame, binning="hartemink", bins=bins).table
        seconds = time.process_time() - start
        theirs, their_seconds = by_bnlearn(frame, bins)
        same = (table.codes == theirs[list(table.names)].to_numpy().T).mean()
        print(f"{rows:>4}  {columns:>12}  {same:>8.2%}  {seconds:>24.2f}  {their_seconds:>17.2f}")


if __name__ == "__main__":
    main()
