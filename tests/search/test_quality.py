"""A search that gets much worse fails here.

A known score is the mean over 40 seeds. A test takes the mean over a few and may fall short by a
margin, so it holds for other random numbers, and for any better search. `calibrate` defines the
margin, and `python -m tests.search.test_quality` measures every row again.
"""

from functools import cache, partial
from math import ceil, sqrt

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import distbn
from distbn.data.read import read_table
from tests.exact import optimum
from tests.support import as_frame, random_table

GENETIC = ["esl-ga", "aesl-ga", "dig-sirga", "dig-sirga-psx", "hsl-ga"]
METHODS = ["hc", "tabu", "k2", "mwst", *GENETIC, "bvd-mpso", "op-pso-de", "bnc-pso", "pc-pso"]
METHODS += ["aco-b", "abc-b"]

SAMPLES = {  # rows, and the true network's BIC on them
    "asia": (1000, -2_295.9),
    "child": (1000, -12_892.6),  # 20 variables
    "insurance": (1000, -15_839.4),  # 27
    "alarm": (1000, -11_998.2),  # 37
    "win95pts": (1000, -10_933.4),  # 76
    "pathfinder": (500, -175_943.5),  # 109
    "andes": (500, -49_207.4),  # 223
    "pigs": (200, -79_890.1),  # 441
}


def order_ga(generations, islands=1, **settings):
    return {"generations": generations, "islands": islands, "set": settings}


# The operators of order-ga make up for each other, so these leave the work to one at a time.
VARIANTS = {
    "order-ga patience": {"islands": 1},
    "order-ga annealing": order_ga(16, population=1, lifetime=99),
    "order-ga mutation": order_ga(25, population=1, annealing=0, lifetime=99),
    "order-ga crossover": order_ga(12, population=2, annealing=0, lifetime=99, crossover=1),
    "order-ga regions": order_ga(1, islands=16),
    "order-ga survey": order_ga(4),
    "order-ga probing": order_ga(150, annealing=0),
    "hc restarts": {"algorithm": "hc", "generations": 20},
    "k2 restarts": {"algorithm": "k2", "generations": 20},
    "mopso-bn": {"algorithm": "mopso-bn", "islands": 1},
}

BIC = [
    # search, table, seeds, known, margin
    ("order-ga", "pathfinder", 1, -18_266, 19),
    ("order-ga patience", "win95pts", 2, -10_088, 11),
    ("order-ga annealing", "andes", 4, -48_064, 37),
    ("order-ga mutation", "win95pts", 4, -10_120, 53),
    ("order-ga crossover", "win95pts", 16, -10_146, 33),
    ("order-ga regions", "pigs", 2, -79_383, 88),
    ("order-ga survey", "parity-36", 2, -6_367, 7),
    ("order-ga probing", "parity-48", 2, -8_638, 469),
    ("hc", "alarm", 4, -11_787, 110),
    ("hc restarts", "child", 4, -12_849, 55),
    ("tabu", "child", 6, -12_837, 13),
    ("k2", "alarm", 4, -12_471, 243),
    ("k2 restarts", "child", 4, -13_152, 213),
    ("mwst", "alarm", 1, -12_330, 13),
    ("esl-ga", "child", 2, -12_888, 232),
    ("aesl-ga", "child", 2, -12_887, 226),
    ("dig-sirga", "child", 2, -12_881, 300),
    ("dig-sirga-psx", "child", 2, -12_898, 217),
    ("hsl-ga", "child", 2, -13_351, 469),
    ("bvd-mpso", "insurance", 2, -14_816, 313),
    ("op-pso-de", "insurance", 3, -16_933, 858),
    ("bnc-pso", "insurance", 3, -15_031, 498),
    ("pc-pso", "child", 5, -12_913, 192),
    ("hc+refine", "win95pts", 1, -10_089, 11),
    ("esl-ga+refine", "win95pts", 1, -10_089, 11),
    ("bvd-mpso+refine", "win95pts", 1, -10_089, 11),
]
ENSEMBLE = [
    # measure, seeds, known, margin
    ("the fused network's K2 score", 1, -14_258, 131),
    ("the members' mean K2 score", 1, -14_190, 10),
]
FRONT = [
    # search, table, the end of the front, seeds, known, margin
    ("mopso-bn+refine", "insurance", "mdl", 1, -8_069, 9),
    ("mopso-bn+refine", "child", "error", 1, -56, 7),
    ("mopso-bn", "child", "mdl", 2, -7_032, 253),
    ("mopso-bn", "child", "error", 2, -60, 10),
]
CLASSES = {"child": "Disease", "insurance": "Accident"}
FRONT_ROWS = 500


