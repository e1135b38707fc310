"""The speed to take a line at, for one car in one weather, from its steady-state limits."""

import math

import numpy as np

from sim.maths import GRAVITY_MPS2
from sim.track import curve
from sim.track.curve import Floats
from sim.track.line import Line
from sim.track.road import Road
from sim.vehicles.driving import FASTEST_MPS, GripLimits

TIPPING_MARGIN = 0.72
CREST_UNLOADS = 0.55  # the share of its weight that a car may lose over a brow
WALL_SLOPE = 0.7
CRAWL_MPS = 5.0
STOPS_SHORT_M = 8.0
CORNER_DIP_MPS = 1.5


def speed_limits_mps(road: Road, line: Line, limits: GripLimits, effort: float) -> Floats:
    """Return the most speed at each sample from which all that follows can still be taken.

    `effort` is the share of the car's grip to use.
    """
    closed = road.closed
    reach = min(round(4.0 / road.spacing_m), len(road.x_m) // 8)
    grip = curve.lowest_nearby(np.array(limits.grip)[road.surface], reach, closed)
    side = np.minimum(
        effort * limits.cornering_friction * grip,
        TIPPING_MARGIN * limits.tipping_mps2 / GRAVITY_MPS2,
    )
    along = effort * limits.braking_friction * grip
    # A ramp is there to be jumped, so it is no brow to slow for.
    slope = curve.difference(line.z_m - road.ramp_m, closed) / line.step_m
    dip_per_m = curve.difference(slope, closed) / line.step_m
    brow_per_m = np.minimum(curve.lowest_nearby(dip_per_m, reach, closed), 0.0)
    # Downforce buys less grip than its weight, because friction falls with load.
    pressing_per_m = 0.8 * limits.downforce_per_m + brow_per_m
    bend = np.abs(line.curvature_per_m)
    banking = -np.sign(line.curvature_per_m) * road.cross_slope
    hold_mps2 = GRAVITY_MPS2 * np.maximum(side + banking, 0.05)
    need_per_m = bend * (1.0 - 0.8 * side * banking) - side * pressing_per_m
    squared = hold_mps2 / np.maximum(need_per_m, 1e-9)
    # On a wall of banking, the bend presses a vehicle down over any brow in its line.
    lifting_per_m = -pressing_per_m - bend * banking * (banking > WALL_SLOPE)
    spare_mps2 = CREST_UNLOADS * GRAVITY_MPS2 + limits.clinging_mps2
    squared = np.minimum(squared, spare_mps2 / np.maximum(lifting_per_m, 1e-9))
    turn_rad_s = limits.turn_rad_s * (0.55 + 0.5 * effort)
    squared = np.minimum(squared, np.square(turn_rad_s / np.maximum(bend, 1e-9)))
    squared = np.clip(squared, CRAWL_MPS * CRAWL_MPS, FASTEST_MPS * FASTEST_MPS)
    if not closed:
        squared[road.station_m > max(road.station_m[-1] - STOPS_SHORT_M, road.length_m + 2.0)] = 0.0
        squared[-1] = 0.0

    count, most = len(squared), squared.tolist()
    columns = (np.maximum(need_per_m, 0.0) / hold_mps2, along, pressing_per_m, slope, line.step_m)
    rows = np.stack(columns, axis=1).tolist()
    slowest = int(np.argmin(squared)) if closed else count - 1
    for back in range(1, count):
        at = (slowest - back) % count
        used_per_m2, friction, pressing, climb, step_m = rows[at]
        onward = most[(at + 1) % count]
        used = min(onward * used_per_m2, 1.0)
        tyres_mps2 = friction * max(GRAVITY_MPS2 + pressing * onward, 1.0) * math.sqrt(1.0 - used)
        slowing_mps2 = min(tyres_mps2, effort * limits.most_braking_mps2)
        slowing_mps2 += limits.drag_per_m * onward + GRAVITY_MPS2 * climb
        most[at] = min(most[at], onward + 2.0 * max(slowing_mps2, 0.2) * step_m)
    speed_mps: Floats = np.sqrt(np.array(most))
    return speed_mps


def next_corners(road: Road, speed_mps: Floats, top_mps: float) -> np.ndarray:
    """Return, for each sample, the next one at which a car must be slowest; -1 if none is left."""
    count = len(speed_mps)
    reach = max(min(round(40.0 / road.spacing_m), count // 4), 1)
    lowest = speed_mps <= curve.lowest_nearby(speed_mps, reach, road.closed)
    corners = np.flatnonzero(lowest & (speed_mps < top_mps - CORNER_DIP_MPS) & (speed_mps > 0.0))
    beyond = corners[0] if road.closed and len(corners) else -1
    return np.append(corners, beyond)[np.searchsorted(corners, np.arange(count))]
