"""The bookkeeping that every kind's solver does around its ticks and frames."""

import math

from sim.channels import FRAME_S, TICK_S
from sim.compiler.kernel import kernel
from sim.physics import laps, recovery
from sim.physics.collision import ONE_IMPACT_S
from sim.physics.ground import locate
from sim.physics.state import SolverInputs
from sim.physics.vector import Vec, dot, get, length, put, scale, unit
from sim.track.course import Course, Samples
from sim.vehicles.parts.settings import AIR_KG_M3
from sim.vehicles.parts.state import Driven

MOST_SPEED_SQUARED = 1e6  # of m/s and rad/s together; only a solver that has diverged gets here
CRASH_MPS, GRASPS_IN_S = 2.0, 0.5


@kernel
def begin_frame(course: Course, road: Samples, state: Driven, inputs: SolverInputs) -> None:
    state.last_inputs = state.inputs
    state.inputs = inputs
    state.assists_acting = 0
    put(state.frame_change_mps, (0.0, 0.0, 0.0))
    if state.inputs.reset > state.last_inputs.reset:
        recovery.reset(course, road, state)


@kernel
def count_tick(state: Driven, inputs: SolverInputs) -> None:
    state.ticks += 1
    state.inputs.steer_rad = inputs.steer_rad
    state.recovery.frozen_ticks = max(state.recovery.frozen_ticks - 1, 0)


@kernel
def end_tick(course: Course, road: Samples, state: Driven, earlier_yaw_rad_s: float) -> None:
    state.yaw_acceleration_rad_s2 = (state.spin_rad_s.z - earlier_yaw_rad_s) / TICK_S
    state.speed_mps = length(get(state.local_mps))
    velocity, spin = get(state.velocity_mps), get(state.spin_rad_s)
    if dot(velocity, velocity) + dot(spin, spin) < MOST_SPEED_SQUARED:
        locate(course, road, state.ground, state.position_m.x, state.position_m.y)
    else:
        recovery.reset(course, road, state)


@kernel
def end_frame(course: Course, road: Samples, state: Driven, landed: bool) -> None:
    state.distance_m += state.speed_mps * FRAME_S
    laps.time_lap(course, state)
    recovery.watch(course, road, state, landed)


@kernel
def meet_drag(state: Driven, drag_area_m2: float) -> None:
    """Start the tick's held force and torque with drag."""
    state.speed_mps = length(get(state.local_mps))
    n_per_mps = -0.5 * AIR_KG_M3 * drag_area_m2 * (1.0 - state.wake) * state.speed_mps
    put(state.tick_force_n, scale(get(state.local_mps), n_per_mps))
    put(state.tick_torque_nm, (0.0, 0.0, 0.0))


@kernel
def road_normal(state: Driven) -> Vec:
    """Return the normal of the road's shape beneath a vehicle, without its texture."""
    return unit((-state.ground.slope_x, -state.ground.slope_y, 1.0))


@kernel
def next_grasp(state: Driven, grasp: float) -> float:
    """Return the share of its steady force that reaches the rim after this tick.

    A crash takes it all away, so that the rim gets only the jolt, which the gate limits by itself.
    """
    if state.damage.impact_mps > CRASH_MPS and state.damage.impact_age_s <= ONE_IMPACT_S:
        return 0.0
    return min(grasp + TICK_S / GRASPS_IN_S, 1.0)


@kernel
def centring(steer: float) -> float:
    """Return a spring's share of the force, stiff near the middle to overcome a rim's friction."""
    return 0.15 * steer + 0.2 * steer / math.sqrt(steer * steer + 0.02)
