"""The AI on a bike. It writes the same controls that a person gives, and nothing else."""

import math
from collections.abc import Sequence
from typing import Any

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2, blend, clamp, tan
from sim.track.course import Course, Samples
from sim.vehicles.bike import rider, tyre
from sim.vehicles.bike.falling import lean_from
from sim.vehicles.bike.settings import BikeDesign
from sim.vehicles.bike.state import BikeState
from sim.vehicles.driving import SPEED_STEPS, Mind, Skill, waypoint
from sim.vehicles.parts import following
from sim.vehicles.parts.shifting import launch_throttle, work_gearbox

# How far ahead in seconds it leans for the bend, and how briskly in rad/s it rejoins its line.
BY_RIDER, BY_HANDLEBAR = (0.4, 1.25), (0.6, 1.65)
HURRIES = 0.6  # It asks for this much more of the lean that it is still short of.
BAR_BRISKNESS = 0.45  # Through a rim and at the frame rate, it must be gentler than a rider is.


def drive(
    courses: Sequence[Course],
    road: Samples,
    lanes: Any,
    bikes: Sequence[BikeDesign],
    states: Sequence[BikeState],
    skills: Sequence[Skill],
    minds: Sequence[Mind],
    rooms: Any,
    drifts: int,
) -> None:
    """Set every mind's wish for the next frame, within the `Room` that traffic leaves it."""
    course = courses[0]
    for n in range(len(states)):
        bike, state, skill, mind = bikes[n], states[n], skills[n], minds[n]
        own, room = lanes[skill.lane_set], (rooms[n, 0], rooms[n, 1], rooms[n, 2], rooms[n, 3])
        here, error_m, heading_rad = following.bearings(course, road, own, state, mind, room)
        leans_in_s, rejoins_rad_s = BY_RIDER if bike.has_rider else BY_HANDLEBAR
        soon_m = state.ground.station_m + leans_in_s * state.speed_mps
        soon = waypoint(course, road, own, soon_m, mind)
        target_mps, wanted_mps2, stopping = following.pace(
            course, road, own, state, skill, mind, room, here, soon, error_m
        )
        then_mps = clamp(soon[4], 0.9 * state.speed_mps, state.speed_mps)
        side_mps2 = soon[3] * then_mps * then_mps
        side_mps2 += following.rejoining_mps2(state, error_m, heading_rad, rejoins_rad_s)
        lean_rad = rider.lean_for(bike, side_mps2)
        lean_rad += HURRIES * (lean_rad - lean_from(state, rider.UP))
        mind.wish.steer_rad = following.rim_step(
            _bar_rad(bike, state, mind, lean_rad) * bike.steering_ratio
        )
        # A bike that is asked for more lean than it can give must slow down to turn.
        beyond_rad = abs(lean_rad) - abs(rider.within_grip(bike, state, lean_rad))
        if beyond_rad > 0.0 and state.speed_mps > 8.0:
            wanted_mps2 = min(wanted_mps2, max(-20.0 * beyond_rad, -2.5))
        _pedals(bike, state, skill, mind, -9.0 if stopping else wanted_mps2)
        following.give_up_if_stuck(state, mind, target_mps, heading_rad, stopping)
        work_gearbox(bike, state, mind, False)


@kernel
def _bar_rad(bike: BikeDesign, state: BikeState, mind: Mind, lean_rad: float) -> float:
    """Return the rim's angle over the ratio: a request to the rider, or else a pull on the bar."""
    share = clamp(lean_rad / rider.lean_at_full_lock_rad(max(state.speed_mps, 1.0)), -1.0, 1.0)
    if bike.has_rider:
        return share * bike.lock_rad
    aim_rad = rider.within_grip(bike, state, lean_rad)
    torque_nm, learning_nm_s = rider.balancing_nm(bike, state, aim_rad, BAR_BRISKNESS)
    per_nm, feet = 1.0 / max(bike.arm_nm_per_rad, 1.0), min(5.5 * rider.on_feet(bike, state), 1.0)
    mind.trim_rad = clamp(
        (1.0 - feet) * (mind.trim_rad + 0.65 * learning_nm_s * per_nm * FRAME_S), -0.3, 0.3
    )
    walking_rad = rider.walking_steer_rad(bike, state, share)
    rolling_rad = rider.walking_steer_rad(
        bike, state, aim_rad / rider.lean_at_full_lock_rad(max(state.speed_mps, 1.0))
    )
    angle_rad = blend(rolling_rad + mind.trim_rad + torque_nm * per_nm, walking_rad, feet)
    return clamp(angle_rad, -bike.lock_rad, bike.lock_rad)


@kernel
def _pedals(
    bike: BikeDesign, state: BikeState, skill: Skill, mind: Mind, wanted_mps2: float
) -> None:
    wish, front, rear = mind.wish, state.wheels[0], state.wheels[1]
    grip_mps2 = GRAVITY_MPS2 * bike.grip[state.ground.surface]
    used = GRAVITY_MPS2 * tan(state.lean_rad) / (1.25 * skill.cornering_friction * grip_mps2)
    spare = math.sqrt(max(1.0 - used * used, 0.04))
    wish.throttle = wish.brake = wish.handbrake = 0.0
    if wanted_mps2 < 0.0:
        slowing_mps2 = min(-wanted_mps2, 1.15 * skill.braking_friction * grip_mps2 * spare)
        locking = -tyre.slip_ratio(bike.wheels[0], front) / tyre.best_slip_ratio(
            bike.wheels[0], front
        )
        easing = max(locking - 0.8, -8.0 * (state.wheelie_rad + 0.08))
        wish.brake = slowing_mps2 / skill.brakes_mps2 * (1.0 - clamp(easing, 0.0, 0.7))
        if state.speed_mps < 1.0:  # At rest the brake pedal would ask an automatic for reverse.
            wish.brake, wish.handbrake = 0.0, 1.0
    else:
        push_mps2 = min(wanted_mps2, skill.traction_friction * grip_mps2 * spare)
        full_mps2 = max(skill.drive_mps2[min(int(state.speed_mps), SPEED_STEPS - 1)], 0.5)
        easing = max(2.0 * (rear.combined_slip - 0.65), 6.0 * (state.wheelie_rad - 0.07))
        easing = max(easing, 1.0 - 5.0 * front.load_n / bike.wheels[0].static_load_n)
        wish.throttle = min(0.08 + push_mps2 / full_mps2, mind.most_throttle)
        wish.throttle *= 1.0 - clamp(easing, 0.0, 0.85)
    if mind.revving:
        wish.throttle = launch_throttle(bike, state)
