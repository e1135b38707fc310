"""A car's state when a drive begins, after a placing, and after a restore."""

from typing import Any

from sim.channels import SURFACES
from sim.compiler.kernel import kernel
from sim.compiler.views import Ranges
from sim.maths import GRAVITY_MPS2
from sim.physics.body import mass_kg
from sim.physics.vector import put
from sim.vehicles.car import tyre, upkeep
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState
from sim.vehicles.parts import engine, gearbox
from sim.vehicles.parts.settings import H_PATTERN
from sim.vehicles.parts.upkeep import fit_new_tyres

RESCUE_SHARE = 0.25  # of the tank: what a reset brings to a car that has run dry


def prepare(state: CarState, air_c: float) -> None:
    """Warm up a zeroed car."""
    state.engine.running, state.engine.temperature_c = 1, engine.WARM_C
    state.engine.power_scale = 1.0
    state.driveline.since_tap_s = gearbox.DOUBLE_TAP_S
    state.driveline.since_shift_s = gearbox.SHIFTS_APART_S
    for wheel in state.wheels:
        wheel.brake_temperature_c = air_c


@kernel
def set_rolling(car: CarDesign, state: CarState) -> None:
    """Match wheels and engine to a body that has just been placed, so that nothing slips."""
    if state.renewing:
        fit_new_tyres(car, state)
        state.engine.nitrous_used_s, state.engine.burnt_kg, state.renewing = 0.0, 0.0, 0
    if engine.is_dry(car.engine, state.engine):
        state.engine.burnt_kg = max(car.engine.fuel_kg - RESCUE_SHARE * car.engine.tank_kg, 0.0)
    upkeep.weigh_and_inflate(car, state)
    put(state.tyre_force_n, (0.0, 0.0, 0.0))
    speed_mps = state.recovery.target.speed_mps
    resting = state.recovery.target.height_m == 0.0
    put(state.force_n, (0.0, 0.0, mass_kg(car, state) * GRAVITY_MPS2 if resting else 0.0))
    put(state.torque_nm, (0.0, 0.0, 0.0))
    for index in range(4):
        design, wheel = car.wheels[index], state.wheels[index]
        tyre.let_go(wheel)
        wheel.ground = state.ground
        wheel.compression_m, wheel.compression_mps = design.static_compression_m, 0.0
        wheel.lean, wheel.yield_rad = design.lean, 0.0
        wheel.load_n = design.static_load_n if resting else 0.0
        wheel.ground_speed_mps, wheel.spin_rad_s = speed_mps, speed_mps / design.radius_m
        wheel.brake_impulse = wheel.sliding_j = 0.0
    box = state.driveline
    if car.driveline.mode != H_PATTERN or speed_mps != 0.0:
        box.gear = gearbox.gear_for(car, speed_mps) if speed_mps >= 0.0 else -1
    if speed_mps == 0.0 and not car.driveline.auto_clutch:
        box.gear = 0
    box.clutch_impulse = box.shifting_s = 0.0
    for index in range(3):
        box.lock_impulses[index] = 0.0
    state.engine.speed_rad_s = max(
        gearbox.rolling_rad_s(car, speed_mps, box.gear), car.engine.idle_rad_s
    )
    state.engine.boost_kpa = state.twist_rad = state.damage.jolt_nm = 0.0
    state.kingpin_nm = state.geometry_nm = state.steady_geometry_nm = 0.0


def index_ranges(designs: Any, states: Any, last_sample: int) -> Ranges:
    """Return the car's own figures that index an array."""
    return [
        (states.wheels.ground.sample, 0, last_sample),
        (states.wheels.ground.surface, 0, len(SURFACES) - 1),
        (states.driveline.gear, -1, designs.driveline.top_gear),
    ]
