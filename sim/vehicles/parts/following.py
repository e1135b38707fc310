"""What the AI does alike in every kind of vehicle: find its line, and choose its speed."""

import math
from collections.abc import Sequence

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.controls import PEDAL_STEPS, STEER_STEPS_PER_RAD
from sim.maths import GRAVITY_MPS2, atan2, clamp
from sim.physics.state import Body
from sim.track.course import Course, Samples
from sim.vehicles.driving import LanePoint, Lanes, Mind, Room, Skill, waypoint

PEDAL_PREVIEW_S = 0.12
TURNED_ROUND_RAD = 1.0
QUEUE_PATIENCE = 0.5  # Time spent waiting for a car ahead counts for this much of being stuck.
RESETS_AFTER_S = 7.0


@kernel
def bearings(
    course: Course, road: Samples, lanes: Sequence[Lanes], state: Body, mind: Mind, room: Room
) -> tuple[LanePoint, float, float]:
    """Return its lane here, how far left of it the vehicle is, and its heading from it."""
    ground = state.ground
    here = waypoint(course, road, lanes, ground.station_m, mind)
    aim_m, ahead_x, ahead_y = clamp(here[0], room[0], room[1]), here[1], here[2]
    at = road[ground.sample]
    if aim_m != here[0] and (here[0] - aim_m) * (ahead_x * at.normal_x + ahead_y * at.normal_y) > 0:
        ahead_x, ahead_y = at.normal_y, -at.normal_x  # The lane leads into a neighbour.
    heading_rad = atan2(
        ahead_x * state.forward.y - ahead_y * state.forward.x,
        ahead_x * state.forward.x + ahead_y * state.forward.y,
    )
    error_m = ground.offset_m - aim_m
    return here, error_m, heading_rad


@kernel
def pace(
    course: Course,
    road: Samples,
    lanes: Sequence[Lanes],
    state: Body,
    skill: Skill,
    mind: Mind,
    room: Room,
    here: LanePoint,
    soon: LanePoint,
    error_m: float,
) -> tuple[float, float, bool]:
    """Return the speed to aim for, the push that this takes, and whether it is to stop."""
    ground, speed_mps = state.ground, state.speed_mps
    span_m = max(PEDAL_PREVIEW_S * speed_mps, 2.0, course.spacing_m)
    next_mps = waypoint(course, road, lanes, ground.station_m + span_m, mind)[4]
    # Wide of its line, it slows to leave grip for getting back.
    wide_m = abs(error_m) * min(200.0 * abs(soon[3]) + 0.5 * state.lap.wheels_off, 1.0)
    caution = 1.0 - 0.04 * clamp(wide_m - 0.8, 0.0, 6.0) * (speed_mps > 12.0)
    target_mps = min(here[4], next_mps + 1.0) * caution
    falling_mps2 = max(0.5 * (here[4] * here[4] - next_mps * next_mps) / span_m, 0.0)
    wanted_mps2 = min(
        3.0 * (target_mps - speed_mps) - falling_mps2, 3.0 * (room[2] - speed_mps) - room[3]
    )
    stopping = min(target_mps, room[2]) < 1.0
    wanted_mps2 += skill.drag_per_m * speed_mps * speed_mps
    wanted_mps2 += GRAVITY_MPS2 * lanes[ground.sample].climb
    return target_mps, wanted_mps2, stopping


@kernel
def rejoining_mps2(
    state: Body, error_m: float, heading_rad: float, briskness_rad_s: float
) -> float:
    """Return the acceleration to the left that brings a vehicle back to its line smoothly."""
    forward, velocity, pace_mps = state.forward, state.velocity_mps, max(state.speed_mps, 2.0)
    sideslip_rad = atan2(
        forward.x * velocity.y - forward.y * velocity.x,
        max(forward.x * velocity.x + forward.y * velocity.y, 2.0),
    )
    rate_rad_s = min(briskness_rad_s, 0.2 * pace_mps)
    approach_rad = clamp(0.55 * error_m, -1.8, 1.8) * rate_rad_s / pace_mps
    return -1.8 * rate_rad_s * pace_mps * (heading_rad + sideslip_rad + approach_rad)


@kernel
def give_up_if_stuck(
    state: Body, mind: Mind, target_mps: float, heading_rad: float, queues: bool
) -> None:
    """For a vehicle that the AI does not back up: ask for a reset once it is getting nowhere."""
    lost = abs(heading_rad) > TURNED_ROUND_RAD
    if target_mps > 2.0 and (state.speed_mps < 1.0 or lost):
        mind.stuck_s += FRAME_S * (QUEUE_PATIENCE if queues and not lost else 1.0)
    elif state.speed_mps > 5.0 or target_mps <= 2.0:
        mind.stuck_s = 0.0
    mind.wish.reset = int(mind.stuck_s > RESETS_AFTER_S)
    if mind.wish.reset:
        mind.stuck_s = mind.trim_rad = 0.0


@kernel
def rim_step(rim_rad: float) -> float:
    return math.floor(rim_rad * STEER_STEPS_PER_RAD + 0.5) / STEER_STEPS_PER_RAD


@kernel
def pedal_step(travel: float) -> float:
    return math.floor(clamp(travel, 0.0, 1.0) * PEDAL_STEPS + 0.5) / PEDAL_STEPS
