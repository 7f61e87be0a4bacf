"""From the replies of one graph, or of a weighted set, to estimates with ranges and intervals."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real

import numpy as np
from numpy.typing import NDArray

from cluster.opening import open_pool
from distbn.data.table import Variable
from distbn.errors import InputError, listing
from distbn.model.arcs import CONSENSUS_COMMANDS
from distbn.model.graph_set import GraphSet, SavedGraphs
from distbn.model.model import FEW_ROWS, Model
from distbn.model.queries.evidence import impossible
from distbn.model.queries.graphs import intervene
from distbn.model.queries.question import Question, Reply, ask
from distbn.model.queries.support import weakest_support
from distbn.version import release

DRAWS = 2_000
"""For an interval of up to 95%. A wider one gets as many in each tail, up to MOST_DRAWS."""
MOST_DRAWS = 20_000
MOST_DRAWN_NUMBERS = 50_000_000
NOTABLE_ERROR = 0.005
"""Of a probability, or in two deviations of a measurement. Beside measurements much is sampled
with far less, and a warning would only distract."""

NO_ROWS = (
    "This network is stored without the rows behind its tables. To get them, fit it to its data: "
    "distbn fit NETWORK DATA --out DIR."
)
NO_GRAPHS = (
    "This network is stored without an ensemble's members. For the folder of an older ensemble, "
    "repeat its command with --resume, which adds them and learns nothing again."
)
NOT_A_SET = "--average needs the folder of an ensemble or a posterior, and this is one network."

Numbers = NDArray[np.float64]
Measure = Callable[[Numbers], Numbers]
"""From the parts' figures along the last axis to those that are reported."""


@dataclass(frozen=True)
class Source:
    """What a network has to answer with."""

    model: Model
    graphs: SavedGraphs | None = None
    command: str | None = None
    """Of the run that it comes from, if that is known."""

    def averaged(self, average: bool | None, with_interval: bool = False) -> GraphSet | None:
        """The graphs to average over: by default a posterior's, and for an interval any."""
        of_many = self.command in CONSENSUS_COMMANDS
        by_default = with_interval and bool(self.graphs or of_many)
        by_default |= bool(self.graphs and self.graphs.posterior)
        if not (by_default if average is None else average):
            return None
        if self.graphs is None:
            raise InputError(NO_GRAPHS if of_many else NOT_A_SET)
        if (graphs := self.graphs()).variables != self.model.variables:
            raise InputError("The folder's graphs are those of another network. Pass --no-average.")
        return graphs


@dataclass(frozen=True)
class Settings:
    """The keywords that `query` and `effect` share."""

    interval: float | None = None
    equivalent: bool | None = None
    average: bool | None = None
    strict: bool = False
    seed: int = 0
    workers: int | None = None
    address: str | None = None

    def __post_init__(self) -> None:
        level = self.interval
        if level is not None and not (isinstance(level, Real) and 0 < level < 1):
            raise InputError(f"--interval is between 0 and 1, such as 0.95, not {level!r}.")
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"--seed is a whole number, 0 or more, not {self.seed!r}.")
        if self.workers is not None and (
            not isinstance(self.workers, Integral) or self.workers < 1
        ):
            raise InputError(f"--workers is a whole number, 1 or more, not {self.workers!r}.")

    @property
    def draws(self) -> int:
        if self.interval is None:
            return 0
        return min(max(DRAWS, round(DRAWS * 0.05 / (1 - self.interval))), MOST_DRAWS)


@dataclass(frozen=True)
class Estimates:
    columns: dict[str, Numbers]
    """`estimate`, and those that apply of `min` and `max`, `lower` and `upper`."""
    errors: Numbers
    """Of the parts' figures."""
    scales: Numbers
    notes: list[str]
    """What is needed to read the figures."""
    warnings: list[str]
    """Why they may mislead."""


def estimate(
    source: Source, question: Question, settings: Settings, measure: Measure = np.asarray
) -> Estimates:
    _check_size(source.model, question, settings)
    if graphs := source.averaged(settings.average, bool(settings.interval)):
        found = _of_graphs(graphs, question, settings, measure)
    else:
        found = _of_one_graph(source.model, question, settings, measure)
    if sampled := bool(found.errors.any()):
        _say_sampled(found, bool(source.model.regressions))
    found.warnings.extend(_few_rows(source.model, question, settings, sampled))
    return found


def _say_sampled(found: Estimates, with_measurements: bool) -> None:
    if not with_measurements:
        found.warnings.append(
            "Too large for exact inference, so this answer is sampled. The standard error of each "
            f"probability is at most {found.errors.max():.2g}."
        )
    elif (found.errors > 2 * NOTABLE_ERROR * found.scales).any():
        found.warnings.append("This answer is sampled, and only roughly: mind its standard errors.")
    else:
        found.notes.append(
            "No formula gives this answer. The standard error is that of sampling it."
        )


def _check_size(model: Model, question: Question, settings: Settings) -> None:
    cells = sum(part.size(model) for part in question.parts)
    if cells * settings.draws > MOST_DRAWN_NUMBERS:
        raise InputError(
            f"That would be {cells:,} intervals; the limit is "
            f"{MOST_DRAWN_NUMBERS // settings.draws:,}. Ask about fewer variables at once."
        )


