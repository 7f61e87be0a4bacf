"""From a spec file to a campaign, with all checks made before any cell runs."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from distbn.campaign.entries import expand_entry
from distbn.campaign.grid import Dataset, Grid, OwnMetric, Variant, content_key
from distbn.campaign.learner import Learner
from distbn.campaign.own_metrics import open_metric
from distbn.campaign.sources import Source, open_data, open_network
from distbn.campaign.spec import MAX_CELLS, EntrySpec, Spec, read_spec, spec_error
from distbn.errors import InputError, listing, unknown
from distbn.plugins import Plugin
from distbn.registry import SEARCH_SCORES, ScoreSpec, find_score
from distbn.run.pareto_options import PICKS, checked_pick

BUDGETS = ("generations", "time_limit", "max_evaluations")

_log = logging.getLogger("distbn")


@dataclass(frozen=True)
class Campaign:
    """The grid, with a source for each dataset, a learner for each variant, and its metrics."""

    grid: Grid
    sources: Sequence[Source]
    learners: Sequence[Learner]
    score: ScoreSpec
    metrics: Sequence[Plugin]


class _Faults(list[str]):
    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.append(f"{place}: {error}")


def plan_campaign(path: Path, data_dir: Path | None = None) -> Campaign:
    spec, text = read_spec(path)
    folder, faults = path.absolute().parent, _Faults()
    with faults.at("score"):
        score = find_score(spec.score, spec.ess, folder, SEARCH_SCORES)
        score = replace(score, penalty=spec.penalty)
        score.load()
    if faults:
        raise spec_error(path, faults)
    opened = _open_sources(spec, score, data_dir or path.parent, faults)
    datasets, incomplete = [dataset for dataset, _ in opened], bool(faults)
    variants, learners = [], []
    for number, entry in enumerate(spec.algorithms, 1):
        with faults.at(f"algorithms, entry {number}"):
            # `on` may name a table that could not be opened.
            places = [] if entry.on and incomplete else _places(entry, datasets)
            for name, learner in list(expand_entry(entry, spec, folder)):
                variants.append(_variant(name, learner, entry, spec, places))
                learners.append(learner)
    title = spec.title or path.stem
    grid = Grid(title=title, score=score.name, datasets=datasets, variants=variants, spec=text)
    grid.metrics, plugins = _open_metrics(spec, folder, faults)
    campaign = Campaign(grid, [source for _, source in opened], learners, score, plugins)
    _check_grid(grid, faults)
    with _without_notices():
        _check_learners(campaign, faults)
    if faults:
        raise spec_error(path, faults)
    _warn_of_ignored_options(spec, campaign)
    return campaign


def _open_sources(
    spec: Spec, score: ScoreSpec, folder: Path, faults: _Faults
) -> list[tuple[Dataset, Source]]:
    opened = []
    for network in spec.networks:
        with faults.at(f"networks, {network.network}"):
            opened += open_network(network, spec, score, folder)
    for data in spec.data:
        with faults.at(f"data, {data.file}"):
            opened += open_data(data, spec, score, folder)
    return opened


def _open_metrics(
    spec: Spec, folder: Path, faults: _Faults
) -> tuple[list[OwnMetric], list[Plugin]]:
    metrics: list[OwnMetric] = []
    plugins = []
    for entry in spec.metrics:
        with faults.at(f"metrics, {entry.function}"):
            metric, plugin = open_metric(entry, folder, metrics)
            metrics.append(metric)
            plugins.append(plugin)
    return metrics, plugins


def _places(entry: EntrySpec, datasets: Sequence[Dataset]) -> list[int]:
    names = [(each.network, each.title) for each in datasets]
    known = dict.fromkeys(name for pair in names for name in pair)
    for name in entry.on or ():
        if name not in known:
            raise unknown("table in `on`:", name, known)
    return [place for place, pair in enumerate(names) if not entry.on or set(pair) & set(entry.on)]


def _variant(name: str, learner: Learner, entry: EntrySpec, spec: Spec, on: list[int]) -> Variant:
    former = learner.former_content(entry.model_fields_set)
    return Variant(
        name=name,
        key=content_key(entry.kind, learner.content()),
        settings={entry.kind: learner.method, **learner.options},
        datasets=on,
        seeds=entry.seeds or spec.seeds,
        timeout=entry.timeout or spec.timeout,
        former_key=former and content_key(entry.kind, former),
    )


def _check_grid(grid: Grid, faults: _Faults) -> None:
    names = [each.title for each in grid.datasets], [each.name for each in grid.variants]
    for kind, listed in zip(("tables", "algorithms"), names, strict=True):
        if twice := [name for name, count in Counter(listed).items() if count > 1]:
            faults.append(f"Several {kind} are called {listing(twice)}. Give each its own `name`.")
    if grid.size > MAX_CELLS:
        faults.append(f"It has {grid.size:,} cells; the limit is {MAX_CELLS:,}. Split it.")


def _check_learners(campaign: Campaign, faults: _Faults) -> None:
    """Each learner on each of its tables, until its first fault."""
    grid, refused = campaign.grid, set()
    for place, (dataset, source) in enumerate(zip(grid.datasets, campaign.sources, strict=True)):
        with faults.at(dataset.title):
            split = source.split(0, 0)
            campaign.score.suited_to(split.train)
            for variant, learner in zip(grid.variants, campaign.learners, strict=True):
                if place in variant.datasets and variant.name not in refused:
                    try:
                        learner.check(split)
                    except InputError as error:
                        faults.append(f"{variant.name} on {dataset.title}: {error}")
                        refused.add(variant.name)


@contextmanager
def _without_notices() -> Iterator[None]:
    """Without this, every learner would repeat the same notices about a table."""
    level = _log.level
    _log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        _log.setLevel(level)


def _warn_of_ignored_options(spec: Spec, campaign: Campaign) -> None:
    names = [each.name for each in campaign.grid.variants]
    named = list(zip(names, campaign.learners, strict=True))
    for limit in (*BUDGETS, "max_parents", "penalty"):
        free = [name for name, learner in named if limit not in learner.options]
        if getattr(spec, limit) is not None and free:
            verb = "is" if len(free) == 1 else "are"
            _log.warning(
                f"The spec's `{limit}` does not bind {listing(free)}, which {verb} not given it."
            )
    if idle := [name for name, learner in named if learner.score and learner.score.ignores_ess]:
        _log.warning("`ess` has no effect on %s, whose score has no such prior.", listing(idle))
    picks = {name: checked_pick(learner.options.get("pick", 0)) for name, learner in named}
    if by_row := [name for name, pick in picks.items() if pick not in (0, *PICKS)]:
        _log.warning("The `pick` of %s fails in each cell whose front is shorter.", listing(by_row))
