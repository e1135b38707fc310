"""What the AI is given before the start: three lanes, and its speed along each."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from sim.compiler.kernel import records
from sim.maths import GRAVITY_MPS2, blend
from sim.track import curve
from sim.track.curve import Floats
from sim.track.line import MARGINS_M, MOST_OFFSET_M, Line, line_between, racing_line
from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicles.driving import GripLimits, Lanes, Skill
from sim.vehicles.kinds import Entry, kind_of
from sim.vehicles.pace import speed_limits_mps

EFFORTS = (0.6, 0.96)  # the share of grip that is used, at the least skill and at the most
THROTTLES = (0.75, 1.0)
REACTIONS_S = (0.6, 0.18)
OFF_LINE_EFFORT = 0.96
LANE_INSET_M = 1.4  # from the centre line, so that cars in the two outer lanes never meet


@lru_cache(maxsize=4)
def _lines(track: TrackSpec) -> tuple[Line, Line, Line]:
    road = build_road(track)
    left_m, right_m = (
        (width_m - MARGINS_M["ai"]).clip(0.0, MOST_OFFSET_M)
        for width_m in (road.left_m, road.right_m)
    )
    return (
        line_between(road, -right_m, -np.minimum(right_m, LANE_INSET_M)),
        racing_line(track, "ai"),
        line_between(road, np.minimum(left_m, LANE_INSET_M), left_m),
    )


def brief(skill: Any, entry: Entry, track: TrackSpec, weather: str, level: float) -> Any:
    """Fill in a `Skill`, and return its `Lanes` at every sample."""
    limits, skill.drive_mps2, skill.traction_friction, _ = kind_of(entry).abilities(entry, weather)
    for name in set(limits._fields) & set(Skill.__annotations__):
        skill[name] = getattr(limits, name)
    skill.most_throttle = blend(*THROTTLES, level / 100.0)
    skill.reaction_s = blend(*REACTIONS_S, level / 100.0)
    lanes = _lanes(track, limits, blend(*EFFORTS, level / 100.0))
    skill.lap_s = _lap_s(skill, lanes.points[:, 1].speed_mps, build_road(track).spacing_m)
    return lanes


def _lap_s(skill: Any, limits_mps: Floats, spacing_m: float) -> float:
    most_mps2, drag_per_m = GRAVITY_MPS2 * skill.traction_friction, float(skill.drag_per_m)
    pushes_mps2 = np.minimum(skill.drive_mps2 * skill.most_throttle, most_mps2).tolist()
    speed_mps = time_s = 0.0
    for limit_mps in limits_mps.tolist():
        push_mps2 = pushes_mps2[int(speed_mps)] - drag_per_m * speed_mps * speed_mps
        squared = max(speed_mps * speed_mps + 2.0 * push_mps2 * spacing_m, 0.0)
        speed_mps = max(min(math.sqrt(squared), limit_mps), 1.0)
        time_s += spacing_m / speed_mps
    return time_s


@lru_cache(maxsize=32)
def _lanes(track: TrackSpec, limits: GripLimits, effort: float) -> Any:
    road = build_road(track)
    lanes = records(Lanes, len(road.x_m))
    for number, line in enumerate(_lines(track)):
        x, y, rise = (
            curve.difference(axis, road.closed) for axis in (line.x_m, line.y_m, line.z_m)
        )
        points, step_m = lanes.points[:, number], curve.norm(x, y)
        points.offset_m, points.curvature_per_m = line.offset_m, line.curvature_per_m
        points.ahead_x, points.ahead_y, lanes.climb = x / step_m, y / step_m, rise / step_m
        share = 1.0 if number == 1 else OFF_LINE_EFFORT
        points.speed_mps = speed_limits_mps(road, line, limits, effort * share)
    return lanes