def _of_one_graph(
    model: Model, question: Question, settings: Settings, measure: Measure
) -> Estimates:
    """The range and the interval hold for whichever of the equivalent graphs is the causal one."""
    if settings.interval and model.rows is None:
        raise InputError(f"Cannot give an interval. {NO_ROWS}")
    replies = ask(model, question, settings.draws)
    for part, each in zip(question.parts, replies[0].found, strict=True):
        if np.isnan(each.figures).any():
            raise impossible(model, part.given)
    figures = np.array([measure(reply.figures) for reply in replies])
    least, most = np.fmin.reduce(figures), np.fmax.reduce(figures)
    found = Estimates(
        {"estimate": figures[0]},
        replies[0].errors,
        replies[0].scales,
        [],
        _sampled_draws(replies, bool(model.regressions)),
    )
    if len(replies) > 1 or (settings.equivalent and question.intervened):
        found.columns.update(min=least, max=most)
    if len(replies) > 1:
        arcs = listing(map(" -> ".join, sorted({arc for each in replies for arc in each.turned})))
        found.notes.append(
            f"The data leave open the direction of {arcs}, so the range is over equivalent graphs."
        )
        found.warnings.append(
            f"The answer depends on directions that the data cannot tell: {arcs}. If you know "
            "them, state them with --knowledge or distbn fit."
        )
    if not all(reply.exact for reply in replies):
        found.notes.append(
            "An arc between a measurement and a discrete variable turns only approximately, so "
            "the range is rough."
        )
    if level := settings.interval:
        ends = [_ends(measure(each.draws), np.ones(len(each.draws)), level) for each in replies]
        lower, upper = zip(*ends, strict=True)
        found.columns["lower"] = np.fmin.reduce([least, *lower])
        found.columns["upper"] = np.fmax.reduce([most, *upper])
        held = "over the equivalent graphs" if len(replies) > 1 else "taking the graph as right"
        found.notes.append(
            f"The interval is from draws of the {_parameters(model.variables)}, {held}."
        )
    return found


def _of_graphs(
    graphs: GraphSet, question: Question, settings: Settings, measure: Measure
) -> Estimates:
    """Within a graph, every choice of parents that its class leaves open counts alike."""
    shares = graphs.shares
    task = partial(_ask_one_of_many, question, np.ceil(shares * settings.draws).astype(int))
    workers = settings.workers or (None if settings.address else 1)
    with open_pool(workers, settings.address, release) as pool:
        by_graph = graphs.map(task, pool)
    replies = [reply for some in by_graph for reply in some]
    weights = np.repeat(shares, list(map(len, by_graph))) * [reply.share for reply in replies]
    by_part = zip(
        question.parts, zip(*(reply.found for reply in replies), strict=True), strict=True
    )
    mean = measure(np.concatenate([part.average(each, weights) for part, each in by_part]))
    scales = np.average([reply.scales for reply in replies], 0, weights)
    errors = np.average([reply.errors for reply in replies], 0, weights)
    note = f"Averaged over the run's graphs, of which {len(shares):,} are distinct."
    found = Estimates(
        {"estimate": mean}, errors, scales, [note], _sampled_draws(replies, graphs.has_measurements)
    )
    if undecided := shares[[len(some) > 1 for some in by_graph]].sum():
        found.notes.append(
            f"In {undecided:.0%} of the graphs the data leave open a direction on which the answer "
            "depends, and each possibility counts alike. --no-average gives the range for the "
            "run's own network."
        )
    if level := settings.interval:
        sizes = [len(reply.draws) for reply in replies]
        draws = measure(np.vstack([reply.draws for reply in replies]))
        lower, upper = _ends(draws, np.repeat(weights / sizes, sizes), level)
        found.columns.update(lower=np.fmin(lower, mean), upper=np.fmax(upper, mean))
        found.notes.append(
            f"The interval is from draws of both the graph and its {_parameters(graphs.variables)}."
        )
    return found


def _ask_one_of_many(
    question: Question, draws: NDArray[np.int64], model: Model, number: int
) -> list[Reply]:
    return ask(model, question, int(draws[number]), number)


def _ends(draws: Numbers, weights: Numbers, level: float) -> tuple[Numbers, Numbers]:
    """The central interval, for each column of draws. Those that are NaN do not count."""
    order = draws.argsort(axis=0, kind="stable")
    ordered = np.take_along_axis(draws, order, axis=0)
    below = np.where(np.isnan(ordered), 0, weights[order]).cumsum(axis=0)

    def quantile(share: float) -> Numbers:
        places = (below >= share * below[-1]).argmax(axis=0, keepdims=True)
        return np.take_along_axis(ordered, places, axis=0)[0]

    return quantile((1 - level) / 2), quantile((1 + level) / 2)


def _parameters(variables: Mapping[str, Variable]) -> str:
    return "parameters" if any(each.gaussian for each in variables.values()) else "tables"


def _sampled_draws(replies: list[Reply], with_measurements: bool) -> list[str]:
    if with_measurements:
        caution = (
            "Each draw's answer is sampled, which makes some intervals wider than they need be."
        )
        return [caution] if any(reply.rough for reply in replies) else []
    if not (noise := max(reply.noise for reply in replies)):
        return []
    return [
        "Too large for exact inference under every draw, so the interval is rough: each draw's "
        f"answer has a standard error of about {noise:.2g}."
    ]


def _few_rows(model: Model, question: Question, settings: Settings, sampled: bool) -> list[str]:
    if model.rows is None:
        return []
    model = intervene(model, question.intervened)
    # More sampling of a large network would take as long again.
    treatments = question.intervened, not sampled or bool(model.regressions)
    rows, name = min(
        weakest_support(model, part.targets, part.given, *treatments) for part in question.parts
    )
    if round(rows) >= FEW_ROWS:
        return []
    advice = "" if settings.interval else " --interval 0.95 shows how uncertain it is."
    kind = "table" if name in model.tables else "regression"
    return [f"The answer rests on very few rows: {round(rows)} in the {kind} of {name}.{advice}"]
