"""What leads a validation's page: how well the network did, and against what."""

from collections.abc import Iterator

from distbn.data.summary import plural
from distbn.report.cautions import data_cautions
from distbn.report.names import named
from distbn.report.page import sentence, shown
from distbn.validation_record import (
    LINEAR,
    LOG_LIKELIHOOD,
    LOGISTIC,
    MAJORITY,
    MEAN,
    MEASURES,
    NAIVE_BAYES,
    NETWORK,
    NO_ARCS,
    ValidationRecord,
)

_OF_A_CLASS = (
    "The network predicts {} wrongly for {} of the rows. Always guessing the most common class "
    "would be wrong for {}."
)
_OF_A_NUMBER = (
    "The network's prediction of {} is typically off by {}. Always guessing the mean would be off "
    "by {}."
)
_RIVALS = {
    NAIVE_BAYES: "naive Bayes",
    LOGISTIC: "logistic regression",
    LINEAR: "linear regression",
}


def findings(record: ValidationRecord) -> Iterator[str]:
    yield (
        f"The {plural(record['data']['rows'], 'row')} were split into "
        f"{record['settings']['folds']:,} parts, called folds. Each in turn was held out, "
        "to test a network that came from the others."
    )
    if record["calibration"]:
        yield from _prediction(record, _OF_A_CLASS, "error", MAJORITY)
    elif "scatter" in record:
        yield from _prediction(record, _OF_A_NUMBER, "rmse", MEAN)
    gains = _differences(record, LOG_LIKELIHOOD, NO_ARCS)
    if gains:
        better = sum(gain > 0 for gain in gains)
        yield (
            f"In {better:,} of {plural(len(gains), 'fold')}, the network describes the held-out "
            "rows better than a graph without arcs."
        )


def cautions(record: ValidationRecord) -> Iterator[str]:
    yield "The figures hold for new rows from the same source. Elsewhere, they may be worse."
    yield "A network can predict well even if its arcs or their directions are wrong."
    yield from data_cautions(record["data"])


def _prediction(record: ValidationRecord, text: str, measure: str, guess: str) -> Iterator[str]:
    means = {
        method: mean
        for method, spreads in record["summary"].items()
        if measure in spreads and (mean := spreads[measure]["mean"]) is not None
    }

    def figure(method: str) -> str:
        return shown(means.get(method), MEASURES[measure].spec)

    target = named(record["settings"]["target"], record["labels"])
    yield sentence(text, target, figure(NETWORK), figure(guess))
    if rivals := [method for method in _RIVALS if method in means]:
        best = min(rivals, key=means.__getitem__)
        gaps = _differences(record, measure, best)
        wins, losses = sum(gap < 0 for gap in gaps), sum(gap > 0 for gap in gaps)
        yield (
            f"The best standard method that was tried, {_RIVALS[best]}, gets {figure(best)}. The "
            f"network does better than that method in {wins:,} of {plural(len(gaps), 'fold')}, and "
            f"worse in {losses:,}."
        )


def _differences(record: ValidationRecord, measure: str, other: str) -> list[float]:
    """The network's figure less the other's, in each fold that has both."""
    pairs = (
        (fold["figures"][NETWORK][measure], fold["figures"][other][measure])
        for fold in record["folds"]
    )
    return [ours - theirs for ours, theirs in pairs if ours is not None and theirs is not None]
