"""Every score, algorithm and classifier by name, and the way to those of plug-ins.

A row says where its class is, so that listing the names imports nothing.
"""

import logging
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from distbn.errors import InputError, listing, unknown
from distbn.plugins import Plugin, find_plugin

REFINE, EXACT = "+refine", "exact"
MDL = "mdl"
"""Lower is better, so it measures networks and guides `pareto`, but `learn` does not take it."""
POOLED = "bic-pooled"
"""The default for a mixed table. For any other it is `bic`."""
DEFAULT_CLASSIFIER, EXHAUSTIVE = "mopso-bn+refine", "exhaustive"
BASELINES = {"naive-bayes": "naive Bayes", "tan": "TAN", "hc": "hill climbing"}
"""The classifiers that a front is compared with, and their names in prose."""

_log = logging.getLogger("distbn")


@dataclass(frozen=True)
class ScoreSpec:
    """A score with its parameters, for any table."""

    name: str
    home: str | Plugin
    ess: float = 1.0
    extra_penalty: float = 0.0
    penalty: float | None = None  # a multiple of BIC's
    strict: bool = False  # whether a measurement is barred from being a discrete variable's parent
    named: bool = True  # or else a default, which gives way to the one for this kind of table

    def suited_to(self, table: Any) -> "ScoreSpec":
        """Its form for this kind of table, with the default penalty filled in."""
        homes, kind = _scores_for(table)
        name = self.name
        if not self.named and (name == "bic" or name not in homes):
            name = POOLED if POOLED in homes and not self.strict else "bic"
        home: str | Plugin | None
        home = homes.get(name, homes["bic"] if name == POOLED else None)
        if isinstance(self.home, Plugin):
            home = None if table.numbers else self.home
        if home is None:
            raise InputError(
                f"The score {self.name} does not apply to {kind}. Use --score "
                f"{listing(each for each in homes if each != MDL)}, or another --numeric."
            )
        penalty = (self.penalty or default_penalty(table)) if name in PENALISED else None
        return replace(self, name=name, home=home, penalty=penalty)

    def load(self) -> Any:
        """The subclass of `BaseScore`."""
        if isinstance(self.home, Plugin):
            return self.home.load_subclass(resolve_name("distbn.scoring.plugin:Score"))
        return resolve_name(f"distbn.scoring.scores.{self.home}")

    def create(self, indexed_table: Any) -> Any:
        from distbn.scoring.formulas import bic_penalty

        suited = self.suited_to(table := indexed_table.table)
        beyond_bic = ((suited.penalty or 1) - 1) * bic_penalty(table)
        return suited.load()(indexed_table, self.ess, self.extra_penalty + beyond_bic)

    def as_reported(self, nats: float) -> float:
        return -nats if self.name == MDL else nats

    @property
    def ignores_ess(self) -> bool:
        return not self.load().uses_ess and self.ess != ScoreSpec.ess

    def check(self) -> None:
        """Refuse a plug-in that cannot be loaded, and warn of a parameter that goes unused."""
        if self.ignores_ess:
            _log.warning("--ess has no effect on the %s score. Use --score bdeu or bds.", self.name)
        if self.penalty and self.name not in PENALISED:
            _log.warning("--penalty has no effect on the %s score. Use --score bic.", self.name)


