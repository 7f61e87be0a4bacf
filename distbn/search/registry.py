"""The algorithms by name. A module is imported, and its kernels compiled, only when it is used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from distbn.errors import InputError, unknown

if TYPE_CHECKING:
    from distbn.search.base import Search

REFINE = "+refine"


@dataclass(frozen=True)
class Algorithm:
    """Where an algorithm lives, and its defaults."""

    name: str
    home: str
    preset: Mapping[str, Any] = field(default_factory=dict)
    score: str = "bic"
    islands: int = 1
    migrate_every: int = 5  # measured by benchmarks/migration.py

    def load(self) -> "type[Search[Any]]":
        method = resolve_name(f"distbn.search.{self.home}")
        if self.name.endswith(REFINE):
            return resolve_name("distbn.search.refine:refined")(method)
        return method


def _genetic(name: str, **operators: Any) -> Algorithm:
    return Algorithm(name, "esl_ga:EslGA", operators, score="bdeu", migrate_every=1)


_BNC_PSO = {  # as Wang and Liu (2018) ran it
    "generations": 500,
    "pc_start": False,
    "inertia_start": 0.95,
    "inertia_end": 0.4,
    "cognitive_start": 0.82,
    "cognitive_end": 0.5,
    "social_start": 0.4,
    "social_end": 0.83,
}
_ALL = [
    Algorithm("order-ga", "order_ga:OrderGA", islands=4, migrate_every=3),
    Algorithm("hc", "tabu:Tabu", {"tenure": 0, "patience": 0}, migrate_every=1),
    Algorithm("tabu", "tabu:Tabu", migrate_every=1),
    _genetic("esl-ga"),
    _genetic("aesl-ga", adaptive_cap=True, elite_threshold=0.5),
    _genetic("dig-sirga", parent_choice="random"),
    _genetic("dig-sirga-psx", parent_choice="random", crossover="parent-set"),
    _genetic("hsl-ga", parent_choice="random", mutation="uniform"),
    Algorithm("bvd-mpso", "bvd_mpso:BvdMpso", score="k2"),
    Algorithm("op-pso-de", "op_pso_de:OpPsoDe"),
    Algorithm("bnc-pso", "bnc_pso:BncPso", _BNC_PSO),
    Algorithm("pc-pso", "bnc_pso:BncPso"),
    Algorithm("k2", "k2:K2", score="k2"),
    Algorithm("mwst", "mwst:Mwst"),
]
ALGORITHMS = {algorithm.name: algorithm for algorithm in _ALL}


def find_algorithms(names: str | Sequence[str]) -> list[Algorithm]:
    """From a list of names, or one text with commas between them."""
    listed = names if isinstance(names, list | tuple) and names else str(names).split(",")
    return [_find(str(name).strip().lower()) for name in listed]


def _find(name: str) -> Algorithm:
    method = name.removesuffix(REFINE)
    if method not in ALGORITHMS:
        raise unknown("algorithm", name, ALGORITHMS)
    if name == f"order-ga{REFINE}":
        raise InputError("order-ga refines every network already. Leave out +refine.")
    return replace(ALGORITHMS[method], name=name)
