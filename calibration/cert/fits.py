"""From encoder reports and their times to the figures that checks judge."""

import math
from typing import NamedTuple

import numpy as np

from calibration.force.fit import Array, NoFit

LEAST_TRAVEL_RAD = math.radians(0.1)
# Farther on, a gear or belt motor nears its speed limit and loses torque.
EARLY_TRAVEL_RAD = math.radians(4.0)
CORNER_STEP_S = 0.002


class Start(NamedTuple):
    time_s: float
    acceleration_rad_s2: float


class Corner(NamedTuple):
    time_s: float
    before_rad_s2: float
    after_rad_s2: float

    @property
    def lost_rad_s2(self) -> float:
        return self.before_rad_s2 - self.after_rad_s2


def fit_start(times_s: Array, travel_rad: Array) -> Start:
    """Fit a parabola back to where it left rest. A threshold would add inertia to the delay."""
    still = np.flatnonzero(travel_rad < LEAST_TRAVEL_RAD)
    first = still[-1] + 1 if len(still) else 0
    times_s, travel_rad = times_s[first:], travel_rad[first:]
    early = max(np.count_nonzero(travel_rad <= EARLY_TRAVEL_RAD), 3)
    times_s, roots = times_s[:early], np.sqrt(travel_rad[:early])
    if len(times_s) < 3 or times_s[-1] <= times_s[0]:
        raise NoFit
    slope, offset = np.polyfit(times_s - times_s[0], roots, 1, w=roots)
    if slope <= 0.0:
        raise NoFit
    return Start(float(times_s[0] - offset / slope), float(2.0 * slope**2))


def fit_corner(times_s: Array, travel_rad: Array, earliest_s: float) -> Corner:
    """Find when the acceleration changed, by fitting two parabolas that join smoothly."""
    if len(times_s) < 12 or times_s[-3] <= earliest_s:
        raise NoFit
    since_s = times_s - earliest_s
    smooth = np.linalg.qr(np.vander(since_s, 3))[0]
    corners_s = np.arange(0.0, since_s[-3], CORNER_STEP_S)
    bends = np.maximum(since_s[:, None] - corners_s, 0.0) ** 2 / 2.0
    unsmooth = bends - smooth @ (smooth.T @ bends)
    explained = (travel_rad @ unsmooth) ** 2 / np.maximum((unsmooth**2).sum(axis=0), 1e-30)
    best = int(np.argmax(explained))
    columns = np.column_stack([bends[:, best], np.vander(since_s, 3)])
    change, half_before = np.linalg.lstsq(columns, travel_rad, rcond=None)[0][:2]
    before = 2.0 * float(half_before)
    return Corner(earliest_s + float(corners_s[best]), before, before + float(change))


def phasor(times_s: Array, values: Array, frequency_hz: float) -> complex:
    """Return the amplitude and phase of one frequency, on top of a drift that may curve."""
    real, imaginary = _fit_wave(times_s, values, frequency_hz)[0][:2]
    return complex(real, imaginary)


def phasor_deviation(times_s: Array, values: Array, frequency_hz: float) -> float:
    """Return the standard error of either part of that phasor."""
    _, columns, misfit = _fit_wave(times_s, values, frequency_hz)
    variance = misfit @ misfit / (len(misfit) - columns.shape[1])
    return math.sqrt(variance * np.diag(np.linalg.pinv(columns.T @ columns))[:2].max())


def _fit_wave(times_s: Array, values: Array, frequency_hz: float) -> tuple[Array, Array, Array]:
    if len(times_s) < 8:
        raise NoFit
    turns = math.tau * frequency_hz * times_s
    drift = np.vander(times_s - times_s.mean(), 3)
    columns = np.column_stack([np.cos(turns), -np.sin(turns), drift])
    solution = np.linalg.lstsq(columns, values, rcond=None)[0]
    return solution, columns, values - columns @ solution


def smallest_step(angles_rad: Array) -> float:
    """Return the smallest common spacing of the readings.

    A coarse sensor scaled to a fine axis gives two spacings one count apart, so those are averaged.
    """
    steps = np.sort(np.diff(np.unique(angles_rad)))
    if len(steps) < 6:
        raise NoFit
    return float(steps[steps < 1.5 * steps[2]].mean())


def departure(levels: Array, found: Array) -> float:
    """Return the farthest that a curve is from the line between its ends, against its span."""
    chord = np.interp(levels, levels[[0, -1]], found[[0, -1]])
    return float(np.abs(found - chord).max() / np.ptp(found))
