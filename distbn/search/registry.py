"""The algorithms by name. A module is imported, and its kernels compiled, only when it is used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from distbn.errors import unknown

if TYPE_CHECKING:
    from distbn.search.base import Search


@dataclass(frozen=True)
class Algorithm:
    """Where an algorithm lives, and its defaults."""

    name: str
    home: str
    preset: Mapping[str, Any] = field(default_factory=dict)
    score: str = "bic"
    islands: int = 1
    migrate_every: int = 10

    def load(self) -> "type[Search[Any]]":
        return resolve_name(f"distbn.search.{self.home}")


_ALL = [
    Algorithm("order-ga", "order_ga:OrderGA", islands=4, migrate_every=3),
    Algorithm("hc", "tabu:Tabu", {"tenure": 0, "patience": 0}, migrate_every=1),
    Algorithm("tabu", "tabu:Tabu", migrate_every=1),
]
ALGORITHMS = {algorithm.name: algorithm for algorithm in _ALL}


def find_algorithms(names: str | Sequence[str]) -> list[Algorithm]:
    """From a list of names, or one text with commas between them."""
    listed = names if isinstance(names, list | tuple) and names else str(names).split(",")
    return [_find(str(name).strip().lower()) for name in listed]


def _find(name: str) -> Algorithm:
    if name not in ALGORITHMS:
        raise unknown("algorithm", name, ALGORITHMS)
    return ALGORITHMS[name]
