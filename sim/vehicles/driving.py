"""What passes between a kind of vehicle and those who plan its way, whatever the kind."""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from sim.compiler.kernel import kernel
from sim.maths import clamp
from sim.physics.ground import following, sample_at
from sim.physics.state import SolverInputs
from sim.track.course import Course, Samples

FASTEST_MPS = 170
SPEED_STEPS = FASTEST_MPS + 1

LanePoint = tuple[float, float, float, float, float]  # the fields of a `Waypoint`
# The offsets to stay between, the most speed, and how fast that is falling.
Room = tuple[float, float, float, float]


class GripLimits(NamedTuple):
    """Frictions are for a grip scale of 1; `grip` gives the scale on each surface."""

    cornering_friction: float
    braking_friction: float
    tipping_mps2: float
    brakes_mps2: float  # at full pedal, if the tyres allowed
    most_braking_mps2: float
    downforce_per_m: float  # m/s² per speed squared
    drag_per_m: float
    understeer_rad_per_mps2: float
    front_peak_slip: float
    rear_slip_per_mps2: float  # in gentle cornering
    yaw_gain_s: float  # the steering that mends an error in yaw rate briskly
    grip: tuple[float, ...]


class Abilities(NamedTuple):
    limits: GripLimits
    drive_mps2: list[float]  # at each whole m/s, before grip and drag
    traction_friction: float
    helper_friction: float  # the cornering that the arcade helpers can give alone


class Advice:
    """What the assists tell one car at one sample."""

    speed_mps: float
    corner_distance_m: float
    corner_speed_mps: float
    corner_turn: int


class Skill:
    """Who drives a car, and what the AI knows of it: the fields of its `GripLimits`, and more."""

    human: int
    most_throttle: float
    reaction_s: float
    lap_s: float  # about what it would take alone, which tells who is worth passing
    cornering_friction: float
    braking_friction: float
    brakes_mps2: float
    downforce_per_m: float
    drag_per_m: float
    understeer_rad_per_mps2: float
    front_peak_slip: float
    rear_slip_per_mps2: float
    yaw_gain_s: float
    traction_friction: float
    drive_mps2: Annotated[list[float], SPEED_STEPS]


class Waypoint:
    offset_m: float
    ahead_x: float
    ahead_y: float
    curvature_per_m: float
    speed_mps: float


class Lanes:
    """At one sample: the best line on the right half of the road, on all of it, and on the left."""

    points: Annotated[list[Waypoint], 3]
    climb: float


class Mind:
    """The AI's memory, and what it will do in the next frame."""

    wish: SolverInputs
    lane: float  # from -1, the right lane, through the racing line to 1
    side: float
    side_s: float
    trim_rad: float
    sideslip_rad: float
    stuck_s: float
    backing_s: float
    blocked_s: float
    since_shift_s: float


@kernel
def waypoint(
    course: Course, road: Samples, lanes: Sequence[Lanes], station_m: float, lane: float
) -> LanePoint:
    index = sample_at(course, road, station_m)
    along = (station_m - course.first_station_m) / course.spacing_m
    share = along - math.floor(along) if course.closed else clamp(along - index, 0.0, 1.0)
    offset_m = ahead_x = ahead_y = bend_per_m = speed_mps = 0.0
    for corner in range(4):
        at = lanes[following(road, index) if corner & 1 else index]
        point = at.points[1 if corner < 2 else (2 if lane > 0.0 else 0)]
        weight = share if corner & 1 else 1.0 - share
        weight *= 1.0 - abs(lane) if corner < 2 else abs(lane)
        offset_m += weight * point.offset_m
        ahead_x += weight * point.ahead_x
        ahead_y += weight * point.ahead_y
        bend_per_m += weight * point.curvature_per_m
        speed_mps += weight * point.speed_mps
    return offset_m, ahead_x, ahead_y, bend_per_m, speed_mps
