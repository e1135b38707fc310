"""Fits a rim's mechanics to the torques that were sent and the angles that came back.

While the rim turns one way, with u the torque sent `delay` earlier:

    inertia * acceleration = u - deadband * sign(u) - friction * direction - damping * speed

Integrated twice, that is linear in everything but the delay, and needs no derivative of a
quantised angle. Each stretch of movement has its own starting angle and speed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

LONGEST_DELAY_S = 0.064
MOVING_RAD_S = 0.5
SPEED_OVER_S = 0.02
SHORTEST_STRETCH_S = 0.12


class NoFit(Exception):
    pass


@dataclass
class Trace:
    """The reports of one movement, and every change of torque during it."""

    direction: int
    times_s: list[float] = field(default_factory=list)
    angles_rad: list[float] = field(default_factory=list)
    sent_s: list[float] = field(default_factory=list)
    sent_nm: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Fit:
    inertia_kg_m2: float
    friction_nm: float
    delay_s: float
    tested_nm: float
    nonlinearity: float  # the largest departure from a straight line, as a share of `tested_nm`
    unexplained: float  # the share of the torque's effect on the angle that the fit misses


def breakaway(trace: Trace, start_rad: float, least_rad: float) -> tuple[float, float]:
    """Return when a steadily rising torque began to move the rim, and angle / time³ after it.

    A threshold on the angle would be late, by more the heavier the rim. The angle grows with the
    cube of time, so its cube root runs straight back to the true moment.
    """
    moved_rad = trace.direction * (np.array(trace.angles_rad) - start_rad)
    still = np.flatnonzero(moved_rad < least_rad)
    first = still[-1] + 1 if len(still) else 0
    times_s, roots = np.array(trace.times_s[first:]), np.cbrt(moved_rad[first:])
    if len(times_s) < 3 or np.ptp(roots) == 0.0 or np.ptp(times_s) == 0.0:
        raise NoFit
    slope, offset = np.polyfit(times_s - times_s[0], roots, 1)
    if slope <= 0.0:
        raise NoFit
    return float(times_s[0] - offset / slope), float(slope**3)


def fit_mechanics(traces: Sequence[Trace], breathe: Callable[[], None]) -> Fit:
    """`breathe` is called between short pieces of work, so that the caller can keep ticking."""
    stretches = []
    for trace in traces:
        stretches += _stretches(trace)
        breathe()
    if len(stretches) < 2:
        raise NoFit

    def misfit(delay_s: float) -> float:
        breathe()
        return _solve(stretches, delay_s, terms=2)[1]

    delay_s = min(np.arange(0.0, LONGEST_DELAY_S, 0.002).tolist(), key=misfit)
    delay_s = min(np.arange(max(delay_s - 0.002, 0.0), delay_s + 0.002, 0.0002), key=misfit)
    (_, _, per_nm, _), residual = _solve(stretches, delay_s, terms=2)
    breathe()
    friction = _coasting_friction(stretches, delay_s)
    breathe()
    square = _solve(stretches, delay_s, terms=3)[0][-1]
    if per_nm <= 0.0:
        raise NoFit
    tested_nm = max(float(np.abs(stretch.torques_nm).max()) for stretch in stretches)
    return Fit(
        inertia_kg_m2=float(1.0 / per_nm),
        friction_nm=float(max(friction / per_nm, 0.0)),
        delay_s=float(delay_s),
        tested_nm=tested_nm,
        nonlinearity=float(abs(square) * tested_nm / 4.0 / per_nm),
        unexplained=residual / _solve(stretches, delay_s, terms=0)[1],
    )


class _Stretch:
    """A part of a trace in which the rim never stops, so that friction is constant."""

    def __init__(self, trace: Trace, times_s: Array, angles_rad: Array) -> None:
        self._times_s = times_s - times_s[0]
        self._sent_s = np.array(trace.sent_s) - times_s[0]
        self.torques_nm = torques_nm = np.array(trace.sent_nm)
        shapes = np.stack([torques_nm, np.sign(torques_nm), torques_nm * np.abs(torques_nm)], 1)
        self.shapes = shapes
        self._line = np.linalg.qr(np.vander(self._times_s, 2))[0]
        areas = np.diff(self._times_s) * (angles_rad[1:] + angles_rad[:-1]) / 2.0
        self._drag = np.stack(
            [-trace.direction * self._times_s**2 / 2.0, -np.concatenate([[0.0], areas.cumsum()])], 1
        )
        self.angles_rad = self._less_line(angles_rad)

    def columns(self, delay_s: float, shapes: Array) -> Array:
        """`shapes` has a row for each torque sent, and a column for each term in it."""
        since_s = np.maximum(self._times_s[:, None] - self._sent_s - delay_s, 0.0)
        steps = np.diff(shapes, axis=0, prepend=0.0)
        return self._less_line(np.hstack([self._drag, since_s**2 / 2.0 @ steps]))

    def _less_line(self, values: Array) -> Array:
        return np.asarray(values - self._line @ (self._line.T @ values))


def _stretches(trace: Trace) -> list[_Stretch]:
    times_s, angles_rad = np.array(trace.times_s), np.array(trace.angles_rad)
    if len(times_s) < 10 or not trace.sent_s:
        return []
    behind = angles_rad - np.interp(times_s - SPEED_OVER_S, times_s, angles_rad)
    ahead = np.interp(times_s + SPEED_OVER_S, times_s, angles_rad) - angles_rad
    slowest_rad_s = np.minimum(trace.direction * behind, trace.direction * ahead) / SPEED_OVER_S
    edges = np.flatnonzero(np.diff(slowest_rad_s > MOVING_RAD_S, prepend=False, append=False))
    return [
        _Stretch(trace, times_s[start:end], angles_rad[start:end])
        for start, end in edges.reshape(-1, 2)
        if end - start >= 10 and times_s[end - 1] - times_s[start] >= SHORTEST_STRETCH_S
    ]


def _solve(stretches: Sequence[_Stretch], delay_s: float, terms: int) -> tuple[Array, float]:
    """Return friction, damping and the torque's terms, each over inertia; and the RMS misfit."""
    return _regress(stretches, [one.columns(delay_s, one.shapes[:, :terms]) for one in stretches])


def _coasting_friction(stretches: Sequence[_Stretch], delay_s: float) -> float:
    """Return friction over inertia, from the coasting alone.

    Each level gets an effect of its own. An 8-bit motor's rounding is a tenth of its friction, and
    would otherwise leak into it.
    """
    levels_nm = np.unique(np.concatenate([one.torques_nm for one in stretches]))
    levels_nm = levels_nm[levels_nm != 0.0]
    parts = [
        one.columns(delay_s, 1.0 * (one.torques_nm[:, None] == levels_nm)) for one in stretches
    ]
    return float(_regress(stretches, parts)[0][0])


def _regress(stretches: Sequence[_Stretch], parts: list[Array]) -> tuple[Array, float]:
    columns = np.vstack(parts)
    angles_rad = np.concatenate([stretch.angles_rad for stretch in stretches])
    solution = np.linalg.lstsq(columns, angles_rad, rcond=None)[0]
    return solution, float(np.sqrt(np.mean((columns @ solution - angles_rad) ** 2)))
