"""A car's state after a placing, and after a restore."""

from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2
from sim.physics.body import mass_kg
from sim.physics.vector import put
from sim.vehicles.car import tyre, upkeep
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState
from sim.vehicles.parts import gearbox
from sim.vehicles.parts.upkeep import renew


@kernel
def set_rolling(car: CarDesign, state: CarState) -> None:
    """Match wheels and engine to a body that has just been placed, so that nothing slips."""
    renew(car, state)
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
    gearbox.put_in_gear(car, state, speed_mps)
    for index in range(3):
        state.driveline.lock_impulses[index] = 0.0
    state.engine.boost_kpa = state.twist_rad = state.damage.jolt_nm = 0.0
    state.kingpin_nm = state.geometry_nm = state.steady_geometry_nm = 0.0
