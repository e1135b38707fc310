"""The channels that a car adds to its body's, and the writing of its wheels'."""

import math
from typing import Any

from sim.channels import Channel
from sim.compiler.kernel import kernel
from sim.maths import atan, atan2
from sim.vehicles.car import dials
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState
from sim.vehicles.parts.channels import rolling_channels

# Wheels are in the order front left, front right, rear left, rear right.
CHANNELS = (
    Channel("gear", "i4", "", "-1 reverse, 0 neutral, 1 first"),
    Channel("engine_rpm", "f4", "rpm", "engine speed"),
    Channel("engine_load", "f4", "", "share of full torque being made, 0 to 1"),
    Channel("limiter", "i4", "", "1 while the rev limiter cuts"),
    Channel("boost_kpa", "f4", "kPa", "turbo pressure above ambient"),
    Channel("road_wheel_rad", "f4", "rad", "steering angle of each wheel", 4),
    Channel("wheel_speed_rad_s", "f4", "rad/s", "spin of each wheel", 4),
    Channel("suspension_m", "f4", "m", "compression of each spring", 4),
    Channel("tyre_load_n", "f4", "N", "vertical load on each tyre", 4),
    Channel("slip_ratio", "f4", "", "longitudinal slip of each tyre", 4),
    Channel("slip_angle_rad", "f4", "rad", "slip angle of each tyre", 4),
    Channel("slip", "f4", "", "combined slip of each tyre; grip peaks at 1", 4),
    Channel("surface", "i4", "", "surface under each tyre, by number", 4),
    Channel("wheels_off", "i4", "", "tyres beyond the edge and its kerb"),
    Channel("engine_running", "i4", "", "0 once stalled or retired"),
    Channel("engine_temperature_c", "f4", "°C", "coolant"),
    Channel("perfect_shifts", "i4", "", "count of perfectly timed upshifts"),
    Channel("tyre_long_n", "f4", "N", "force along each tyre", 4),
    Channel("tyre_side_n", "f4", "N", "force across each tyre", 4),
    Channel("tyre_grip_used", "f4", "", "force over the most that friction allows, 0 to 1", 4),
    Channel("tyre_temperature_c", "f4", "°C", "of each tread", 4),
    Channel("tyre_wear", "f4", "", "0 new, 1 worn out", 4),
    Channel("brake_temperature_c", "f4", "°C", "of each disc", 4),
    Channel("assists_acting", "i4", "", "a bit per assist that acted, in the order of ASSISTS"),
    Channel("line_offset_m", "f4", "m", "racing line assist: where the line is, from the centre"),
    Channel("advised_speed_mps", "f4", "m/s", "racing line assist: speed here; 0 if it is off"),
    Channel("corner_distance_m", "f4", "m", "corner suggestion: to the next slowest point"),
    Channel("corner_speed_mps", "f4", "m/s", "corner suggestion: speed there; 0 if it is off"),
    Channel("corner_gear", "i4", "", "corner suggestion: gear there"),
    Channel("corner_turn", "i4", "", "corner suggestion: 1 left, -1 right"),
    Channel("suspension_mps", "f4", "m/s", "speed of each wheel into its spring", 4),
    Channel("camber_rad", "f4", "rad", "of each wheel to the road; negative leans its top in", 4),
    Channel("steer_yield_rad", "f4", "rad", "the part of road_wheel_rad that the linkage gives", 4),
    Channel("tyre_aligning_nm", "f4", "Nm", "torque of the ground on each tyre, to the left", 4),
    Channel("tyre_pressure_kpa", "f4", "kPa", "of each tyre, above ambient", 4),
    Channel("fuel_kg", "f4", "kg", "in the tank; 0 with a motor"),
    Channel("abs_level", "i4", "", "0 off, and up to 5 for the most help; 3 is the best stop"),
    Channel("traction_level", "i4", "", "of traction control, likewise"),
    Channel("brake_bias", "f4", "", "share of the braking torque that goes to the front"),
    Channel("brake_bias_steps", "i4", "", "of 0.5 % by which the driver has moved it forwards"),
)


@kernel
def wheel_channels(car: CarDesign, state: CarState, row: Any) -> None:
    row.abs_level, row.traction_level = (
        dials.abs_level(car, state),
        dials.traction_level(car, state),
    )
    row.brake_bias, row.brake_bias_steps = dials.brake_bias(car, state), state.bias_steps
    for index in range(4):
        wheel = state.wheels[index]
        along, across = wheel.along, wheel.across
        rolling_channels(wheel, row, index, 1.0)
        row.road_wheel_rad[index] = wheel.steer_rad
        row.slip_ratio[index] = along.slip
        row.slip_angle_rad[index] = -atan(across.slip)
        row.tyre_long_n[index] = along.force_n
        row.tyre_side_n[index] = across.force_n
        x, y = (
            along.force_n / max(along.friction, 1e-9),
            across.force_n / max(across.friction, 1e-9),
        )
        row.tyre_grip_used[index] = min(math.sqrt(x * x + y * y) / max(wheel.load_n, 1e-9), 1.0)
        upright = math.sqrt(max(1.0 - wheel.lean * wheel.lean, 0.0))
        row.camber_rad[index] = -car.wheels[index].tyre.mirror * atan2(wheel.lean, upright)
        row.steer_yield_rad[index] = wheel.yield_rad
        row.tyre_pressure_kpa[index] = wheel.pressure_kpa
