"""What the benchmarks share."""

import argparse
import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

import distbn
from distbn.campaign.peers import PEERS
from distbn.data.read import read_table
from distbn.graph.dag import Dag
from distbn.registry import find_score

SAMPLES = ("insurance", "alarm", "hailfinder", "hepar2", "win95pts", "andes", "pigs", "link")
REFERENCE_TABLES = (*SAMPLES, "nltcs", "plants", "dna")


def parser(description: str | None) -> argparse.ArgumentParser:
    logging.getLogger("distbn").setLevel(logging.ERROR)
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument(
        "--data-dir", type=Path, help="the folder of reference tables (see docs/performance.md)"
    )
    return arguments


def reference_table(folder: Path | None, name: str) -> pd.DataFrame:
    """Without a folder, a standard network gives a fresh sample of the same size."""
    if name in SAMPLES and folder is None:
        sample = distbn.load(name).sample(5000)
        return sample.apply(lambda column: column.cat.remove_unused_categories())
    if name in SAMPLES:
        return pd.read_csv(folder / "samples" / f"{name}-5000.csv.gz", dtype="category")
    if folder is None:
        raise SystemExit(f"{name} needs --data-dir.")
    frame = pd.read_csv(folder / "density" / f"{name}.train.data.gz", dtype="category", header=None)
    return frame.add_prefix("V")


def run_peer(name: str, frame: pd.DataFrame) -> tuple[float, float]:
    """The BIC of a peer's network by our scorer, and the seconds of its search."""
    from distbn.scoring.graphs import score_dag

    found, table = PEERS[name](frame, score="bic"), read_table(frame).table
    return score_dag(table, Dag(table.names, found.arcs), find_score("bic")), found.seconds


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time as it is measured."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def mean_and_interval(values: Sequence[float]) -> str:
    """A mean difference, with the half-width of its 95% interval."""
    from scipy import stats

    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return f"{sum(values) / len(values):+,.1f} ± {half:,.1f}"
