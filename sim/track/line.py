"""Racing lines: the path through the road's width whose curvature changes least."""

from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from sim.track import curve
from sim.track.curve import Floats
from sim.track.road import Road, build_road
from sim.track.spec import TrackSpec

# From the car's centre to the edge. The AI leaves itself room for error, except over a kerb.
MARGINS_M = {"player": 1.1, "ai": 1.5, "ai-off-kerbs": 1.7}
KERB_USED = 0.85  # the share of its width, on the inside of a bend
BARRIER_MARGIN_M = 2.0
MOST_OFFSET_M = 9.0  # a skid pad or a pit lane is no part of the line
NODE_SPACINGS_M = (48.0, 24.0, 12.0, 6.0, 3.0)
ROUNDS = 90

LineFor = Literal["player", "ai", "ai-off-kerbs"]


class Line(NamedTuple):
    """A value per sample of the road."""

    offset_m: Floats
    x_m: Floats
    y_m: Floats
    z_m: Floats
    curvature_per_m: Floats
    step_m: Floats  # to the next sample


@lru_cache(maxsize=16)
def racing_line(track: TrackSpec, driver: LineFor = "player") -> Line:
    road = build_road(track)
    return line_between(road, -reach_m(road, -1, driver), reach_m(road, 1, driver))


def reach_m(road: Road, side: int, driver: LineFor) -> Floats:
    """Return how far to the left (1) or right (-1) of the centre a line may go."""
    kerb_m = road.kerb_left_m if side > 0 else road.kerb_right_m
    barrier_m = road.barrier_left_m if side > 0 else road.barrier_right_m
    within_m = road.raced_m(side) - MARGINS_M[driver]
    over_m = KERB_USED * (driver == "ai") * kerb_m * (side * road.curvature_per_m > 0.0)
    over_m = np.minimum(over_m, barrier_m - BARRIER_MARGIN_M - within_m).clip(0.0)
    most_m: Floats = (within_m + over_m).clip(0.0, MOST_OFFSET_M)
    return most_m


def line_between(road: Road, low_m: Floats, high_m: Floats) -> Line:
    """Return the best line that keeps between two offsets."""
    closed, count = road.closed, len(road.x_m)
    offset_m: Floats = np.zeros(count)
    every = np.arange(count, dtype=np.float64)
    for spacing_m in NODE_SPACINGS_M:
        stride = max(min(round(spacing_m / road.spacing_m), count // 12), 1)
        steps = count // stride
        nodes = np.arange(steps + 1) * (count if closed else count - 1) // steps
        own = nodes[:-1] if closed else nodes
        relaxed = _relax(road, own, offset_m[own], low_m[own], high_m[own])
        relaxed = np.append(relaxed, relaxed[0]) if closed else relaxed
        offset_m = curve.interpolate(every, nodes.astype(np.float64), relaxed)

    # Smooth the path itself: smoothing the offsets would let the centre line's kinks back in.
    reach = min(round(3.0 / road.spacing_m), count // 8)
    x_m = curve.smooth(road.x_m + offset_m * road.normal_x, reach, closed)
    y_m = curve.smooth(road.y_m + offset_m * road.normal_y, reach, closed)
    offset_m = (x_m - road.x_m) * road.normal_x + (y_m - road.y_m) * road.normal_y
    step_m = curve.norm(*(np.diff(curve.extend(axis, 1, closed))[1:] for axis in (x_m, y_m)))
    z_m = road.z_m + offset_m * road.cross_slope
    return Line(offset_m, x_m, y_m, z_m, curve.curvature(x_m, y_m, closed), step_m)


def _relax(
    road: Road, nodes: np.ndarray, offset_m: Floats, low_m: Floats, high_m: Floats
) -> Floats:
    """Move each node until its curvature is the mean of its neighbours', or it meets an edge."""
    count = len(nodes)
    before, after = np.roll(np.arange(count), 1), np.roll(np.arange(count), -1)
    free = np.ones(count)
    if not road.closed:
        free[[0, -1]] = 0.0
    centre_x, centre_y = road.x_m[nodes], road.y_m[nodes]
    normal_x, normal_y = road.normal_x[nodes], road.normal_y[nodes]
    moving_m = np.zeros(count)
    for _ in range(ROUNDS):
        x, y = centre_x + offset_m * normal_x, centre_y + offset_m * normal_y
        out_x, out_y = x[after] - x, y[after] - y
        in_x, in_y = out_x[before], out_y[before]
        out_m = curve.norm(out_x, out_y)
        in_m = out_m[before]
        spans = np.maximum(in_m * out_m * curve.norm(in_x + out_x, in_y + out_y), 1e-9)
        bend = free * 2.0 * (in_x * out_y - in_y * out_x) / spans
        wanted = (bend[before] * out_m + bend[after] * in_m) / (in_m + out_m)
        # A node that moves left by d loses 2d / (in * out) of leftward curvature.
        moving_m = 0.85 * moving_m + free * 0.2 * (bend - wanted) * in_m * out_m
        moved_m = np.clip(offset_m + moving_m, low_m, high_m)
        moving_m, offset_m = moved_m - offset_m, moved_m
    return offset_m
