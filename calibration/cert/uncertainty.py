"""Uncertainties as a report states them: the half-width of an interval of about 95 %."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from calibration.force.fit import Array

Values = Sequence[float] | Array
MEDIAN_OVER_MEAN = math.sqrt(math.pi / 2.0)  # of their standard errors


def expanded(deviation: float, freedom: int, comparisons: int = 1) -> float:
    """Widen an estimated deviation by Student's t. The worst of several figures needs more."""
    return deviation * float(stdtrit(max(freedom, 1), 1.0 - 0.025 / comparisons))


def of_one(values: Values) -> float:
    """Return the uncertainty of any one of several repeated readings."""
    return expanded(float(np.std(values, ddof=1)), len(values) - 1) if len(values) > 1 else 0.0


def of_mean(values: Values) -> float:
    return of_one(values) / math.sqrt(len(values))


def of_median(values: Array) -> float:
    """Ranks say little of a few values, and the normal law little of ones that come in clusters."""
    return max(MEDIAN_OVER_MEAN * of_mean(values), of_percentile(values, 50.0))


def of_percentile(values: Array, percent: float) -> float:
    """By the ranks that bracket it, which assumes no distribution."""
    reach = 2.0 * math.sqrt(percent * (100.0 - percent) / len(values))
    low, found, high = np.percentile(
        values, np.clip(percent + np.array([-reach, 0, reach]), 0, 100)
    )
    return float(max(found - low, high - found))
