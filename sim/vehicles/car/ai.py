"""The AI's hands and feet. It writes the same controls that a person gives, and nothing else."""

import math
from collections.abc import Sequence
from typing import Any

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2, atan, blend, clamp, sign
from sim.track.course import Course, Samples
from sim.vehicles.car import bend_holding
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState
from sim.vehicles.car.steering import rear_slip_rad
from sim.vehicles.driving import SPEED_STEPS, LanePoint, Lanes, Mind, Room, Skill, waypoint
from sim.vehicles.parts.following import QUEUE_PATIENCE, TURNED_ROUND_RAD, bearings, pace, rim_step
from sim.vehicles.parts.limits import ASPHALT
from sim.vehicles.parts.shifting import launch_throttle, work_gearbox

HANDS_RAD_S, HANDS_LEAD_RAD = 15.0, 1.2
TURNING_MPS, HEMMED_IN_MPS = 3.5, 12.0
BACKS_UP_AFTER_S, BACKING_S, GIVES_UP_S = 1.2, 1.8, 9.0
DRIFT_AIM_RAD, FLICK_RAD, DRIFT_ROOM_M = 0.55, 0.15, 1.5


def drive(
    courses: Sequence[Course],
    road: Samples,
    lanes: Any,
    cars: Sequence[CarDesign],
    states: Sequence[CarState],
    skills: Sequence[Skill],
    minds: Sequence[Mind],
    rooms: Any,
    drifts: int,
) -> None:
    """Set every mind's wish for the next frame, within the `Room` that traffic leaves it."""
    for n in range(len(states)):
        if minds[n].aim.active:
            continue
        room = (rooms[n, 0], rooms[n, 1], rooms[n, 2], rooms[n, 3])
        own = lanes[skills[n].lane_set]
        _drive(courses[0], road, own, cars[n], states[n], skills[n], minds[n], room, drifts > 0)


@kernel
def _drive(
    course: Course,
    road: Samples,
    lanes: Sequence[Lanes],
    car: CarDesign,
    state: CarState,
    skill: Skill,
    mind: Mind,
    room: Room,
    drifts: bool,
) -> None:
    wish = mind.wish
    # Its last wish may not have been followed, as while a motor's direction is being checked.
    is_obeyed = state.inputs.throttle > 0.0 or wish.throttle == 0.0
    ground, speed_mps = state.ground, state.speed_mps
    here, error_m, heading_rad = bearings(course, road, lanes, state, mind, room)
    at = road[ground.sample]
    now_m, soon_m, _ = bend_holding.previews_m(skill, speed_mps)
    now = waypoint(course, road, lanes, ground.station_m + now_m, mind)
    soon = waypoint(course, road, lanes, ground.station_m + soon_m, mind)
    is_hemmed_in = room[2] < HEMMED_IN_MPS or not room[0] <= ground.offset_m <= room[1]
    miss = (error_m, heading_rad)
    angle_rad = _steer(car, state, skill, mind, now, soon, at.cross_slope, miss, is_hemmed_in)

    target_mps, wanted_mps2, stopping = pace(
        course, road, lanes, state, skill, mind, room, here, soon, error_m
    )
    work_pedals(car, state, skill, mind, -9.0 if stopping else wanted_mps2, at.cross_slope)
    if drifts and wish.brake < 0.15 and room[2] > speed_mps + 3.0 and abs(error_m) < DRIFT_ROOM_M:
        later = waypoint(course, road, lanes, ground.station_m + 0.8 * speed_mps, mind)
        angle_rad += _drift(state, mind, here[3], later[3])
    if mind.revving:
        wish.throttle = launch_throttle(car, state)
    wish.nitrous = int(wish.throttle > 0.95 and target_mps > speed_mps + 15.0 > 35.0)
    wish.nitrous *= int(abs(soon[3]) < 0.002 and room[2] > speed_mps + 10.0)

    lost = abs(heading_rad) > TURNED_ROUND_RAD or mind.backing_s > 0.0
    is_wallowing = mind.stuck_s > 0.0 and state.off_track > 0 and speed_mps < 5.0
    if is_obeyed and target_mps > 2.0 and (speed_mps < 1.0 or lost or is_wallowing):
        mind.stuck_s += FRAME_S * (QUEUE_PATIENCE if stopping and not lost else 1.0)
        mind.stuck_s += 2.0 * FRAME_S * (state.up.z < 0.3)  # It will not drive off its roof.
    elif speed_mps > 5.0 or target_mps <= 2.0:
        mind.stuck_s = 0.0
    if mind.stuck_s > 0.0:
        angle_rad = _recover(car, state, mind, heading_rad, angle_rad, stopping)
    wish.reset = int(mind.stuck_s > GIVES_UP_S)
    if wish.reset:
        mind.stuck_s = mind.backing_s = mind.trim_rad = 0.0
    turn_rim(car, state, mind, angle_rad)
    work_gearbox(car, state, mind, drifts)


