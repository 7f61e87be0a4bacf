"""What `validate` returns, and the files that it is saved as."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from cluster.folder import Location
from distbn.analysis.validation.summary import Predictions
from distbn.classify.held_out import DEVIATIONS, MEANS, likeliest
from distbn.files import write_csv
from distbn.run.folder import REPORT, RUN_FILES, RunFolder
from distbn.validation_record import (
    FILE_NAME,
    MEASURES,
    NETWORK,
    ValidationRecord,
    with_spread,
)

if TYPE_CHECKING:
    import pandas as pd

FOLDS, PREDICTIONS = "folds.csv", "predictions.csv"
FILES = (FILE_NAME, FOLDS, PREDICTIONS, *RUN_FILES)
"""A folder that holds one of these is not written into."""


class Validation:
    """What `validate` returns: how a pipeline and its baselines did on held-out rows.

    Attributes:
        caveats: What to know before quoting the figures.
        settings: Every option, with the defaults filled in.
    """

    def __init__(self, record: ValidationRecord, predictions: Predictions | None) -> None:
        self.caveats: list[str] = record["caveats"]
        self.settings: dict[str, Any] = record["settings"]
        self._record, self._predictions = record, predictions

    @property
    def summary(self) -> "pd.DataFrame":
        """A row for each method. Each measure's mean, then in `_sd` its spread among the folds."""
        import pandas as pd

        rows = {
            method: {
                name + suffix: spread[part]  # type: ignore[literal-required]
                for name, spread in spreads.items()
                for part, suffix in (("mean", ""), ("sd", "_sd"))
            }
            for method, spreads in self._record["summary"].items()
        }
        return pd.DataFrame(list(rows.values()), pd.Index(rows, name="method"), dtype=float)

    @property
    def folds(self) -> "pd.DataFrame":
        """A row for each fold and method, as in folds.csv."""
        import pandas as pd

        header, *rows = self._fold_rows()
        return pd.DataFrame(rows, columns=header).astype(dict.fromkeys(header[3:], float))

    @property
    def predictions(self) -> "pd.DataFrame | None":
        """The network's out-of-fold predictions, as in predictions.csv. None without a target."""
        import pandas as pd

        return self._predictions and pd.DataFrame(self._prediction_columns(self._predictions))

    def save(self, folder: Location) -> None:
        """Write the validation's files into `folder`, a path or a URI that holds no other run."""
        target = RunFolder(folder, files=FILES)
        with target.claimed():
            publish(self, target)

    def __repr__(self) -> str:
        measures = self._record["summary"][NETWORK]
        figures = (f"{name} {with_spread(self._record, NETWORK, name)}" for name in measures)
        return f"<Validation over {self.settings['folds']:,} folds: {', '.join(figures)}>"

    def _fold_rows(self) -> Iterator[list[Any]]:
        """The header first."""
        measures = [name for name in MEASURES if name in self._record["summary"][NETWORK]]
        yield ["fold", "method", "rows", *measures]
        for fold in self._record["folds"]:
            for method, figures in fold["figures"].items():
                yield [fold["fold"], method, fold["rows"], *map(figures.get, measures)]

    def _prediction_columns(self, predictions: Predictions) -> dict[str, Any]:
        classes, network = np.array(self._record["classes"], object), predictions.probabilities[0]
        columns = {
            "row": predictions.rows + 1,
            "fold": predictions.folds,
            **({"weight": predictions.weights} if (predictions.weights != 1).any() else {}),
        }
        if not len(classes):
            forecasts = {"prediction": network[:, MEANS], "deviation": network[:, DEVIATIONS]}
            return columns | {"actual": predictions.actual} | forecasts
        return columns | {
            "actual": classes[predictions.actual],
            "prediction": classes[likeliest(network)],
            **{f"P({state})": column for state, column in zip(classes, network.T, strict=True)},
        }


def publish(result: Validation, folder: RunFolder) -> None:
    """Write the files into a folder that is claimed."""
    from distbn.report.validation import render_validation

    with folder.staging() as scratch:
        header, *rows = result._fold_rows()
        write_csv(scratch / FOLDS, header, rows)
        if result._predictions is not None:
            columns = result._prediction_columns(result._predictions)
            cells = zip(*(column.tolist() for column in columns.values()), strict=True)
            write_csv(scratch / PREDICTIONS, list(columns), cells)
    text = json.dumps(result._record, indent=2, ensure_ascii=False)
    folder.write(FILE_NAME, f"{text}\n".encode(errors="backslashreplace"))
    folder.write(REPORT, render_validation(result._record).encode(errors="backslashreplace"))


def record_of(result: Validation) -> ValidationRecord:
    return result._record
