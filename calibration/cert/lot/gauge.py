"""Gauge R&R by analysis of variance, as in the AIAG's Measurement Systems Analysis manual."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from calibration.force.fit import Array

POOL_ABOVE_P = 0.25


class Gauge(NamedTuple):
    """Each figure is a standard deviation."""

    repeatability: float
    operator: float
    interaction: float
    part: float

    @property
    def grr(self) -> float:
        return math.hypot(self.repeatability, self.operator, self.interaction)

    @property
    def percent_of_total(self) -> float | None:
        return 100.0 * self.grr / math.hypot(self.grr, self.part) if self.grr else None

    @property
    def categories(self) -> int | None:
        """How many classes of part the gauge can tell apart."""
        return max(int(1.41 * self.part / self.grr), 1) if self.grr else None


def sums_of_squares(values: Array) -> tuple[float, float, float, float]:
    """Of part, operator, interaction and error. The axes are part, operator and trial."""
    cells = values.mean(axis=2, keepdims=True)
    parts, operators = cells.mean(axis=1, keepdims=True), cells.mean(axis=0, keepdims=True)
    mean = cells.mean()
    effects = parts - mean, operators - mean, cells - parts - operators + mean, values - cells
    part, operator, both, error = (float((x**2).mean() * values.size) for x in effects)
    return part, operator, both, error


def gauge_study(values: Array) -> Gauge:
    parts, operators, trials = values.shape
    part, operator, both, error = sums_of_squares(values - values.flat[0])
    both_freedom, error_freedom = (parts - 1) * (operators - 1), parts * operators * (trials - 1)
    error_ms, both_ms = error / error_freedom, both / max(both_freedom, 1)
    is_significant = both_freedom and (
        not error_ms or fdtrc(both_freedom, error_freedom, both_ms / error_ms) <= POOL_ABOVE_P
    )
    if not is_significant:
        error_ms = both_ms = (error + both) / (error_freedom + both_freedom)
    variances = (
        error_ms,
        (operator / max(operators - 1, 1) - both_ms) / (parts * trials),
        (both_ms - error_ms) / trials,
        (part / max(parts - 1, 1) - both_ms) / (operators * trials),
    )
    return Gauge(*(math.sqrt(max(variance, 0.0)) for variance in variances))


def balanced(cells: Mapping[tuple[str, str], list[float]]) -> Array | None:
    """Return the parts that every operator repeated, cut to the same number of trials."""
    repeated = {key: values for key, values in cells.items() if len(values) > 1}
    parts, operators = (dict.fromkeys(key[axis] for key in repeated) for axis in (0, 1))
    whole = [part for part in parts if all((part, who) in repeated for who in operators)]
    if not whole:
        return None
    trials = min(len(repeated[part, who]) for part in whole for who in operators)
    return np.array([[repeated[part, who][:trials] for who in operators] for part in whole])
