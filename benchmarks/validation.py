"""Held-out AUC and log-loss of `learn`, `pareto` and the baselines, by `validate`.

python -m benchmarks.validation --data-dir DIR
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import distbn
from benchmarks.classifiers import read
from benchmarks.support import parser, print_table

PIPELINES: dict[str, dict[str, Any]] = {"learn": {}} | {
    f"pareto --loss {loss} --binning {bins}": {"learner": "pareto", "loss": loss, "binning": bins}
    for bins in ("caim", "quantile")
    for loss in ("error", "log-loss")
}
BASELINES = {
    "naive_bayes": "naive Bayes, quantile bins",
    "logistic_regression": "logistic regression",
}


def column(path: Path, folds: int) -> Iterator[str]:
    frame, target = read(path)
    summaries = [
        distbn.validate(frame, target=target, folds=folds, workers=1, **options).summary
        for options in PIPELINES.values()
    ]
    rows = [each.loc["network"] for each in summaries]
    rows += [summaries[0].loc[name] for name in BASELINES]
    return (f"{row.auc:.3f} / {row.log_loss:.3f}" for row in rows)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--tables", nargs="+", default=["pima", "cleve", "crx", "vehicle"])
    arguments.add_argument("--folds", type=int, default=10)
    given = arguments.parse_args()
    if given.data_dir is None:
        arguments.error("--data-dir must name the folder that holds uci/")
    tables: Sequence[str] = given.tables
    columns = [column(given.data_dir / "uci" / f"{name}.csv", given.folds) for name in tables]
    names = [*(f"`{name}`" for name in PIPELINES), *BASELINES.values()]
    print_table(["AUC / log-loss", *tables], zip(names, *columns, strict=True))


if __name__ == "__main__":
    main()
