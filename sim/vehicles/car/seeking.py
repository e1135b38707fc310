"""The AI's hands and feet when a game sends a car to a place, off any lane."""

import math
from collections.abc import Sequence

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2, HALF_PI, atan, atan2, clamp, sign, sin, tan
from sim.vehicles.car import ai
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState
from sim.vehicles.driving import Mind, Skill
from sim.vehicles.parts.shifting import work_gearbox

TURNING_MPS, BACKING_MPS = 6.5, 6.0
WALL_MPS, BRAKING_MPS2 = 6.0, 6.0
BLOCKED_AFTER_S, BACKS_FOR_S, FLIPPED_FOR_S, STUCK_FOR_S = 0.7, 1.3, 1.5, 7.0


def seek(
    cars: Sequence[CarDesign],
    states: Sequence[CarState],
    skills: Sequence[Skill],
    minds: Sequence[Mind],
    unused: int,
) -> None:
    """Set the wish of every mind that has an aim."""
    for n in range(len(states)):
        if minds[n].aim.active:
            _seek(cars[n], states[n], skills[n], minds[n])


@kernel
def _wall_limit_mps(state: CarState) -> float:
    ground = state.ground
    toward = -(state.forward.x * ground.inward_x + state.forward.y * ground.inward_y)
    room_m = max(ground.gap_m / max(toward, 0.05) - 4.0, 0.0)
    return math.sqrt(WALL_MPS * WALL_MPS + 2.0 * BRAKING_MPS2 * room_m)


@kernel
def _watch_progress(state: CarState, mind: Mind, is_too_tight: bool) -> None:
    """Back up when blocked or unable to turn enough, and ask for a reset when nothing helps."""
    wants_to_go = mind.aim.speed_mps > 1.0
    is_held = wants_to_go and state.speed_mps < 1.0
    mind.blocked_s = mind.blocked_s + FRAME_S if is_held and mind.backing_s <= 0.0 else 0.0
    mind.backing_s = max(mind.backing_s - FRAME_S * (state.driveline.gear < 0), 0.0) * wants_to_go
    if mind.blocked_s > BLOCKED_AFTER_S or (is_too_tight and wants_to_go and mind.backing_s <= 0.0):
        mind.backing_s = BACKS_FOR_S
    if state.up.z < 0.4:
        mind.stuck_s += FRAME_S * STUCK_FOR_S / FLIPPED_FOR_S
    else:
        mind.stuck_s = mind.stuck_s + FRAME_S if is_held else 0.0
    mind.wish.reset = int(mind.stuck_s > STUCK_FOR_S)
    mind.stuck_s *= 1 - mind.wish.reset


@kernel
def _seek(car: CarDesign, state: CarState, skill: Skill, mind: Mind) -> None:
    wish, speed_mps, forward = mind.wish, state.speed_mps, state.forward
    east_m, north_m = mind.aim.x_m - state.position_m.x, mind.aim.y_m - state.position_m.y
    ahead_m, left_m = (
        east_m * forward.x + north_m * forward.y,
        north_m * forward.x - east_m * forward.y,
    )
    distance_m, bearing_rad = math.sqrt(east_m * east_m + north_m * north_m), atan2(left_m, ahead_m)
    # The arc through the aim, or through a nearer point on the way to a distant one.
    reach_m = clamp(distance_m, 2.0, 5.0 + 0.7 * speed_mps)
    bend_per_m = 2.0 * sin(clamp(bearing_rad, -HALF_PI, HALF_PI)) / reach_m
    tightest_per_m = tan(car.lock_rad) / car.wheelbase_m
    needed_per_m = 2.0 * abs(left_m) / max(distance_m * distance_m, 1.0)
    _watch_progress(state, mind, needed_per_m > 1.5 * tightest_per_m and speed_mps < 4.0)

    grip_mps2 = skill.cornering_friction * car.grip[state.ground.surface] * GRAVITY_MPS2
    cornering_mps = math.sqrt(skill.effort * grip_mps2 / max(abs(bend_per_m), 1e-4))
    target_mps = min(mind.aim.speed_mps, max(cornering_mps, TURNING_MPS), _wall_limit_mps(state))
    most_per_m = grip_mps2 / max(speed_mps * speed_mps, 1.0)
    bend_per_m = clamp(bend_per_m, -most_per_m, most_per_m)
    angle_rad = atan(car.wheelbase_m * bend_per_m)
    angle_rad += skill.understeer_rad_per_mps2 * bend_per_m * speed_mps * speed_mps
    angle_rad += skill.yaw_gain_s * (bend_per_m * state.local_mps.x - state.spin_rad_s.z)
    ai.work_pedals(car, state, skill, mind, 3.0 * (target_mps - speed_mps) - 1.0, 0.0)

    way = -1.0 if mind.backing_s > 0.0 else 1.0
    if way < 0.0 or state.driveline.gear < 1:
        angle_rad = way * sign(bearing_rad) * min(2.0 * abs(bearing_rad), car.lock_rad)
        in_gear = way * state.driveline.gear > 0
        wish.brake, wish.handbrake = 0.9 * (not in_gear and speed_mps > 0.7), 1.0 * (not in_gear)
        wish.throttle = clamp(0.3 * (BACKING_MPS - speed_mps), 0.0, 0.7) * in_gear
    wish.nitrous = int(wish.throttle > 0.95 and target_mps > speed_mps + 10.0 > 22.0)
    ai.turn_rim(car, state, mind, angle_rad)
    work_gearbox(car, state, mind, False)
