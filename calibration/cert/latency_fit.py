"""The delay from a step of force to the start of the rim's movement, from many steps at once.

After its delay each step follows  rest + a t² / 2 * (1 - k t / 3),  where k is damping over
inertia. A plain parabola from the encoder's reading at rest starts too early: damping bends the
path, and a coarse encoder hides where in its count the rim stood. So every step has its own resting
angle, each side its own a, and all share k.
"""

import math
from typing import NamedTuple

import numpy as np

from calibration.cert import uncertainty
from calibration.cert.fits import EARLY_TRAVEL_RAD
from calibration.cert.moves import Pulse
from calibration.force.fit import Array, NoFit

ROUNDS = 6
# The bench's ticks can fall in step with the wheel's own cycle, and then repeats do not average
# the wait for that cycle. This is an allowance for it, from the emulated wheels' 0.5 ms.
IN_STEP_S = 0.0002
# A filter on the force looks like negative damping. Held to this, it shows as delay instead.
LEAST_DAMPING_PER_S, MOST_DAMPING_PER_S = -2.0, 15.0


class Latencies(NamedTuple):
    each_s: list[float]
    uncertainty_s: float  # of their median
    count_rad: float  # the encoder's step, at most


class _Step(NamedTuple):
    side: int  # its place among the accelerations
    since_s: Array
    travel_rad: Array


def fit_latencies(sides: list[list[Pulse]]) -> Latencies:
    pulses = [pulse for side in sides for pulse in side]
    changes_rad = np.abs(np.concatenate([np.diff(pulse.travel_rad) for pulse in pulses]))
    count_rad = float(changes_rad[changes_rad > 0.0].min())
    steps = [_held(place, one, count_rad) for place, side in enumerate(sides) for one in side]
    accelerations = [np.median([one.start.acceleration_rad_s2 for one in side]) for side in sides]
    delays_s = np.array([pulse.latency_s for pulse in pulses])
    shared = np.array([0.0, *accelerations])
    for _ in range(ROUNDS):
        parts = [_linearised(*each, shared) for each in zip(steps, delays_s, strict=True)]
        misfits, by_delay, by_shared = zip(*parts, strict=True)
        # What a step's own delay could explain says nothing of the shared figures.
        leans = np.array([d @ s / (d @ d) for d, s in zip(by_delay, by_shared, strict=True)])
        blocks = [s - np.outer(d, x) for d, s, x in zip(by_delay, by_shared, leans, strict=True)]
        columns, misfit = np.vstack(blocks), np.concatenate(misfits)
        change = np.linalg.lstsq(columns, misfit, rcond=None)[0]
        damping = np.clip(shared[0] + change[0], LEAST_DAMPING_PER_S, MOST_DAMPING_PER_S)
        change[0] = damping - shared[0]
        left = misfit - columns[:, 0] * change[0]
        change[1:] = np.linalg.lstsq(columns[:, 1:], left, rcond=None)[0]
        own = np.array([d @ m / (d @ d) for d, m in zip(by_delay, misfits, strict=True)])
        shared, delays_s = shared + change, delays_s + own - leans @ change
    # An error in the shared figures moves every delay alike, so their scatter cannot show it.
    lever = leans.mean(axis=0) @ np.linalg.pinv(columns.T @ columns)
    pulls_s = np.array([lever @ (b.T @ m) for b, m in zip(blocks, misfits, strict=True)])
    freedom = max(len(steps) - len(sides), 1)
    common_s = math.sqrt(float(pulls_s @ pulls_s) * len(steps) / freedom)
    parts_s = uncertainty.expanded(common_s, freedom), uncertainty.of_median(delays_s), IN_STEP_S
    return Latencies(delays_s.tolist(), math.hypot(*parts_s), count_rad)


def _held(side: int, pulse: Pulse, count_rad: float) -> _Step:
    """Put back the reports that were not sent because the count had not changed.

    Without them every early sample lies just past the edge of a count, and so reads too far.
    """
    early = pulse.travel_rad <= max(EARLY_TRAVEL_RAD, pulse.travel_rad[:4].max())
    times_s, travels_rad = pulse.times_s[early] - pulse.sent_s, pulse.travel_rad[early]
    period_s = max(float(np.median(np.diff(times_s)[-5:])), 1e-4)
    points = [(0.0, 0.0)]
    for time_s, travel_rad in zip(times_s, travels_rad, strict=True):
        before_s, before_rad = points[-1]
        if abs(travel_rad - before_rad) < 1.5 * count_rad:
            unsent = range(round((time_s - before_s) / period_s) - 1, 0, -1)
            points += [(time_s - number * period_s, before_rad) for number in unsent]
        points.append((time_s, travel_rad))
    return _Step(side, *np.array(points).T)


def _linearised(step: _Step, delay_s: float, shared: Array) -> tuple[Array, Array, Array]:
    """Return the misfit, and its slopes by the delay and the shared figures, less their means."""
    damping, acceleration = shared[0], shared[1 + step.side]
    moving_s = np.maximum(step.since_s - delay_s, 0.0)
    if np.count_nonzero(moving_s) < 3:
        raise NoFit
    shape = moving_s**2 / 2.0 * (1.0 - damping * moving_s / 3.0)
    misfit = step.travel_rad - acceleration * shape
    by_delay = -acceleration * moving_s * (1.0 - damping * moving_s / 2.0)
    by_shared = np.zeros((len(shape), len(shared)))
    by_shared[:, 0], by_shared[:, 1 + step.side] = -acceleration * moving_s**3 / 6.0, shape
    return misfit - misfit.mean(), by_delay - by_delay.mean(), by_shared - by_shared.mean(axis=0)
