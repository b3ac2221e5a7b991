"""Computes the paired difference between two arms, with a confidence interval over cases."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from .results import Effect

CONFIDENCE = 0.95
FEWEST_CASES = 3

# One case: the pass rate of each run in the first arm, and of each in the second.
Pair = tuple[Sequence[float], Sequence[float]]


class PairedDifference(NamedTuple):
    delta: float
    interval: tuple[float, float]

    @property
    def effect(self) -> Effect:
        low, high = self.interval
        return "helps" if low > 0 else "hurts" if high < 0 else "unclear"


def compare(pairs: Sequence[Pair], confidence: float = CONFIDENCE) -> PairedDifference:
    """Returns the first arm minus the second. Every pair needs a run in both arms."""
    from statistics import fmean

    differences = [fmean(first) - fmean(second) for first, second in pairs]
    delta = fmean(differences)
    margin = _margin(pairs, differences, confidence)
    interval = round(max(-1.0, delta - margin), 4), round(min(1.0, delta + margin), 4)
    return PairedDifference(round(delta, 4), interval)


def _margin(pairs: Sequence[Pair], differences: Sequence[float], confidence: float) -> float:
    from statistics import NormalDist, stdev, variance

    count = len(pairs)
    if count < FEWEST_CASES:
        return math.inf
    over_cases = student_t(count - 1, confidence) * stdev(differences) / math.sqrt(count)
    # Pass rates are coarse, so a few cases often differ alike by luck and show no spread. The
    # margin is therefore at least the lead that an arm rarely gets if the runs are dealt at random.
    shuffled = sum(variance([*a, *b]) * (1 / len(a) + 1 / len(b)) for a, b in pairs)
    by_chance = NormalDist().inv_cdf(confidence) * math.sqrt(shuffled) / count
    # When nothing varied at all: the share of cases that could differ and not have been drawn.
    return max(over_cases, by_chance) or 1 - (1 - confidence) ** (1 / count)


@cache
def student_t(freedom: int, confidence: float) -> float:
    """Returns the two-sided critical value of Student's t distribution."""
    # With t = √freedom · tan(angle), the density is proportional to cos(angle) ** (freedom - 1).
    steps = 20_000
    width = math.pi / 2 / steps
    heights = [math.cos((step + 0.5) * width) ** (freedom - 1) for step in range(steps)]
    left, step = confidence * sum(heights), 0
    while left > heights[step]:
        left -= heights[step]
        step += 1
    return math.sqrt(freedom) * math.tan((step + left / heights[step]) * width)
