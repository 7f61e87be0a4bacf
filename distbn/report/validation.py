"""report.html of a validation."""

from markupsafe import Markup

from distbn.report.chart import Point, Series, chart
from distbn.report.inputs import data_section, introduced
from distbn.report.page import (
    Section,
    explained,
    render_page,
    side_by_side,
    subheading,
    table,
    warning_box,
)
from distbn.report.privacy import file_name, without_source
from distbn.report.settings import settings_section
from distbn.report.validation_findings import cautions, findings
from distbn.validation_record import (
    CLASSIFIERS,
    GRAPHS,
    LOG_LIKELIHOOD,
    MAJORITY,
    MEASURES,
    NETWORK,
    Calibration,
    ValidationRecord,
    describe_pipeline,
    predictors,
    with_spread,
)

MOST_CLASSES = 30
"""In a table of confusions that is shown."""

_GREY = "#9aa6b2"
_FORMATS = {measure.title: measure.spec for measure in MEASURES.values()}
_MEANINGS = {
    "error": "The share of the rows whose likeliest class is not their actual one.",
    "auc": "The chance that a row which is in a class gets a higher probability of that class than "
    "a row which is not. 0.5 is no better than guessing, and 1 is perfect.",
    "brier": "The mean squared error of the probabilities. Lower is better.",
    "log_loss": "Minus the mean logarithm of the actual class's probability. Lower is better, and "
    "being sure and wrong costs most.",
    "rmse": "The typical error, in the target's units.",
    "r2": "1 is a perfect prediction, and 0 is no better than always guessing the mean.",
    "coverage": "The share of the rows whose actual value lies in the predicted interval. A share "
    "below the interval's own means that it is too narrow.",
}


def render_validation(record: ValidationRecord) -> str:
    settings, sections, shown = record["settings"], [], [LOG_LIKELIHOOD]
    if calibration := record["calibration"]:
        sections += [_prediction_section(record), _calibration_section(calibration)]
        shown = ["error", "auc"]
    elif "scatter" in record:
        sections.append(_measurement_section(record))
        shown = ["rmse", "r2"]
    sections += [
        _likelihood_section(record),
        _folds_section(record),
        data_section(record["data"], record["labels"]),
        settings_section({"command": "validate", **record}),
    ]
    headline = {
        "Rows": record["data"]["rows"],
        "Folds": settings["folds"],
    }
    for name in shown:
        headline[MEASURES[name].title] = with_spread(record, NETWORK, name)
    headline["What was tested"] = describe_pipeline(record)
    title = f"Validation on {file_name(record['data']['source'])}"
    source = record["data"]["source"]
    warning = warning_box([without_source(each, source) for each in record["caveats"]])
    return render_page(
        title, headline, sections, warning, list(findings(record)), list(cautions(record))
    )


def _prediction_section(record: ValidationRecord) -> Section:
    target = introduced(record["settings"]["target"], record["labels"])
    text = (
        f"The target is “{target}”. "
        "Each row is predicted by bins, arcs and tables that come from the other folds alone. A "
        "figure is the mean over the rows ± the standard deviation among the folds."
    )
    baselines = (
        "The other methods use the same folds. Naive Bayes sees the variables as the network does, "
        "and logistic regression sees the original numbers."
    )
    parts = [text, _methods_table(record), baselines]
    if len(record["classes"]) <= MOST_CLASSES:
        parts += [subheading("The network's predictions, by class"), _confusion_table(record)]
    return Section("Prediction", parts)


def _measurement_section(record: ValidationRecord) -> Section:
    target = introduced(record["settings"]["target"], record["labels"])
    text = (
        f"The target is “{target}”. Each row is predicted by a network that comes from the other "
        "folds alone. A figure is the mean ± the standard deviation among the folds."
    )
    pairs = [Point(predicted, actual) for predicted, actual in record["scatter"]]
    ends = min(each.x for each in pairs), max(each.x for each in pairs)
    diagonal = Series("Exact", [(end, end) for end in ends], "dashed", colour=_GREY)
    rows = Series("Held-out rows", pairs, line=None, marker="dot")
    plot = chart([rows, diagonal], "The network's prediction", "Actual value")
    return Section("Prediction", [text, _methods_table(record), plot])


def _methods_table(record: ValidationRecord) -> Markup:
    methods, measures = predictors(record)
    rows = [
        [title, *(with_spread(record, method, name) for name in measures)]
        for method, title in methods.items()
    ]
    figures = table(["Method", *(measure.title for measure in measures.values())], rows)
    return explained(figures, {each.title: _MEANINGS[name] for name, each in measures.items()})


def _confusion_table(record: ValidationRecord) -> Markup:
    predicted = [f"Predicted {state}" for state in record["classes"]]
    rows = [
        [state, *weights, weights[place] / sum(weights) if any(weights) else None]
        for place, (state, weights) in enumerate(
            zip(record["classes"], record["confusion"], strict=True)
        )
    ]
    spec = ",.1f" if "effective_rows" in record["data"] else ",.0f"
    formats = dict.fromkeys(predicted, spec) | {"Right": ".1%"}
    return table(["Class", *predicted, "Right"], rows, formats)


def _calibration_section(calibration: Calibration) -> Section:
    state = calibration["state"]
    subject = "the predicted class" if state is None else f"“{state}”"
    curves = [
        Series(
            title,
            [Point(each["predicted"], each["observed"]) for each in calibration["curves"][method]],
            marker="dot",
        )
        for method, title in CLASSIFIERS.items()
        if method != MAJORITY
    ]
    # The last is drawn on top, so the diagonal comes first.
    diagonal = Series("Calibrated", [(0, 0), (0.5, 0.5), (1, 1)], "dashed", colour=_GREY)
    plot = chart([diagonal, *curves], "Predicted probability", "Observed share")
    rows = [list(each.values()) for each in calibration["curves"][NETWORK]]
    formats = {"Network's probability": ".3f", "Observed share": ".3f", "Rows": ",.0f"}
    text = (
        f"The held-out rows are sorted by the probability of {subject}, and put into about ten "
        "groups of equal size. On the diagonal, the predicted probability matches the observed "
        "share. Below the diagonal, the prediction is too high."
    )
    return Section("Calibration", [text, side_by_side(plot, table(list(formats), rows, formats))])


def _likelihood_section(record: ValidationRecord) -> Section:
    text = (
        "The logarithm of the probability or density of a whole held-out row, in nats. Higher is "
        "better. Runs can be compared only at equal bins, units and columns, since fewer "
        "states or larger units make every row more probable."
    )
    rows = [[title, with_spread(record, each, LOG_LIKELIHOOD)] for each, title in GRAPHS.items()]
    return Section("Log-likelihood", [text, table(["Graph", "Log-likelihood"], rows)])


def _folds_section(record: ValidationRecord) -> Section:
    measures = list(record["summary"][NETWORK])
    header = ["Fold", "Rows", "Arcs", *(MEASURES[name].title for name in measures)]
    rows = [
        [
            fold["fold"],
            fold["rows"],
            len(fold["arcs"]),
            *map(fold["figures"][NETWORK].get, measures),
        ]
        for fold in record["folds"]
    ]
    text = "The network's figures in each fold. folds.csv has those of the baselines too."
    return Section("Folds", [text, table(header, rows, _FORMATS)])
