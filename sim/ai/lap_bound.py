"""A bound on each sector's time that no honest lap of a car can beat."""

import math

import numpy as np

from sim.maths import GRAVITY_MPS2
from sim.physics.state import MOST_BONUS
from sim.track.line import racing_line
from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicles.driving import FASTEST_MPS
from sim.vehicles.kinds import Entry, kind_of
from sim.vehicles.pace import speed_limits_mps

MARGIN = 0.8  # for kerbs, a better line than ours, and a glancing blow from a barrier
MOST_EFFORT = 1.15


def least_sector_times_s(entry: Entry, track: TrackSpec, weather: str) -> list[float]:
    """Assume more grip than the tyres have, every boost all the time, and no drag or wheelspin."""
    road, line = build_road(track), racing_line(track)
    limits, pushes, _, helped = kind_of(entry).abilities(entry, weather)
    limits = limits._replace(
        cornering_friction=max(limits.cornering_friction, helped), turn_rad_s=math.inf
    )
    most_mps = speed_limits_mps(road, line, limits, MOST_EFFORT)
    if not road.closed:  # A driver need not stop before the end of the road.
        slowest = np.flatnonzero(np.diff(most_mps) > 0.0).max(initial=-1)
        most_mps[slowest + 1 :] = FASTEST_MPS
    falls = -np.diff(line.z_m, append=line.z_m[-1])
    rows = list(zip(most_mps.tolist(), line.step_m.tolist(), falls.tolist(), strict=True))
    speed_mps, times_s = 0.0, []
    for limit_mps, step_m, fall_m in rows * (2 if road.closed else 1):
        gained = (1.0 + MOST_BONUS) * pushes[int(speed_mps)] * step_m
        gained += GRAVITY_MPS2 * max(fall_m, 0.0)
        speed_mps = min(math.sqrt(speed_mps * speed_mps + 2.0 * gained), limit_mps)
        times_s.append(step_m / max(speed_mps, 1.0))
    ends_m = np.linspace(0.0, road.length_m, track.sectors + 1)
    at_s = np.interp(ends_m, road.station_m, np.cumsum(times_s[-len(rows) :]))
    return [MARGIN * float(time_s) for time_s in np.diff(at_s)]
