"""The benchmarks' formulas. Each gives a share, from 0 to 1."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from evolife.geometry import Array, norm

NEARBY = 1.0  # a shortest path counts as at least this long
NDTW_THRESHOLD = 3.0
RESAMPLES = 2000
Z = 1.96


def spl(success: bool, shortest: float, driven: float) -> float:
    shortest = max(shortest, NEARBY)
    return success * shortest / max(shortest, driven)


def ndtw(path: Array, reference: Array) -> float:
    path = path[np.concatenate([[True], norm(np.diff(path, axis=0)) > 0])]
    above = np.concatenate([[0.0], np.full(len(reference), np.inf)])
    for costs in cdist(path, reference):
        # The recurrence along a row is a running minimum, once the row's own costs are taken out.
        totals = np.cumsum(costs)
        entering = np.minimum(above[1:], above[:-1]) + costs
        above = np.concatenate([[np.inf], np.minimum.accumulate(entering - totals) + totals])
    return math.exp(-above[-1] / (NDTW_THRESHOLD * len(reference)))


def isr(successes: Sequence[bool]) -> float:
    return sum(successes) / len(successes)


def csr(successes: Sequence[bool]) -> float:
    return cgt(successes, [1.0] * len(successes))


def cgt(successes: Sequence[bool], lengths: Sequence[float]) -> float:
    count, before = len(successes), [True, *successes]
    credits = [done * (1 + (count - 1) * before[n]) / count for n, done in enumerate(successes)]
    return float(np.average(credits, weights=lengths))


def wilson(successes: float, count: int) -> tuple[float, float]:
    """The 95% interval of a rate."""
    rate, spread = successes / count, Z**2 / count
    half = Z * math.sqrt(rate * (1 - rate) / count + spread / (4 * count))
    return (rate + spread / 2 - half) / (1 + spread), (rate + spread / 2 + half) / (1 + spread)


def bootstrap(episodes: Sequence[Sequence[float]]) -> tuple[float, float]:
    """The 95% interval of a mean. Whole episodes are drawn, since their tasks hang together."""
    sums, counts = np.array([(sum(values), len(values)) for values in episodes], float).T
    drawn = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    low, high = np.percentile(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [2.5, 97.5])
    return float(low), float(high)
