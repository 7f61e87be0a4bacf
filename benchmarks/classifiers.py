"""Measure `pareto`: against the true front, at the paper's budget, and on held-out rows.

python -m benchmarks.classifiers front|budget|outer --data-dir DIR
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import moocore
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.model_selection import StratifiedKFold

import distbn
from benchmarks.support import parser, print_table
from distbn import registry

OUTER_FOLDS = 5
NEAR_DUPLICATES = ("australian", "heart")  # of crx and cleve
TIE = 0.5
"""Mean errors within this many percentage points count as a tie."""

BASELINES = {title: {"algorithm": name} for name, title in registry.BASELINES.items()}
SEARCHES: dict[str, dict[str, Any]] = {
    "default": {},
    "published": {"algorithm": "mopso-bn"},
    "unguarded": {"set": {"guard": False}},
}


def read(path: Path) -> tuple[pd.DataFrame, str]:
    """The table as it is written, and its class, which is the last column."""
    frame = pd.read_csv(path, dtype=str, keep_default_na=False)
    return frame, frame.columns[-1]


def hypervolume_shares(path: Path, searches: Sequence[str], seed: int) -> list[float]:
    """Scaled so that the true front runs from 0 to 1, and measured from (1.1, 1.1)."""
    true, *found = (
        distbn.learn_pareto(*read(path), seed=seed, **options).front[["mdl", "error"]]
        for options in ({"exhaustive": True}, *(SEARCHES[name] for name in searches))
    )
    spread = (true.max() - true.min()).replace(0, 1)
    whole, *parts = (
        moocore.hypervolume(((front - true.min()) / spread).to_numpy(), ref=[1.1, 1.1])
        for front in (true, *found)
    )
    return [part / whole for part in parts]


def front_rows(folder: Path, searches: Sequence[str], seeds: int) -> Iterator[Sequence[object]]:
    for name in ("balance-scale", "iris"):
        path = folder / f"{name}.csv"
        shares = np.array([hypervolume_shares(path, searches, seed) for seed in range(seeds)])
        for search, column in zip(searches, shares.T, strict=True):
            reached = f"{(column >= 0.99).sum()} of {seeds}"
            yield name, search, f"{column.mean():.2%}", f"{column.min():.2%}", reached


def budget_row(path: Path, workers: int) -> Sequence[object]:
    """A whole process. With one worker, its CPU time and memory are all that the run uses."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "distbn", "pareto", str(path), "--out", out, "--quiet"]
        command += ["--target", read(path)[1], "--algorithm", "mopso-bn", "--workers", str(workers)]
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        seconds = time.perf_counter() - start
        if status:
            raise SystemExit("The run failed.")
        evaluations = json.loads(Path(out, "run.json").read_text())["evaluations"]
    cpu = f"{usage.ru_utime + usage.ru_stime:.1f}" if workers == 1 else "–"
    return workers, f"{evaluations:,}", f"{seconds:.1f}", cpu, usage.ru_maxrss // 1024


def fold_errors(train: pd.DataFrame, test: pd.DataFrame, target: str, method: str) -> pd.Series:
    """In percent. Bins, fronts and tables all come from `train`."""

    def error_of(network: distbn.Network) -> float:
        answers = network.predict(test, target, missing_as_state=True)
        return (answers.prediction.astype(str) != test[target]).mean()

    result = distbn.learn_pareto(train, target, workers=1, **(BASELINES | SEARCHES)[method])
    if method in BASELINES:
        return 100 * pd.Series({method: error_of(result.network)})
    errors = {f"{method}, {pick}": error_of(result.member(pick)) for pick in ("knee", "error")}
    return 100 * pd.Series(errors | {f"{method}, searched": result.front.error.min()})


def outer_errors(path: Path, method: str, kept: Path) -> pd.Series:
    """Means over the outer folds. They are kept in a file, so that a stopped run goes on."""
    file = kept / f"{path.stem} {method}.json"
    if not file.exists():
        (frame, target), start = read(path), time.process_time()
        splitter = StratifiedKFold(OUTER_FOLDS, shuffle=True, random_state=0)
        with warnings.catch_warnings(action="ignore"):  # some classes have fewer rows than folds
            folds = list(splitter.split(frame, frame[target]))
        errors = [fold_errors(frame.iloc[a], frame.iloc[b], target, method) for a, b in folds]
        file.write_text(json.dumps(pd.DataFrame(errors).mean().to_dict()))
        print(f"{file.stem}: {time.process_time() - start:.1f} CPU seconds", file=sys.stderr)
    return pd.Series(json.loads(file.read_text()))


def paired_test(errors: pd.DataFrame, ours: str, theirs: str) -> Sequence[object]:
    gaps = (errors[ours] - errors[theirs]).round(9)
    record = f"{(gaps < -TIE).sum()} / {(gaps.abs() <= TIE).sum()} / {(gaps > TIE).sum()}"
    p = stats.wilcoxon(gaps).pvalue if gaps.any() else 1.0
    return ours, theirs, f"{gaps.mean():+.2f}", record, f"{p:.3f}"


def report_outer(paths: Sequence[Path], searches: Sequence[str], kept: Path) -> None:
    kept.mkdir(parents=True, exist_ok=True)
    errors = pd.concat(
        pd.DataFrame({path.stem: outer_errors(path, method, kept) for path in paths})
        for method in (*BASELINES, *searches)
    ).T
    distinct = errors.drop(list(NEAR_DUPLICATES), errors="ignore")
    means = pd.DataFrame({"mean": errors.mean(), "mean without near-duplicates": distinct.mean()})
    rows = pd.concat([errors, means.T]).map("{:.2f}".format)
    print_table(["table", *errors.columns], rows.itertuples())
    pairs = []
    for pick in ("knee", "error"):
        pairs += [
            (f"{search}, {pick}", baseline)
            for search in ("default", "published")
            for baseline in BASELINES
        ]
        pairs += [(f"default, {pick}", f"{other}, {pick}") for other in ("published", "unguarded")]
    header = ["classifier", "against", "mean difference", "wins / ties / losses", "signed-rank p"]
    print_table(
        header, (paired_test(distinct, *pair) for pair in pairs if set(pair) <= set(errors))
    )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("part", choices=["front", "budget", "outer"])
    arguments.add_argument("--seeds", type=int, default=20, help="for `front`")
    arguments.add_argument("--workers", type=int, nargs="+", default=[1, 2], help="for `budget`")
    arguments.add_argument("--tables", nargs="+", help="for `outer`; by default, all")
    arguments.add_argument("--searches", nargs="+", choices=SEARCHES, default=list(SEARCHES))
    arguments.add_argument("--keep", type=Path, help="a folder for finished parts of `outer`")
    options = arguments.parse_args()
    if options.data_dir is None:
        arguments.error("--data-dir must name the folder that holds uci/")
    folder = options.data_dir / "uci"
    if options.part == "front":
        header = ["table", "search", "mean share", "least share", "seeds at 99% or more"]
        print_table(header, front_rows(folder, options.searches, options.seeds))
    elif options.part == "budget":
        header = ["workers", "evaluations", "seconds", "CPU seconds", "peak MB of a process"]
        print_table(header, (budget_row(folder / "chess.csv", each) for each in options.workers))
    else:
        named = [folder / f"{name}.csv" for name in options.tables or ()]
        with tempfile.TemporaryDirectory() as scratch:
            paths = named or sorted(folder.glob("*.csv"))
            report_outer(paths, options.searches, options.keep or Path(scratch))


if __name__ == "__main__":
    main()