@dataclass(frozen=True)
class AlgorithmSpec:
    """An algorithm with the values of its settings, and the defaults of a run that uses it."""

    name: str
    home: str | Plugin
    values: Mapping[str, Any] = field(default_factory=dict)
    score: str = "bic"
    islands: int = 1
    team_islands: int | None = None  # instead, if it runs alone and they divide its work
    topology: str = "ring"
    migrate_every: int = 5  # measured by benchmarks/migration.py
    refine: bool = False
    refiner: str = "search.orderings.refiner:ListRefiner"

    def suited_to(self, table: Any) -> "AlgorithmSpec":
        """With measurements, parents come from grow and shrink, and not from lists."""
        if not table.numbers:
            return self
        suited = replace(self, refiner="search.grow_shrink.climber:Climber")
        if self.name != "order-ga":
            return suited
        values = {name: value for name, value in self.values.items() if name != "population"}
        return replace(suited, home="search.grow_shrink.search:GrowShrinkSearch", values=values)

    def load(self) -> Any:
        """The subclass of `Search`."""
        if isinstance(self.home, Plugin):
            search = resolve_name("distbn.search.plugin:load_search")(self.home)
        else:
            search = resolve_name(f"distbn.{self.home}")
        if not self.refine:
            return search
        refiner = resolve_name(f"distbn.{self.refiner}")
        return resolve_name("distbn.search.refine:refined")(search, refiner)

    @property
    def settings(self) -> Any:
        return self.load().settings_type.model_validate(self.values)

    def start(self, problem: Any, rng: Any, team: Any = None) -> Any:
        """Only a `CooperativeSearch` takes a team."""
        suited = self.suited_to(problem.data)
        return suited.load()(problem, suited.settings, rng, *([team] if team else []))

    def refined(self) -> "AlgorithmSpec":
        if self.name == "order-ga" or self.refine:
            raise InputError(f"{self.name} refines every network already. Leave out +refine.")
        return replace(self, name=self.name + REFINE, refine=True)


DISCRETE_SCORES = {
    "bic": "bic:Bic",
    "aic": "aic:Aic",
    "ebic": "ebic:ExtendedBic",
    "bdeu": "bdeu:Bdeu",
    "bds": "bds:Bds",
    "k2": "k2:K2",
    "perks": "perks:Perks",
    "qnml": "qnml:Qnml",
    "fnml": "fnml:Fnml",
    MDL: "mdl:Mdl",
}
GAUSSIAN_SCORES = {
    "bic": "gaussian:Bic",
    "aic": "gaussian:Aic",
    "bge": "bge:Bge",
    "bge-scaled": "bge:ScaledBge",
}
MIXED_SCORES = {"bic": "mixed:Bic", "aic": "mixed:Aic", POOLED: "mixed:PooledBic", MDL: "mixed:Bic"}
SCORES = DISCRETE_SCORES | GAUSSIAN_SCORES | MIXED_SCORES | DISCRETE_SCORES
"""In that order, and each in its discrete form if it has one."""
SEARCH_SCORES = tuple(name for name in SCORES if name != MDL)
PENALISED = ("bic", "ebic", POOLED)
"""The scores that hold BIC's penalty."""


def _scores_for(table: Any) -> tuple[Mapping[str, str], str]:
    if not table.numbers:
        return DISCRETE_SCORES, "discrete variables"
    if any(len(each.states) > 1 for each in table.variables):
        return MIXED_SCORES, "a table of both discrete variables and measurements"
    return GAUSSIAN_SCORES, "measurements that stay numbers"


def default_penalty(table: Any) -> float:
    """Measured by benchmarks/gaussian.py. More variables offer more arcs that fit by chance.

    Those are mostly arcs of one parameter, which join measurements and variables of two states.
    """
    if not table.numbers:
        return 1.0
    variables = sum(each.gaussian or len(each.states) == 2 for each in table.variables)
    least = 2.0 if _scores_for(table)[0] is GAUSSIAN_SCORES else 1.0
    return max(least, round(3.2 * math.log(variables) / math.log(max(table.size, 2)), 1))


def _by_name(*rows: AlgorithmSpec) -> dict[str, AlgorithmSpec]:
    return {row.name: row for row in rows}


def _genetic(name: str, **operators: Any) -> AlgorithmSpec:
    return AlgorithmSpec(name, "search.esl_ga:EslGA", operators, score="bdeu", migrate_every=1)


