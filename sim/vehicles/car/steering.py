"""From the rim to the road wheels, and from the tyres back to the rim."""

from typing import Any

from sim.channels import TICK_S
from sim.compiler.kernel import kernel
from sim.maths import atan, clamp, cos, sin
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState
from sim.vehicles.car.suspension import trailing

TWIST_SLIPS_RAD = 0.05  # of the road wheels
TWIST_RELAXATION_M = 0.4
PARKING_FADES_BY_MPS = 4.0
BUMP_LEVER_M = 0.11  # from the kingpin to where a bump pushes the wheel back


@kernel
def steer(car: CarDesign, state: CarState, angle_rad: float) -> None:
    angle_rad = clamp(angle_rad, -car.lock_rad, car.lock_rad)
    unwound = 1.0 + abs(state.local_mps.x) * TICK_S / TWIST_RELAXATION_M
    twist_rad = (state.twist_rad + angle_rad - state.steer_rad) / unwound
    state.twist_rad = clamp(twist_rad, -TWIST_SLIPS_RAD, TWIST_SLIPS_RAD)
    state.steer_rad = angle_rad
    sine, cosine = sin(angle_rad), cos(angle_rad)
    for index in range(2):
        wheel = state.wheels[index]
        inward = car.ackermann * car.wheels[index].hub_m.y / car.wheelbase_m
        wheel.steer_rad = atan(sine / max(cosine - inward * sine, 0.1))
        wheel.steer_sin, wheel.steer_cos = sin(wheel.steer_rad), cos(wheel.steer_rad)


@kernel
def column_forces(car: CarDesign, state: CarState, out: Any) -> None:
    """Write the fields of a `ColumnForces`, in order."""
    aligning_nm = bump_nm = holding = 0.0
    for index in range(2):
        wheel, side = state.wheels[index], 1.0 - 2.0 * index
        trail_m = trailing(wheel) * wheel.trail_m + car.mechanical_trail_m
        aligning_nm -= wheel.across.force_n * trail_m
        ground = wheel.ground
        climb_mps = (
            ground.texture_x * state.velocity_mps.x + ground.texture_y * state.velocity_mps.y
        )
        bump_nm += side * BUMP_LEVER_M * wheel.load_n * climb_mps / max(state.speed_mps, 3.0)
        holding += 0.5 * car.grip[ground.surface] * wheel.load_n / car.wheels[index].static_load_n
    parked = max(1.0 - state.speed_mps / PARKING_FADES_BY_MPS, 0.0) * min(holding, 1.0)
    out[0] = car.column_gain * aligning_nm
    out[1] = -car.parking_nm * parked * state.twist_rad / TWIST_SLIPS_RAD
    out[2] = car.column_gain * bump_nm
    out[3] = state.damage.jolt_nm
    out[4] = state.yaw_acceleration_rad_s2
    out[5] = rear_slip_rad(car, state)
    out[6] = state.speed_mps


@kernel
def rear_slip_rad(car: CarDesign, state: CarState) -> float:
    """Return the angle from the rear axle's heading to its travel: negative in a left turn."""
    sideways_mps = state.local_mps.y + state.spin_rad_s.z * car.wheels[2].hub_m.x
    return atan(sideways_mps / max(abs(state.local_mps.x), 2.0))