@cache
def table(name):
    if name in SAMPLES:
        return distbn.load(name).sample(SAMPLES[name][0])
    kind, size = name.split("-")
    if kind == "random":
        return as_frame(random_table(4, int(size), rows=400, parents=4))
    # A sixth of the bits are each the xor of two others, and no pair shows it.
    bits, n = np.random.default_rng(0).integers(2, size=(300, int(size))), int(size) // 6
    bits[:, :n] = bits[:, n : 2 * n] ^ bits[:, 2 * n : 3 * n]
    return pd.DataFrame(bits).add_prefix("v")


@cache
def best_bic(name):
    return optimum(read_table(table(name)).table, "bic")


def bic(search, name, seed):
    options = VARIANTS.get(search, {"algorithm": search})
    brief = {"generations": 5} if search.endswith("+refine") else {}
    return distbn.learn(table(name), score="bic", seed=seed, workers=1, **options, **brief).score


@cache
def ensemble(seed):
    """The default, but for the number of members."""
    return distbn.learn_ensemble(table("insurance"), resamples=20, seed=seed, workers=1)


def ensemble_score(measure, seed):
    return ensemble(seed).score if "fused" in measure else ensemble(seed).history.best.mean()


@cache
def front(search, name, seed):
    frame, options = distbn.load(name).sample(FRONT_ROWS), VARIANTS.get(search, {})
    return distbn.learn_pareto(frame, CLASSES[name], seed=seed, workers=1, **options).front


def front_end(search, name, end, seed):
    """Negated, so that higher is better. The error is in misclassified rows."""
    return -front(search, name, seed)[end].min() * (FRONT_ROWS if end == "error" else 1)


def mean(measure, seeds):
    return np.mean([measure(seed) for seed in range(seeds)])


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_are_those_that_the_known_scores_are_for(name):
    assert distbn.score(name, table(name)) == approx(SAMPLES[name][1], abs=0.1)


@pytest.mark.parametrize("method", [each for each in METHODS if each != "mwst"])
def test_some_seed_reaches_the_optimum_of_a_small_table(method):
    name = "random-6" if method == "op-pso-de" else "asia"
    search = f"{method} restarts" if method in ("hc", "k2") else method
    assert any(bic(search, name, seed) == approx(best_bic(name), abs=1e-4) for seed in range(60))


@pytest.mark.parametrize("method", METHODS)
def test_with_refinement_the_first_seed_reaches_the_optimum_of_a_larger_one(method):
    assert bic(f"{method}+refine", "random-11", 0) == approx(best_bic("random-11"), abs=1e-4)


@pytest.mark.parametrize(("search", "name", "seeds", "known", "margin"), BIC)
@pytest.mark.slow
def test_a_search_nears_its_known_score(search, name, seeds, known, margin):
    assert mean(partial(bic, search, name), seeds) >= known - margin


@pytest.mark.parametrize(("measure", "seeds", "known", "margin"), ENSEMBLE)
def test_the_ensemble_nears_its_known_score(measure, seeds, known, margin):
    assert mean(partial(ensemble_score, measure), seeds) >= known - margin


@pytest.mark.parametrize(("search", "name", "end", "seeds", "known", "margin"), FRONT)
def test_a_front_nears_its_known_ends(search, name, end, seeds, known, margin):
    assert mean(partial(front_end, search, name, end), seeds) >= known - margin


def calibrate(measure, seeds):
    """The known score and its margin: four standard errors, or more if the tail is long.

    If the seeds nearly all agree, the margin is a thousandth of the score.
    """
    scores = np.array([measure(seed) for seed in range(40)])
    known, spread = scores.mean(), scores.std(ddof=1)
    means = np.random.default_rng(0).choice(scores, (100_000, seeds)).mean(axis=1)
    least = abs(known) / 1000 if spread < 2 else 0
    return round(known), ceil(
        max(4 * spread / sqrt(seeds), known - np.quantile(means, 1e-4), least)
    )


if __name__ == "__main__":
    for measure, rows in [(bic, BIC), (ensemble_score, ENSEMBLE), (front_end, FRONT)]:
        for *case, seeds, _, _ in rows:
            print((*case, seeds, *calibrate(partial(measure, *case), seeds)))
