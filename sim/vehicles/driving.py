"""What passes between a kind of vehicle and those who plan its way, whatever the kind."""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from sim.compiler.kernel import kernel
from sim.maths import blend, clamp
from sim.physics.ground import following, sample_at
from sim.physics.state import SolverInputs
from sim.track.course import Course, PerSurface, Samples

FASTEST_MPS = 170
SPEED_STEPS = FASTEST_MPS + 1
EFFORT_LEVELS = (1.05, 0.8, 0.55, 0.2)  # the shares of grip for which a lane's speeds are known

LanePoint = tuple[float, float, float, float, float]  # offset, direction, curvature and speed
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
    takes_kerbs: bool = False
    turn_rad_s: float = math.inf  # the fastest that it can be made to turn, whatever the grip
    clinging_mps2: float = 0.0  # what holds it to the road over a brow, besides its weight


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
    lane_set: int  # vehicles with the same limits share their lanes
    effort: float  # the share of grip that it uses at its best
    aggression: float  # This and the next three are its `Temperament`.
    defence: float
    unevenness: float
    mistakes_per_bend: float
    grip: PerSurface  # the scales that its lanes were worked out for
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
    # One over the speed squared, at each effort. In a bend it is linear in one over the effort.
    slowness: Annotated[list[float], len(EFFORT_LEVELS)]


class Lanes:
    """At one sample: the best line on the right half of the road, on all of it, and on the left."""

    points: Annotated[list[Waypoint], 3]
    climb: float
    bend: int  # the number of the bend that the sample is in, or else of the next; 0 for none
    turn: float  # that bend's way: 1 left, -1 right
    turn_in_m: float  # to where it begins; 0 within it


class Aim:
    """A place that a game sends a vehicle to, in place of its lane."""

    active: int
    x_m: float
    y_m: float
    speed_mps: float


class Mind:
    """The AI's memory, and what it will do in the next frame."""

    wish: SolverInputs
    aim: Aim
    lane: float  # from -1, the right lane, through the racing line to 1
    side: float
    side_s: float
    trim_rad: float
    sideslip_rad: float
    stuck_s: float
    backing_s: float
    blocked_s: float
    since_shift_s: float
    effort: float  # the share of its lanes' grip that it is using now
    most_throttle: float
    lap_s: float  # about what it would take alone at this pace
    form: float  # from 0, its best, to 1
    standing_s: float  # for which it has been in the way
    boxed_in: int  # 1 with a vehicle close behind, so that it cannot back up
    revving: int  # 1 on the grid with the lights on
    attacking_s: float  # negative while it waits to try again
    abreast_s: float
    pressed: int  # 1 while it fights for a place
    chasing_s: float  # positive since it last had the next place in sight
    defended_bend: int
    judged_bend: int
    bends: int  # that it has come to, which numbers its random draws
    misjudged: float  # the effort that it is braking for by mistake; 0 without one
    mistakes: int
    pit_due: int
    pit_step: int
    box: int
    serviced_m: float  # the distance driven when its tyres and fuel were last new
    fuel_before: float  # the body's `fuel_used` a frame ago


@kernel
def waypoint(
    course: Course, road: Samples, lanes: Sequence[Lanes], station_m: float, mind: Mind
) -> LanePoint:
    """Return the point at a station, in a mind's lane and at its effort."""
    index, lane = sample_at(course, road, station_m), mind.lane
    along = (station_m - course.first_station_m) / course.spacing_m
    share = along - math.floor(along) if course.closed else clamp(along - index, 0.0, 1.0)
    level = int(mind.effort < EFFORT_LEVELS[1]) + int(mind.effort < EFFORT_LEVELS[2])
    high, low = 1.0 / EFFORT_LEVELS[level], 1.0 / EFFORT_LEVELS[level + 1]
    easing = (1.0 / max(mind.effort, 0.05) - high) / (low - high)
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
        slowness = blend(point.slowness[level], point.slowness[level + 1], easing)
        speed_mps += weight / math.sqrt(max(slowness, 0.6 * point.slowness[0]))
    return offset_m, ahead_x, ahead_y, bend_per_m, speed_mps
