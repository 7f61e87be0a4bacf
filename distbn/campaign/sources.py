"""Where a cell's rows come from: a network that is sampled, or a data file that may be split."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from distbn.campaign.grid import Dataset, content_key
from distbn.campaign.spec import DataSpec, NetworkSpec, Spec
from distbn.data.coding import code_table
from distbn.data.column import Mask
from distbn.data.evidence import read_evidence
from distbn.data.load import load_observations
from distbn.data.options import ReadOptions
from distbn.data.plan import Plan, plan_columns
from distbn.data.read import read_quietly
from distbn.data.rows import incomplete_rows
from distbn.data.table import Table, stratified_folds
from distbn.errors import InputError, listing, unknown
from distbn.graph.dag import Dag
from distbn.limits import MAX_SAMPLE_CELLS
from distbn.model.load import load, standard_networks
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
    plans: Sequence[Plan]
    settings: ReadOptions

    def split(self, seed: int, fold: int) -> Split:
        held_out = stratified_folds(self._classes, self.folds, seed) == fold
        seen = code_table(_rows_of(self.plans, ~held_out), self.settings, {})
        cuts = {each.name: each.cuts for each in seen.variables if each.cuts is not None}
        table = code_table(self.plans, self.settings, cuts)
        train, test = table.take(np.flatnonzero(~held_out)), table.take(np.flatnonzero(held_out))
        return replace(self.whole, train=train, test=test)

    @property
    def _classes(self) -> NDArray[np.uint8]:
        table, target = self.whole.train, self.whole.target
        return table.codes[table.names.index(target)] if target else np.zeros(table.rows, np.uint8)


Source = Sampled | Whole | Folded


def open_network(
    entry: NetworkSpec, spec: Spec, score: ScoreSpec, folder: Path
) -> list[tuple[Dataset, Source]]:
    model = _load_network(entry.network, folder)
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


def open_data(entry: DataSpec, score: ScoreSpec, folder: Path) -> list[tuple[Dataset, Source]]:
    path, options = _existing(entry.file, folder), entry.model_extra or {}
    settings = ReadOptions.check(options)
    plans = _plans(path, settings)
    table = code_table(plans, settings, {})
    test_path = _existing(entry.test, folder) if entry.test else None
    test = _read_test(test_path, table, options) if test_path else None
    truth = _read_truth(entry.truth, folder, table) if entry.truth else None
    folds = entry.folds or (CLASSIFIER_FOLDS if settings.target and not test else 1)
    if folds > table.rows:
        raise InputError(f"{table.rows:,} rows cannot make {folds} folds.")
    content = [file_hash(path), test_path and file_hash(test_path), truth and truth.arcs, options]
    key = content_key(*content, folds, *_score_key(score))
    name = entry.name or _stem(entry.file)
    dataset = Dataset(network=name, rows=table.rows, key=key, folds=folds)
    whole = Split(table, test, truth, settings.target)
    return [(dataset, Folded(whole, folds, plans, settings) if folds > 1 else Whole(whole))]


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _plans(path: Path, settings: ReadOptions) -> list[Plan]:
    """The columns as `learn` would take them, without the rows that have no class."""
    for notice in read_quietly(path, settings).summary["notices"]:
        _log.warning("%s: %s", path.name, notice)
    plans = [p for p in plan_columns(load_observations(path, settings), settings) if not p.useless]
    columns = [plan.column for plan in plans]
    needed = [c for c in columns if settings.missing == "drop" or c.name == settings.target]
    return _rows_of(plans, ~incomplete_rows(needed)) if needed else plans


def _rows_of(plans: Sequence[Plan], rows: Mask) -> list[Plan]:
    return [replace(plan, column=plan.column.take(rows)) for plan in plans]


def _read_test(path: Path, train: Table, options: dict[str, Any]) -> Table:
    codes = read_evidence(path, train.variables, missing_as_state=True, **options)
    usable = (codes >= 0).all(axis=0)
    if not usable.any():
        raise InputError(f"No row of {path} has a known state in every training column.")
    if lost := int((~usable).sum()):
        _log.warning("%s: left out %d rows with a state unknown in training.", path.name, lost)
    return Table(train.variables, codes[:, usable].astype(np.uint8))


def _read_truth(name: str, folder: Path, table: Table) -> Dag:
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
    return [score.name, score.ess, *plugin_digests(score).values()]


def _network_key(model: Model) -> str:
    tables = hashlib.sha256(b"".join(model.tables[name].tobytes() for name in model.dag.nodes))
    states = {name: variable.states for name, variable in model.variables.items()}
    return content_key(states, model.dag.arcs, tables.hexdigest())


def _existing(name: str, folder: Path) -> Path:
    path = folder / Path(name).expanduser()
    if not path.exists():
        raise InputError(f"{path} does not exist. --data-dir says where a spec's files are.")
    return path


def _stem(name: str) -> str:
    return Path(Path(name).name.removesuffix(".gz")).stem
