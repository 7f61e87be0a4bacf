"""The grid of cells. It is stored as campaign.json, and holds no data and no code."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, Field, model_validator

from distbn.campaign.journal import Journal, Record


def content_key(*parts: object) -> str:
    """A hash of plain values that does not depend on the order of keys, or on 1 against 1.0."""
    plain = json.loads(json.dumps(parts, default=str), parse_float=_number)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()[:32]


def _number(text: str) -> float | int:
    return int(number) if (number := float(text)).is_integer() else number


class Dataset(BaseModel):
    """A network sampled at one size, or a data file."""

    network: str
    rows: int
    key: str
    """A hash of its content, and of how results on it are measured."""
    folds: int = 1
    fresh: bool = False
    """Whether each seed draws a sample of its own."""

    @property
    def title(self) -> str:
        return f"{self.network}-{self.rows}"


class Variant(BaseModel):
    """An algorithm with one choice of settings."""

    name: str
    key: str
    settings: dict[str, Any]
    datasets: list[int]
    seeds: list[int]
    timeout: float | None = None
    former_key: str | None = None
    """An ensemble's key in release 0.1, where the spec's budgets did not bind it."""


class OwnMetric(BaseModel):
    """A metric that the spec gives as a function."""

    name: str = Field(pattern=r"^\w+$")
    key: str
    better: Literal["higher", "lower"] | None = None


class Cell(NamedTuple):
    """One run. `dataset` and `variant` are places in the grid's lists."""

    dataset: int
    seed: int
    fold: int
    variant: int


class Shard(BaseModel):
    """The part of a grid that one task of a job array runs."""

    number: int
    total: int
    replaces: str | None = None
    """The fingerprint of the grid that the campaign's folder held when this shard last began."""


class Grid(BaseModel, populate_by_name=True):
    format: Literal["distbn campaign"] = "distbn campaign"
    version: Literal[1] = 1
    title: str
    score: str
    datasets: list[Dataset]
    variants: list[Variant] = Field(validation_alias="contenders", serialization_alias="contenders")
    metrics: list[OwnMetric] = []
    spec: str
    shard: Shard | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        """A stored one may have been edited."""
        places = {place for each in self.variants for place in each.datasets}
        if not places <= set(range(len(self.datasets))):
            raise ValueError("An algorithm is on a table that the grid lacks.")
        return self

    @property
    def size(self) -> int:
        return sum(
            len(each.seeds) * sum(self.datasets[place].folds for place in each.datasets)
            for each in self.variants
        )

    def cells(self) -> Iterator[Cell]:
        """Cells on the same rows come together, so that a worker draws each sample once."""
        for place, dataset in enumerate(self.datasets):
            present = {
                number: set(each.seeds)
                for number, each in enumerate(self.variants)
                if place in each.datasets
            }
            for seed, fold in product(sorted(set().union(*present.values())), range(dataset.folds)):
                for number, seeds in present.items():
                    if seed in seeds:
                        yield Cell(place, seed, fold, number)

    def distinct_cells(self) -> Iterator[Cell]:
        """Without those that repeat an earlier cell under another name."""
        tables = Counter(each.key for each in self.datasets)
        algorithms = Counter(each.key for each in self.variants)
        seen = set()  # only of cells that can have a duplicate, so that it stays small
        for cell in self.cells():
            dataset, variant = self.datasets[cell.dataset], self.variants[cell.variant]
            if tables[dataset.key] > 1 or algorithms[variant.key] > 1:
                if (key := self.key(cell)) in seen:
                    continue
                seen.add(key)
            yield cell

    def key(self, cell: Cell) -> str:
        return self._key(cell, self.variants[cell.variant].key)

    def record(self, cell: Cell, journal: Journal) -> Record | None:
        record, former_key = journal.get(self.key(cell)), self.variants[cell.variant].former_key
        if record or not former_key:
            return record
        former = journal.get(self._key(cell, former_key))
        return former if former and former["release"].startswith("0.1.") else None

    def _key(self, cell: Cell, variant_key: str) -> str:
        text = f"{self.datasets[cell.dataset].key} {cell.seed} {cell.fold} {variant_key}"
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    def metric_key(self, cell: Cell, arcs: object, metric: OwnMetric) -> str:
        """Of a metric's value for a graph on this cell's rows."""
        return content_key(self.datasets[cell.dataset].key, cell.seed, cell.fold, arcs, metric.key)

    def metric_keys(self, cell: Cell, record: Record) -> list[str]:
        return [self.metric_key(cell, record.get("arcs"), each) for each in self.metrics]

    def title_of(self, cell: Cell) -> str:
        dataset = self.datasets[cell.dataset]
        fold = f", fold {cell.fold}" if dataset.folds > 1 else ""
        return f"{self.variants[cell.variant].name} on {dataset.title}, seed {cell.seed}{fold}"

    def fingerprint(self) -> str:
        return content_key(self._content())

    def differences(self, other: "Grid") -> list[str]:
        """None if they have the same rows and columns of results, whatever their time-outs."""
        ours, theirs = self._content(), other._content()
        return [name for name in ours | theirs if ours.get(name) != theirs.get(name)]

    def _content(self) -> dict[str, object]:
        tables, algorithms = enumerate(self.datasets), enumerate(self.variants)
        return {
            "the score": self.score,
            **{f"the table {each.title}": (place, each.key) for place, each in tables},
            **{
                f"the algorithm {each.name}": (place, each.key, each.datasets, each.seeds)
                for place, each in algorithms
            },
            **{f"the metric {each.name}": (each.key, each.better) for each in self.metrics},
        }
