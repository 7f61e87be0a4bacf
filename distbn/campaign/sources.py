"""Where a cell's rows come from: a network that is sampled, or a data file that may be split."""

import hashlib
import json
import logging
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from distbn.campaign.grid import Dataset, content_key
from distbn.campaign.spec import DataSpec, NetworkSpec, Spec
from distbn.classify.folds import fold_cases
from distbn.classify.held_out import cases_of
from distbn.data.codebook import read_codebook
from distbn.data.evidence import read_held_out
from distbn.data.options import ReadOptions
from distbn.data.read import read_with_uncoded
from distbn.data.sources import open_source
from distbn.data.table import BLANK, Table
from distbn.data.uncoded import Uncoded
from distbn.errors import InputError, listing, unknown
from distbn.graph.dag import Dag
from distbn.limits import MAX_SAMPLE_CELLS
from distbn.model.graph_sources import read_graph
from distbn.model.load import load, standard_networks
from distbn.model.local.stored import regression_record
from distbn.model.model import Model
from distbn.model.network import model_of
from distbn.model.sampling import sample_table
from distbn.registry import ScoreSpec, plugin_digests

CLASSIFIER_FOLDS = 5
TEST_SEED = 2**63  # beyond every seed of a spec

_log = logging.getLogger("distbn")


@dataclass(frozen=True, eq=False)
class Split:
    """What one cell learns from, and what its result is measured against."""

    train: Table
    test: Table | None = None
    truth: Dag | None = None
    target: str | None = None
    population: Model | None = None
    """The network that the rows were drawn from."""
    needs: tuple[str, ...] = ()
    """Which of `blanks`, `weights` and `interventions` a learner must take, in this or any fold."""


@dataclass(frozen=True, eq=False)
class Sampled:
    model: Model
    rows: int
    test_rows: int
    sample_seed: int | None

    def split(self, seed: int, fold: int) -> Split:
        seed = seed if self.sample_seed is None else self.sample_seed
        train = sample_table(self.model, self.rows, seed)
        return Split(train, self._test, self.model.dag, population=self.model)

    @cached_property
    def _test(self) -> Table:
        return sample_table(self.model, self.test_rows, TEST_SEED)


@dataclass(frozen=True, eq=False)
class Whole:
    table: Split

    def split(self, seed: int, fold: int) -> Split:
        return self.table


@dataclass(frozen=True, eq=False)
class Folded:
    """Each seed makes new stratified folds. Bins are cut on the training rows alone."""

    whole: Split
    folds: int
    uncoded: Uncoded

    def split(self, seed: int, fold: int) -> Split:
        counts = self.whole.train.row_counts
        held_out = fold_cases(self._classes, counts, self.folds, seed).held_out(fold)
        table = self.uncoded.binned_on(training := counts - held_out)
        return replace(self.whole, train=cases_of(table, training), test=cases_of(table, held_out))

    @property
    def _classes(self) -> NDArray[np.uint8]:
        table, target = self.whole.train, self.whole.target
        return table.codes[table.names.index(target)] if target else np.zeros(table.rows, np.uint8)


Source = Sampled | Whole | Folded


