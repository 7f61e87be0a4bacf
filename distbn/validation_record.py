"""The content of validation.json. docs/validation.md describes it."""

from typing import Any, NamedTuple, NotRequired, TypedDict

from distbn.record import DataRecord

FILE_NAME, FORMAT, VERSION = "validation.json", "distbn validation", 1

NETWORK, NO_ARCS = "network", "no_arcs"
MAJORITY, NAIVE_BAYES, LOGISTIC = "majority_class", "naive_bayes", "logistic_regression"
CLASSIFIERS = {
    NETWORK: "Network",
    MAJORITY: "Majority class",
    NAIVE_BAYES: "Naive Bayes",
    LOGISTIC: "Logistic regression",
}
"""The methods that predict a class, and their titles."""
MEAN, LINEAR = "mean", "linear_regression"
REGRESSIONS = {NETWORK: "Network", MEAN: "Mean", LINEAR: "Linear regression"}
"""Those that predict a measurement."""
GRAPHS = {NETWORK: "Network", NO_ARCS: "No arcs"}
"""Those that have a log-likelihood."""


class Measure(NamedTuple):
    title: str
    spec: str


LOG_LIKELIHOOD = "log_likelihood"
CLASS_MEASURES = {
    "error": Measure("Error", ".1%"),
    "auc": Measure("AUC", ".3f"),
    "brier": Measure("Brier score", ".3f"),
    "log_loss": Measure("Log-loss", ".3f"),
}
COVERED = 0.95
"""The probability of a predictive interval."""
NUMBER_MEASURES = {
    "rmse": Measure("RMSE", ",.4g"),
    "r2": Measure("R²", ".3f"),
    "coverage": Measure(f"In the {COVERED:.0%} interval", ".1%"),
}
MEASURES = {LOG_LIKELIHOOD: Measure("Log-likelihood", ",.3f"), **CLASS_MEASURES, **NUMBER_MEASURES}

Figures = dict[str, float | None]
"""By measure. None where one is not defined."""


class FoldRecord(TypedDict):
    fold: int  # from 1
    rows: int  # held out
    weight: float  # of those
    predicted_weight: float  # of those whose target is predicted
    unseen_rows: int  # predicted rows with a state that no training row has
    arcs: list[list[str]]
    seconds: float
    stopped_because: str
    warnings: list[str]
    figures: dict[str, Figures]  # by method


class Spread(TypedDict):
    mean: float | None
    sd: float | None


class CalibrationPoint(TypedDict):
    predicted: float
    observed: float
    weight: float


class Calibration(TypedDict):
    state: str | None  # None: each row's likeliest class
    curves: dict[str, list[CalibrationPoint]]  # by method


class ValidationRecord(TypedDict):
    format: str
    version: int
    summary: dict[str, dict[str, Spread]]  # by method, then by measure
    classes: list[str]
    confusion: list[list[float]]  # the network's, as weights at [class, prediction]
    calibration: Calibration | None
    scatter: NotRequired[list[list[float]]]  # some rows' predicted and actual measured target
    caveats: list[str]
    folds: list[FoldRecord]
    settings: dict[str, Any]
    data: DataRecord
    labels: dict[str, str]  # of the variables that have one
    versions: dict[str, str]


def predictors(record: ValidationRecord) -> tuple[dict[str, str], dict[str, Measure]]:
    """The methods and the measures of its target."""
    return (REGRESSIONS, NUMBER_MEASURES) if "scatter" in record else (CLASSIFIERS, CLASS_MEASURES)


def with_spread(record: ValidationRecord, method: str, measure: str) -> str:
    """A figure as people read it, such as `0.812 ± 0.031`."""
    spread, spec = record["summary"][method][measure], MEASURES[measure].spec
    numbers = (format(each, spec) for each in (spread["mean"], spread["sd"]) if each is not None)
    return " ± ".join(numbers) or "–"


def describe_pipeline(record: ValidationRecord) -> str:
    settings, columns = record["settings"], record["data"]["columns"]
    learner = settings["learner"]
    text = f"{learner} ({settings['algorithm']})" if learner else "a fixed graph"
    methods = sorted({each["detail"] for each in columns if each["treatment"] == "binned"})
    kept = any(each["treatment"] == "gaussian" for each in columns)
    return text + f", bins: {', '.join(methods)}" * bool(methods) + ", Gaussian numbers" * kept
