"""The forces on a craft: lift along the road's normal, side grip, vanes, brakes and boost pads."""

import math
from collections.abc import Sequence
from typing import Any

from sim.channels import FRAME_S, TICK_S
from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2, clamp
from sim.physics import collision
from sim.physics.body import integrate, is_buried, to_body, to_world
from sim.physics.state import MOST_BONUS, STEPS_PER_TICK
from sim.physics.vector import Vec, add, cross, dot, each, get, push, put, scale, unit
from sim.track.course import Course, Samples
from sim.vehicles.craft.settings import CraftDesign
from sim.vehicles.craft.state import CraftState
from sim.vehicles.driving import Advice
from sim.vehicles.parts.auto_brake import auto_brake
from sim.vehicles.parts.frame import (
    centring,
    end_frame,
    end_tick,
    meet_drag,
    next_grasp,
    road_normal,
)
from sim.vehicles.parts.upkeep import TYRE_CHANGE_S, repair_in_pit

FADES_FROM, FADES_BY = 2.0, 3.0  # times its height at rest
LEAST_BEARING = 0.7  # of its weight: side grip does not fall below this over a brow
LEVELS_RAD_S = 14.0
HOLDS_PER_S = 20.0
BACKING_SHARE = 0.2  # of full thrust
BACKING_MPS = 8.0
SWAPS_BELOW_MPS, HOLD_TO_BACK_S = 0.8, 0.3
PAD_S, PAD_MPS2 = 0.8, 14.0
LAUNCH_BONUS = 0.03


@kernel
def take_controls(craft: CraftDesign, state: CraftState, boost: float) -> None:
    """Once a frame: take the pedals, change direction if asked, and find what scales the thrust."""
    now, before = state.inputs, state.last_inputs
    if state.speed_mps < SWAPS_BELOW_MPS:
        held = craft.brake_reverses and now.brake > 0.1 > now.throttle
        state.reversing_s = state.reversing_s + FRAME_S if held else 0.0
        goes_on = craft.brake_reverses and now.throttle > 0.1 > now.brake
        if (
            now.shift_down > before.shift_down
            or now.gear_lever == -1
            or state.reversing_s > HOLD_TO_BACK_S
        ):
            state.direction = -1
        elif now.shift_up > before.shift_up or now.gear_lever > 0 or goes_on:
            state.direction = 1
    state.throttle, state.brake = now.throttle, now.brake
    if craft.brake_reverses and state.direction < 0:
        state.throttle, state.brake = now.brake, now.throttle
    if state.damage.retired:
        state.throttle, state.brake = 0.0, 1.0
    state.tow_bonus = min(state.tow_offered, MOST_BONUS - boost)
    state.power_scale = 1.0 + boost + state.tow_bonus + LAUNCH_BONUS * (state.bonus_s > 0.0)
    if not craft.damage.cosmetic:
        state.power_scale *= 1.0 - craft.damage.power_loss[state.damage.tier]
    state.bonus_s = max(state.bonus_s - FRAME_S, 0.0)


@kernel
def steering(craft: CraftDesign, state: CraftState) -> float:
    return clamp(state.inputs.steer_rad / craft.lock_rad, -1.0, 1.0)


@kernel
def engine_n(craft: CraftDesign, state: CraftState) -> float:
    """Return the thrust of all its engines. The clutch pedal spills it, to spool up at rest."""
    thrust_n = craft.thrust_n * state.spool * state.power_scale * (1.0 - state.inputs.clutch)
    if state.direction < 0:
        return -BACKING_SHARE * thrust_n * clamp(BACKING_MPS + state.ahead_mps, 0.0, 1.0)
    return thrust_n


@kernel
def most_side_mps2(craft: CraftDesign, state: CraftState) -> float:
    bearing_mps2 = max(state.lift_n / craft.mass_kg, LEAST_BEARING * GRAVITY_MPS2)
    return craft.side_grip * craft.grip[state.ground.surface] * bearing_mps2


@kernel
def demand_for(share: float) -> float:
    """Return the side force that a field with no limit would give where this share is used."""
    return share / math.sqrt(1.0 - share * share)


@kernel
def _lift(craft: CraftDesign, state: CraftState, normal: Vec) -> None:
    state.height_m = (state.position_m.z - state.ground.height_m) * normal[2]
    reach = (FADES_BY - state.height_m / craft.height_m) / (FADES_BY - FADES_FROM)
    state.field = 0.0 if is_buried(state) else clamp(reach, 0.0, 1.0)
    # The field bears the part of the weight that lies along the normal, so banking costs no height.
    lift_n = craft.mass_kg * GRAVITY_MPS2 * normal[2]
    lift_n += (craft.height_m - state.height_m) * craft.magnet_n_m
    lift_n -= dot(get(state.velocity_mps), normal) * craft.damping_n_s_m
    state.lift_n = state.field * (lift_n if craft.pulls_down else max(lift_n, 0.0))


@kernel
def _pad_mps2(road: Samples, craft: CraftDesign, state: CraftState) -> float:
    here = road[state.ground.sample]
    apart_m = abs(state.ground.offset_m - here.pad_offset_m) - craft.hull_m[0].y
    state.pad_s = max(state.pad_s - TICK_S, 0.0)
    if 0.0 < here.pad_width_m > 2.0 * apart_m and state.field > 0.0 and state.ahead_mps > 5.0:
        state.pads += int(state.pad_s < PAD_S - 2.0 * TICK_S)
        state.pad_s = PAD_S
    return PAD_MPS2 * (state.pad_s > 0.0) * (1.0 - state.brake)


