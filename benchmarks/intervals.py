"""How often 95% intervals on a known graph cover the truth.

Each repeat draws rows from a network, fits its graph to them, and asks one random question of each
kind. Questions whose answer the network's structure dictates (a probability of 0 or 1, a risk
difference of 0) are passed over. With --measurements, the networks are generated: linear ones, and
mixed ones with logistic models.
"""

from collections.abc import Iterator
from itertools import combinations
from unittest.mock import patch

import numpy as np
import pandas as pd

import distbn
from benchmarks.support import parser, print_table
from distbn.data.table import Variable
from distbn.graph.dag import Dag
from distbn.model.fit import fit
from distbn.model.local import regression_for
from distbn.model.local.stored import read_regression
from distbn.model.model import Model
from distbn.model.network import Network, model_of
from distbn.model.queries import tables
from distbn.model.sampling import sample_table

NETWORKS = ("cancer", "survey", "asia", "sachs", "child", "insurance", "alarm")
ROWS = (200, 1_000, 5_000)
PRIORS = {
    "0.1 a line or 0.5 a cell, at random": tables.draw_priors,
    "0.1 a line": lambda states: (0.1 / states,),
    "1 a line (Perks)": lambda states: (1 / states,),
    "0.5 a cell (Jeffreys)": lambda states: (0.5,),
}
CERTAIN = 1e-9
GENERATED = {"linear": 0, "mixed": 4}
"""How many of their ten variables are discrete."""


def generated(discrete: int, seed: int) -> Network:
    rng = np.random.default_rng(seed)
    variables = [Variable(f"d{v}", ("no", "yes")) for v in range(discrete)]
    variables += [Variable(f"x{v}", (), gaussian=True) for v in range(10 - discrete)]
    by_name, tables, regressions = {each.name: each for each in variables}, {}, {}
    pairs = list(combinations(map(str, rng.permutation(list(by_name))), 2))
    dag = Dag(by_name, [pairs[each] for each in rng.choice(len(pairs), 13, replace=False)])
    for name, parents in dag.parents.items():
        family = [by_name[each] for each in (*parents, name)]
        if not (kind := regression_for(family)):
            tables[name] = rng.dirichlet([4, 4], [2] * len(parents))
            continue
        arrays = {key: rng.normal(0, 0.7, shape) for key, shape in kind.shapes(family).items()}
        if family[-1].gaussian:
            arrays["deviations"] = np.exp(arrays["deviations"] / 3)
        else:
            arrays["intercepts"][:, 0] = arrays["slopes"][0] = 0
        del arrays["rows"], arrays["covariance_root"]
        regressions[name] = read_regression(family, arrays)
    return Network(Model(by_name, dag, tables, regressions=regressions))


def trials(truth: Network, rows: int, seed: int) -> Iterator[tuple[str, float, float, float]]:
    """The kind of each question, its true answer, and the ends of its interval."""
    model, rng = model_of(truth), np.random.default_rng([seed, rows])
    fitted = fit(sample_table(model, rows, int(rng.integers(1 << 32))), model.dag)
    case = truth.sample(1, int(rng.integers(1 << 32))).iloc[0]
    target, *others = map(str, rng.permutation(truth.variables))
    given = {name: case[name] for name in others[: rng.integers(1, 4)]}
    cause, outcome = random_path_ends(truth, rng)
    questions = {
        "marginal": (target, {}),
        "conditional": (target, {"given": given}),
        "do": (outcome, {"do": {cause: case[cause]}}),
    }
    for kind, (name, conditions) in questions.items():
        answer = truth.query(name, **conditions)
        label = rng.choice(answer.index)
        if name in truth.measurements or CERTAIN < answer[label] < 1 - CERTAIN:
            found = fitted.query(name, **conditions, interval=0.95, seed=seed).loc[label]
            yield kind, answer[label], found["lower"], found["upper"]
    baseline = case[cause] if cause in truth.measurements else None
    effects = truth.effect(cause, outcome, baseline=baseline)
    line = rng.integers(
        1 if outcome in truth.measurements else len(truth.states(outcome)), len(effects)
    )
    true = effects.iloc[line]
    found = fitted.effect(cause, outcome, baseline=baseline, interval=0.95, seed=seed).iloc[line]
    if abs(true["difference"]) > CERTAIN and 0 < true.get("ratio", 1) < np.inf:
        for kind in true.index.intersection(["difference", "ratio"]):
            yield kind, true[kind], found[f"{kind}_lower"], found[f"{kind}_upper"]


def random_path_ends(network: Network, rng: np.random.Generator) -> tuple[str, str]:
    """Of a directed path of one to three arcs."""
    cause, outcome = network.arcs[rng.integers(len(network.arcs))]
    for _ in range(rng.integers(3)):
        cause = str(rng.choice(network.parents(cause) or [cause]))
    return cause, outcome


def simulate(names: list[str], repeats: int, first_seed: int) -> pd.DataFrame:
    standard = {name: distbn.load(name) for name in names if name not in GENERATED}

    def network(name: str, seed: int) -> Network:
        return generated(GENERATED[name], seed) if name in GENERATED else standard[name]

    return pd.DataFrame(
        {"network": name, "rows": rows, "kind": kind, "covered": lower <= true <= upper}
        for number, name in enumerate(names)
        for rows in ROWS
        for seed in range(first_seed + number * repeats, first_seed + (number + 1) * repeats)
        for kind, true, lower, upper in trials(network(name, seed), rows, seed)
    )


def coverage(covered: pd.Series) -> str:
    """With its standard error, as if the questions were independent."""
    return f"{100 * covered.mean():.1f} ± {100 * covered.sem():.1f}"


def by_rows(label: str, results: pd.DataFrame) -> list[str]:
    parts = [results[results["rows"] == rows] for rows in ROWS]
    return [label, *(coverage(each["covered"]) for each in (*parts, results)), f"{len(results):,}"]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--networks", nargs="+", default=list(NETWORKS))
    arguments.add_argument(
        "--measurements", dest="networks", action="store_const", const=list(GENERATED)
    )
    arguments.add_argument("--repeats", type=int, default=40)
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--priors", action="store_true", help="compare priors for the draws")
    options = arguments.parse_args()
    sizes = [*(f"{rows:,} rows" for rows in ROWS), "All", "Intervals"]

    def with_prior(name: str) -> pd.DataFrame:
        with patch.object(tables, "draw_priors", PRIORS[name]):
            return simulate(options.networks, options.repeats, options.seed)

    if options.priors:
        print_table(["Prior", *sizes], (by_rows(name, with_prior(name)) for name in PRIORS))
        return
    results = simulate(options.networks, options.repeats, options.seed)
    for column in ("kind", "network"):
        lines = [by_rows(str(key), part) for key, part in results.groupby(column, sort=False)]
        print_table([column.title(), *sizes], [*lines, by_rows("all", results)])


if __name__ == "__main__":
    main()