@kernel
def turn_rim(car: CarDesign, state: CarState, mind: Mind, angle_rad: float) -> None:
    wish = mind.wish
    rim_rad = clamp(angle_rad, -car.lock_rad, car.lock_rad) * car.steering_ratio
    # Hands take time, and do not run far ahead of a rim that something else is holding.
    step_rad, held_rad = HANDS_RAD_S * FRAME_S, state.inputs.steer_rad
    rim_rad = clamp(rim_rad, wish.steer_rad - step_rad, wish.steer_rad + step_rad)
    rim_rad = clamp(rim_rad, held_rad - HANDS_LEAD_RAD, held_rad + HANDS_LEAD_RAD)
    wish.steer_rad = rim_step(rim_rad)


@kernel
def _steer(
    car: CarDesign,
    state: CarState,
    skill: Skill,
    mind: Mind,
    here: LanePoint,
    soon: LanePoint,
    cross_slope: float,
    miss: tuple[float, float],
    is_hemmed_in: bool,
) -> float:
    """Return the road wheels' angle for the bend, and for rejoining the line without overshoot."""
    (error_m, heading_rad), speed_mps, yaw_rad_s = miss, state.speed_mps, state.spin_rad_s.z
    pace_mps, grip = max(speed_mps, 5.0), car.grip[state.ground.surface]
    sideslip_rad = atan(state.local_mps.y / max(state.local_mps.x, 3.0))
    reach_m = max(bend_holding.previews_m(skill, speed_mps)[2], min(2.0 + pace_mps, 11.0))
    crawling = clamp(1.5 - speed_mps / 4.0, 0.0, 1.0) * is_hemmed_in  # to turn out sharply
    reach_m, steepest_rad = blend(reach_m, 3.0, crawling), blend(0.3, 0.6, crawling)
    approach_rad = clamp(error_m / (1.8 * reach_m), -steepest_rad, steepest_rad)
    most_per_m = 0.4 * grip * GRAVITY_MPS2 / (pace_mps * pace_mps)
    extra_per_m = -1.8 * (heading_rad + sideslip_rad + approach_rad) / reach_m
    extra_per_m = clamp(extra_per_m, -most_per_m, most_per_m)

    bends = (here[3] + extra_per_m, soon[3] + extra_per_m)
    front_rad = sideslip_rad + car.wheels[0].hub_m.x * yaw_rad_s / pace_mps
    motion = (speed_mps, yaw_rad_s, front_rad, front_rad - car.wheelbase_m * yaw_rad_s / pace_mps)
    ground = (cross_slope, car.stiffness[ASPHALT] / car.stiffness[state.ground.surface])
    return bend_holding.lock_rad(skill, mind, car.wheelbase_m, bends, ground, motion)