@kernel
def fly(
    course: Course,
    road: Samples,
    craft: CraftDesign,
    state: CraftState,
    advice: Sequence[Advice],
    thrust_n: float,
    yaw_nm: float,
    outside_n: Vec,
) -> None:
    """Advance by a tick under its engines' thrust and torque, and a force in world axes."""
    throttle, brake = auto_brake(craft, state, advice)
    state.spool += (throttle - state.spool) * TICK_S / (TICK_S + craft.spool_s)
    meet_drag(state, craft.drag_area_m2 + brake * craft.air_brake_area_m2)
    normal = road_normal(state)
    _lift(craft, state, normal)
    clear = state.height_m > 0.6 * craft.height_m and dot(get(state.up), normal) > 0.9
    collision.collide(course, road, craft, state, clear)
    state.grasp = next_grasp(state, state.grasp)

    left = unit(cross(normal, get(state.forward)))
    ahead, velocity_mps = cross(left, normal), get(state.velocity_mps)
    spin_rad_s = to_world(state, get(state.spin_rad_s))
    state.ahead_mps, state.side_mps = dot(velocity_mps, ahead), dot(velocity_mps, left)
    state.turn_rad_s = dot(spin_rad_s, normal)

    # Side grip holds it against the slope first, and saturates smoothly as a tyre's does.
    most_mps2 = most_side_mps2(craft, state)
    holding = clamp(GRAVITY_MPS2 * left[2] / most_mps2, -0.95, 0.95)
    demand = demand_for(holding) - craft.side_rate_per_s * state.side_mps / most_mps2
    state.side_used = state.field * demand / math.sqrt(1.0 + demand * demand)
    push_mps2 = thrust_n / craft.mass_kg + _pad_mps2(road, craft, state)
    brakes_mps2 = max(brake, state.inputs.handbrake) * craft.reverse_n / craft.mass_kg
    stopping_mps2 = HOLDS_PER_S * state.ahead_mps + push_mps2 - GRAVITY_MPS2 * ahead[2]
    push_mps2 -= clamp(stopping_mps2, -brakes_mps2, brakes_mps2)
    force_n = scale(add(scale(ahead, push_mps2), left, state.side_used * most_mps2), craft.mass_kg)
    push(
        state.tick_force_n,
        to_body(state, add(add(force_n, normal, state.lift_n), outside_n, 1.0)),
        1.0,
    )

    # The vanes work in the air that it moves through, or in its own exhaust.
    blown = min(0.15 * abs(state.ahead_mps) + 4.0 * state.spool * (1.0 - state.inputs.clutch), 1.0)
    yaw_rad_s2 = blown * craft.turn_rad_s2 * steering(craft, state) + yaw_nm / craft.inertia_kg_m2.z
    yaw_rad_s2 += craft.weathervane * state.side_mps - craft.yaw_damping_per_s * state.turn_rad_s
    turning = clamp(state.turn_rad_s * state.ahead_mps / most_mps2, -1.0, 1.0)
    tilt = cross(get(state.up), unit(add(normal, left, craft.bank * turning)))
    rocking_rad_s = add(spin_rad_s, normal, -state.turn_rad_s)
    levelling = scale(add(scale(tilt, LEVELS_RAD_S), rocking_rad_s, -1.5), LEVELS_RAD_S)
    turn_rad_s2 = to_body(state, add(levelling, normal, yaw_rad_s2))
    push(state.tick_torque_nm, each(get(craft.inertia_kg_m2), turn_rad_s2), 1.0)

    earlier_rad_s = state.spin_rad_s.z
    put(state.force_n, get(state.tick_force_n))
    put(state.torque_nm, get(state.tick_torque_nm))
    for _ in range(STEPS_PER_TICK):
        integrate(craft, state)
    end_tick(course, road, state, earlier_rad_s)


@kernel
def end_craft_frame(course: Course, road: Samples, state: CraftState) -> None:
    repair_in_pit(course, state, TYRE_CHANGE_S)
    here = road[state.ground.sample]
    beyond_m = max(state.ground.offset_m - here.left_m, -state.ground.offset_m - here.right_m)
    state.off_track = int(state.ground.off_road and beyond_m > 1.5)
    state.lap.wheels_off = 2 * (state.ground.off_road + state.off_track)
    end_frame(course, road, state, state.field == 1.0)


@kernel
def column_forces(craft: CraftDesign, state: CraftState, pull_n: float, out: Any) -> None:
    """Write the fields of a `ColumnForces`, in order. `pull_n` is any other force to the left.

    The vanes' hinges bear their own deflection, and trail the side force as a tyre's caster does.
    """
    pull = pull_n / (craft.mass_kg * GRAVITY_MPS2)
    share = centring(steering(craft, state)) + 0.65 * state.side_used * min(
        state.speed_mps / 15.0, 1.0
    )
    most_nm = craft.rim_torque_nm * state.grasp
    out[0], out[1] = most_nm * clamp(0.5 * pull - share, -1.0, 1.0), 0.0
    out[2] = 0.02 * most_nm * clamp(state.spin_rad_s.x, -1.0, 1.0)
    out[3], out[4], out[5], out[6] = state.damage.jolt_nm, 0.0, 0.0, state.speed_mps
    out[7], out[8], out[9] = 0.0, 0.5 * state.grasp * state.pad_s / PAD_S, 0.0
    out[10] = 1.0 * (state.grasp == 0.0)
