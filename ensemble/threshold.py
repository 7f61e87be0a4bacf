"""The threshold of Scutari and Nagarajan (2013)."""

from collections.abc import Iterable


def estimate_threshold(strengths: Iterable[float]) -> float:
    """The strength up to which pairs are taken for noise.

    Ideal strengths are 0 or 1, so their distribution function is one level between the two. The
    level nearest the observed function in the L1 norm is that function's median over [0, 1], which
    is its value at ½. The threshold is the quantile of that level: no search is needed.
    """
    return max((strength for strength in strengths if strength <= 0.5), default=0.0)