def open_network(
    entry: NetworkSpec, spec: Spec, score: ScoreSpec, folder: Path
) -> list[tuple[Dataset, Source]]:
    model = _load_network(entry.network, folder)
    if model.regressions and spec.numeric == "bin":
        raise InputError("Its measurements stay numbers. To bin a sample, save it as `data`.")
    sizes = entry.rows or spec.rows or []
    if max(*sizes, spec.test_rows) > (most := MAX_SAMPLE_CELLS // len(model.variables)):
        raise InputError(f"A sample of this network has at most {most:,} rows.")
    content = [_network_key(model), spec.sample_seed, spec.test_rows, *_score_key(score)]
    name, fresh = entry.name or _stem(entry.network), spec.sample_seed is None
    return [
        (
            Dataset(network=name, rows=rows, key=content_key(rows, *content), fresh=fresh),
            Sampled(model, rows, spec.test_rows, spec.sample_seed),
        )
        for rows in sizes
    ]


def open_data(
    entry: DataSpec, spec: Spec, score: ScoreSpec, folder: Path
) -> list[tuple[Dataset, Source]]:
    path, shared = _existing(entry.file, folder), {"numeric": spec.numeric} if spec.numeric else {}
    options = shared | (entry.model_extra or {})
    if isinstance(book := options.get("codebook"), str):  # so that the key holds its content
        options = options | {"codebook": read_codebook(_existing(book, folder))}
    settings = ReadOptions.check(options)
    uncoded = _read_training(path, settings)
    table = uncoded.code()
    test_path = _existing(entry.test, folder) if entry.test else None
    test = _read_test(test_path, table, settings) if test_path else None
    truth = _read_truth(entry.truth, folder, table) if entry.truth else None
    folds = entry.folds or (CLASSIFIER_FOLDS if settings.target and not test else 1)
    if folds > table.cases:
        raise InputError(f"{table.cases:,} rows cannot make {folds} folds.")
    content = [file_hash(path), test_path and file_hash(test_path), truth and truth.arcs, options]
    key = content_key(*content, folds, *_score_key(score))
    name = entry.name or _stem(entry.file)
    dataset = Dataset(network=name, rows=table.cases, key=key, folds=folds)
    whole = Split(table, test, truth, settings.target, needs=_needs(table))
    return [(dataset, Folded(whole, folds, uncoded) if folds > 1 else Whole(whole))]


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_training(path: Path, settings: ReadOptions) -> Uncoded:
    """The columns as `learn` would take them, without an order or rows that have no class."""
    reading, uncoded = read_with_uncoded(path, settings)
    for notice in reading.summary["notices"]:
        _log.warning("%s: %s", path.name, notice)
    return uncoded.with_known_target().without_order()


def _read_test(path: Path, train: Table, settings: ReadOptions) -> Table:
    test = read_held_out(path, train.variables, settings)
    with open_source(path, settings) as source:
        lost = len(source.load([0])[0].codes) - test.rows
    if lost:
        cause = "a state unknown in training" + " or no weight" * train.weighted
        _log.warning("%s: left out %d rows with %s.", path.name, lost, cause)
    blank = dict(zip(test.names, test.codes == BLANK, strict=True))
    if absent := [name for name in test.names if blank[name].all()]:
        raise InputError(f"{path} has no values for: {listing(absent)}.")
    return test.take(np.flatnonzero(~blank[settings.target])) if settings.target else test


def _needs(table: Table) -> tuple[str, ...]:
    has = {
        "blanks": table.has_blanks,
        "weights": table.weighted,
        "interventions": table.intervened is not None,
    }
    return tuple(name for name in has if has[name])


def _read_truth(name: str, folder: Path, table: Table) -> Dag:
    if name.lower().endswith(".csv"):  # a list of arcs leaves out the variables that have none
        given = read_graph(_existing(name, folder))
        given.require_columns(table.names)
        return given.dag(table.names)
    truth = _load_network(name, folder).dag
    if odd := sorted(set(truth.nodes) ^ set(table.names)):
        raise InputError(f"The table and its truth {name} do not share: {listing(odd)}.")
    return truth


def _load_network(name: str, folder: Path) -> Model:
    """A bare name is a standard network, whatever lies in the folder."""
    standard = standard_networks()
    if name.lower() in standard:
        return model_of(load(standard[name.lower()]))
    if name == Path(name).stem and not (folder / name).exists():
        raise unknown("network", name, standard)
    return model_of(load(_existing(name, folder)))


def _score_key(score: ScoreSpec) -> list[object]:
    penalty = [score.penalty] if score.penalty else []
    return [score.name, score.ess, *plugin_digests(score).values(), *penalty]


def _network_key(model: Model) -> str:
    tables = hashlib.sha256()
    for name in model.dag.nodes:
        if name in model.tables:
            tables.update(model.tables[name].tobytes())
        else:
            tables.update(json.dumps(regression_record(model.regressions[name], False)).encode())
    states = {name: variable.states for name, variable in model.variables.items()}
    return content_key(states, model.dag.arcs, tables.hexdigest())


def _existing(name: str, folder: Path) -> Path:
    path = folder / Path(name).expanduser()
    if not path.exists():
        raise InputError(f"{path} does not exist. --data-dir says where a spec's files are.")
    return path


def _stem(name: str) -> str:
    return Path(Path(name).name.removesuffix(".gz")).stem
