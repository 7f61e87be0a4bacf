"""How much each member's vote counts.

Weights are whole numbers. Their sums are exact, and so the same in whatever order members finish.
"""

from collections.abc import Callable, Collection

FULL_WEIGHT = 1 << 40

Weigh = Callable[[float], int]


def equal(scores: Collection[float]) -> Weigh:
    return lambda score: FULL_WEIGHT


def by_score(scores: Collection[float]) -> Weigh:
    """From zero for the worst of `scores` to full weight for the best. Equal if all tie."""
    worst, best = min(scores), max(scores)
    if worst == best:
        return equal(scores)
    return lambda score: round(FULL_WEIGHT * (score - worst) / (best - worst))


WEIGHTINGS = {"equal": equal, "score": by_score}