@kernel
def work_pedals(
    car: CarDesign,
    state: CarState,
    skill: Skill,
    mind: Mind,
    wanted_mps2: float,
    cross_slope: float,
) -> None:
    wish, speed_mps = mind.wish, state.speed_mps
    weight_mps2 = GRAVITY_MPS2 + skill.downforce_per_m * speed_mps * speed_mps
    weight_mps2 *= car.grip[state.ground.surface]
    side_mps2 = state.spin_rad_s.z * speed_mps + GRAVITY_MPS2 * cross_slope
    used = side_mps2 / (skill.cornering_friction * weight_mps2)
    spare = math.sqrt(max(1.0 - used * used, 0.06))
    rear_rad = rear_slip_rad(car, state) * (speed_mps > 4.0)
    slide = clamp(2.0 * bend_holding.slide(skill, rear_rad) - 1.0, 0.0, 1.0)
    least = most = 0.0
    for index in range(4):
        slip = state.wheels[index].along.slip
        least, most = min(least, slip), max(most, slip)
    wish.throttle = wish.brake = wish.handbrake = 0.0
    if wanted_mps2 < 0.0:
        friction = skill.braking_friction * min(max(skill.effort, mind.effort) + 0.04, 1.0)
        slowing_mps2 = min(-wanted_mps2, friction * weight_mps2 * max(spare, 0.4))
        locking = clamp(-5.0 * least - 0.8, 0.0, 0.7) * (speed_mps > 2.0)
        wish.brake = slowing_mps2 / skill.brakes_mps2 * (1.0 - 0.6 * slide) * (1.0 - locking)
        if speed_mps < 1.0:  # At rest the brake pedal would ask an automatic for reverse.
            wish.brake, wish.handbrake = 0.0, 1.0
    else:
        push_mps2 = min(wanted_mps2, skill.traction_friction * weight_mps2 * spare)
        full_mps2 = max(skill.drive_mps2[min(int(speed_mps), SPEED_STEPS - 1)], 0.5)
        spinning = clamp(4.0 * most - 0.6, 0.0, 0.8)
        wish.throttle = min(0.1 + push_mps2 / full_mps2, mind.most_throttle)
        wish.throttle *= (1.0 - 0.8 * slide) * (1.0 - spinning)


@kernel
def _drift(state: CarState, mind: Mind, bend_per_m: float, later_per_m: float) -> float:
    """In a long bend, flick the tail out and hold it on the throttle. Return the extra lock."""
    wish, way = mind.wish, sign(bend_per_m)
    sideslip_rad = atan(state.local_mps.y / max(state.local_mps.x, 1.0))
    widening_rad_s = -way * (sideslip_rad - mind.sideslip_rad) / FRAME_S
    mind.sideslip_rad = sideslip_rad
    side_mps2 = min(way * bend_per_m, way * later_per_m) * state.speed_mps * state.speed_mps
    if side_mps2 < 3.5 or not 10.0 < state.speed_mps < 30.0:
        return 0.0
    short_rad = DRIFT_AIM_RAD + way * sideslip_rad - 0.2 * clamp(widening_rad_s, -3.0, 3.0)
    wish.throttle, wish.brake = 0.4 + 2.0 * short_rad, 0.0
    wish.handbrake = 1.0 if -way * sideslip_rad < FLICK_RAD and widening_rad_s < 0.4 else 0.0
    return 0.3 * way * short_rad


@kernel
def _recover(
    car: CarDesign, state: CarState, mind: Mind, heading_rad: float, angle_rad: float, queues: bool
) -> float:
    """After a spin: stop, turn round on full lock, and back up when something is in the way."""
    wish = mind.wish
    turned = abs(heading_rad) > TURNED_ROUND_RAD
    if turned:
        angle_rad = -sign(heading_rad) * car.lock_rad
    if mind.backing_s > 0.0:
        mind.backing_s = 0.0 if mind.boxed_in else mind.backing_s - FRAME_S
        angle_rad = -angle_rad
    else:
        waited_s = mind.blocked_s + FRAME_S * (QUEUE_PATIENCE if queues else 1.0)
        mind.blocked_s = waited_s if state.speed_mps < 0.5 else 0.0
        if mind.blocked_s > BACKS_UP_AFTER_S and state.driveline.gear > 0 and not mind.boxed_in:
            mind.backing_s, mind.blocked_s = BACKING_S, 0.0
    way = -1.0 if mind.backing_s > 0.0 else 1.0
    if turned or way < 0.0 or state.driveline.gear < 0:
        in_gear = way * state.driveline.gear > 0
        halting = (
            state.speed_mps > TURNING_MPS + 1.0 or way * state.local_mps.x < -0.7 or not in_gear
        )
        wish.brake, wish.handbrake = 0.8 * halting * (state.speed_mps > 0.7), 1.0 * (not in_gear)
        wish.throttle = 0.0 if halting else clamp(0.3 * (TURNING_MPS - state.speed_mps), 0.0, 0.45)
    return angle_rad