def _classifier(name: str, home: str, islands: int = 1, topology: str = "none") -> AlgorithmSpec:
    return AlgorithmSpec(name, f"classify.{home}", score=MDL, islands=islands, topology=topology)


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
ALGORITHMS = _by_name(
    AlgorithmSpec(
        "order-ga", "search.order_ga:OrderGA", islands=4, team_islands=16, migrate_every=1
    ),
    AlgorithmSpec("hc", "search.tabu:Tabu", {"tenure": 0, "patience": 0}, migrate_every=1),
    AlgorithmSpec("tabu", "search.tabu:Tabu", migrate_every=1),
    _genetic("esl-ga"),
    _genetic("aesl-ga", adaptive_cap=True, elite_threshold=0.5),
    _genetic("dig-sirga", parent_choice="random"),
    _genetic("dig-sirga-psx", parent_choice="random", crossover="parent-set"),
    _genetic("hsl-ga", parent_choice="random", mutation="uniform"),
    AlgorithmSpec("bvd-mpso", "search.bvd_mpso:BvdMpso", score="k2"),
    AlgorithmSpec("op-pso-de", "search.op_pso_de:OpPsoDe"),
    AlgorithmSpec("bnc-pso", "search.bnc_pso:BncPso", _BNC_PSO),
    AlgorithmSpec("pc-pso", "search.bnc_pso:BncPso"),
    AlgorithmSpec("aco-b", "search.aco_b:AcoB", score="k2"),
    AlgorithmSpec("abc-b", "search.abc_b:AbcB", score="k2"),
    AlgorithmSpec("k2", "search.k2:K2", score="k2"),
    AlgorithmSpec("mwst", "search.mwst:Mwst"),
    AlgorithmSpec(EXACT, "search.exact.search:Exact", migrate_every=1),
)
CLASSIFIERS = _by_name(
    _classifier(DEFAULT_CLASSIFIER, "refine:RefinedMopso", islands=4, topology="ring"),
    _classifier("mopso-bn", "mopso_bn:Mopso", islands=10),
    _classifier("naive-bayes", "baselines:NaiveBayes"),
    _classifier("tan", "baselines:Tan"),
    _classifier("hc", "baselines:HillClimbing"),
    _classifier(EXHAUSTIVE, "exhaustive:Exhaustive"),
)


def find_score(
    given: object, ess: float = 1.0, folder: Path = Path(), among: Collection[str] = SCORES
) -> ScoreSpec:
    """From a name, `FILE.py:NAME` or a class."""
    if isinstance(given, ScoreSpec):
        return replace(given, ess=ess)
    if (name := str(given).strip().lower()) in among:
        return ScoreSpec(name, SCORES[name], ess)
    return ScoreSpec(*find_plugin("score", given, folder, among), ess)


def find_algorithms(
    given: object, folder: Path = Path(), others: Collection[str] = ()
) -> list[AlgorithmSpec]:
    """From one algorithm, a list, or a text with commas. A message suggests `others` too."""
    if isinstance(given, str):
        given = given.split(",")
    listed = given if isinstance(given, list | tuple) and given else [given]
    return [_find_algorithm(each, folder, [*ALGORITHMS, *others]) for each in listed]


def find_classifier(name: object, exhaustive: bool = False) -> AlgorithmSpec:
    key = str(name).strip().lower()
    if key not in CLASSIFIERS:
        raise unknown("algorithm", name, CLASSIFIERS)
    if exhaustive and key not in (DEFAULT_CLASSIFIER, EXHAUSTIVE):
        raise InputError(f"--exhaustive replaces the search, so leave out --algorithm {key}.")
    return CLASSIFIERS[EXHAUSTIVE if exhaustive else key]


def plugin_digests(*specs: ScoreSpec | AlgorithmSpec) -> dict[str, str]:
    digests: dict[str, str] = {}
    for name, home in ((spec.name, spec.home) for spec in specs):
        if isinstance(home, Plugin) and digests.setdefault(name, home.digest) != home.digest:
            raise InputError(f"Two plug-ins are called {name}. Rename one.")
    return digests


def _find_algorithm(given: object, folder: Path, known: Collection[str]) -> AlgorithmSpec:
    if isinstance(given, AlgorithmSpec):
        return given
    if (name := str(given).strip().lower()) in ALGORITHMS:
        return ALGORITHMS[name]
    if name.endswith(REFINE):
        return _find_algorithm(str(given).strip()[: -len(REFINE)], folder, known).refined()
    return AlgorithmSpec(*find_plugin("algorithm", given, folder, known), migrate_every=1)
