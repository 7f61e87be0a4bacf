"""Random numbers, and the standard normal distribution far into its tails."""

import math

import numpy as np

from distbn.jit import Words, inline_kernel, subkernel

LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


@inline_kernel
def scrambled(word: np.uint64) -> np.uint64:
    """The output function of SplitMix64."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@subkernel
def uniform(stream: Words) -> float:
    """Strictly between 0 and 1."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    return (float(scrambled(stream[0]) >> np.uint64(12)) + 0.5) / 2.0**52


@subkernel
def normal(stream: Words) -> float:
    return math.sqrt(-2 * math.log(uniform(stream))) * math.cos(2 * math.pi * uniform(stream))


@subkernel
def log_tail(point: float) -> float:
    """Of the probability above a point."""
    if point < 35:
        return math.log(math.erfc(point / math.sqrt(2)) / 2)
    small = 1 / point**2
    return -(point**2) / 2 - math.log(point) - LOG_ROOT_TWO_PI + math.log1p(small * (3 * small - 1))


@subkernel
def _point_of_tail(log_share: float) -> float:
    """The inverse of `log_tail`, by Newton's method on the nearer tail."""
    sign = 1.0
    if log_share > math.log(0.5):
        sign, log_share = -1.0, math.log(max(-math.expm1(log_share), 1e-300))
    point = math.sqrt(max(-2 * log_share - math.log(-4 * math.pi * log_share), 0.0))
    for _ in range(20):
        tail = log_tail(point)
        ratio = math.exp(tail + point**2 / 2 + LOG_ROOT_TWO_PI) if point < 1000 else 1 / point
        step = (tail - log_share) * ratio
        point += step
        if abs(step) < 1e-5:
            break
    return sign * point


@subkernel
def log_between(low: float, high: float) -> float:
    if low + high < 0:
        low, high = -high, -low
    above = log_tail(low)
    if above == -math.inf or high <= low:
        return -math.inf
    return above + math.log(-math.expm1(log_tail(high) - above))


@subkernel
def quantile_between(low: float, high: float, share: float) -> float:
    """Of the normal distribution cut to a range, counted from the end nearer to its middle."""
    sign = 1.0
    if low + high < 0:
        sign, low, high = -1.0, -high, -low
    above = log_tail(low)
    point = _point_of_tail(above + math.log1p(share * math.expm1(log_tail(high) - above)))
    return sign * min(max(point, low), high)
