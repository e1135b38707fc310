"""Whether a process fits its limits, is in control, and drifts."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from calibration.force.fit import Array

# The mean range of so many normal values, in deviations, as the handbooks round it.
D2 = {2: 1.128, 3: 1.693, 4: 2.059, 5: 2.326, 6: 2.534, 7: 2.704, 8: 2.847, 9: 2.970, 10: 3.078}
FEWEST_FOR_DRIFT = 8
ROUNDING_SHARE = 1e-11  # One encoder step, taken between two large angles, is good to about this.


class Capability(NamedTuple):
    mean: float
    deviation: float | None  # over all the values
    within: float | None  # the short-term deviation
    cp: float | None
    cpk: float | None
    ppk: float | None


class ControlChart(NamedTuple):
    points: Array  # single values, or the means of subgroups
    centre: float
    low: float
    high: float

    @property
    def outside(self) -> int:
        return int(np.count_nonzero((self.points < self.low) | (self.points > self.high)))


class Drift(NamedTuple):
    change: float  # of a straight line, from the first value to the last
    p: float  # the chance of so steep a line where there is no drift


def without_rounding(values: Array) -> Array:
    """Make values equal that differ only by floating point, or that would count as scatter."""
    is_steady = np.ptp(values) <= ROUNDING_SHARE * np.abs(values).max()
    return np.full_like(values, values.flat[0]) if is_steady else values


def capability(
    values: Array, least: float | None, most: float | None, subgroup: int = 1
) -> Capability:
    mean, within = float(values.mean()), _within(values, subgroup)
    deviation = None if len(values) < 2 else float(values.std(ddof=1)) * bool(np.ptp(values))
    gaps = [sign * (limit - mean) for sign, limit in ((-1, least), (1, most)) if limit is not None]

    def index(sigma: float | None) -> float | None:
        return min(gaps) / (3.0 * sigma) if gaps and sigma else None

    cp = sum(gaps) / (6.0 * within) if within and len(gaps) == 2 else None
    return Capability(mean, deviation, within, cp, index(within), index(deviation))


def _subgroups(values: Array, size: int) -> Array:
    return values[: len(values) // size * size].reshape(-1, size)


def _within(values: Array, subgroup: int) -> float | None:
    """From the ranges of subgroups, or for single values from those of neighbours."""
    ranges = np.abs(np.diff(values)) if subgroup == 1 else np.ptp(_subgroups(values, subgroup), 1)
    return float(ranges.mean()) / D2[max(subgroup, 2)] if len(ranges) else None


def control_chart(values: Array, subgroup: int = 1) -> ControlChart | None:
    if not (within := _within(values, subgroup)):
        return None
    points, reach = _subgroups(values, subgroup).mean(axis=1), 3.0 * within / math.sqrt(subgroup)
    centre = float(points.mean())
    return ControlChart(points, centre, centre - reach, centre + reach)


def drift(values: Array) -> Drift | None:
    if len(values) < FEWEST_FOR_DRIFT or not np.ptp(values):
        return None
    places, centred = np.arange(len(values)) - (len(values) - 1) / 2.0, values - values.mean()
    slope, freedom = float(places @ centred / (places @ places)), len(values) - 2
    error = math.sqrt(float(((centred - slope * places) ** 2).sum() / freedom / (places @ places)))
    p = 2.0 * float(stdtr(freedom, -abs(slope) / error)) if error else 0.0
    return Drift(slope * (len(values) - 1), p)
