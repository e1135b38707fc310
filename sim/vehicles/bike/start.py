"""A bike's state after a placing, and after a restore."""

from typing import Any

from sim.compiler.kernel import kernel
from sim.compiler.views import Ranges
from sim.maths import cos
from sim.physics.collision import ONE_IMPACT_S
from sim.vehicles.bike import tyre
from sim.vehicles.bike.falling import measure
from sim.vehicles.bike.settings import BikeDesign
from sim.vehicles.bike.state import BikeState
from sim.vehicles.parts.gearbox import put_in_gear
from sim.vehicles.parts.upkeep import renew, wheeled_ranges


@kernel
def set_rolling(bike: BikeDesign, state: BikeState) -> None:
    """Match wheels and engine to a body that has just been placed, so that nothing slips."""
    renew(bike, state)
    pose = state.recovery.target
    for index in range(2):
        design, wheel = bike.wheels[index], state.wheels[index]
        tyre.let_go(wheel)
        wheel.ground = state.ground
        wheel.compression_m, wheel.compression_mps = design.sag_m, 0.0
        wheel.load_n = design.static_load_n if pose.height_m == 0.0 else 0.0
        wheel.ground_speed_mps, wheel.spin_rad_s = pose.speed_mps, pose.speed_mps / design.radius_m
        wheel.friction = design.friction * bike.grip[state.ground.surface]
        wheel.rolling_radius_m, wheel.sharpness = design.radius_m, 1.0
        wheel.sliding_j = wheel.withheld = 0.0
    # It is put down square to the road, and a lean must not leave it in the air.
    crown_m = bike.wheels[1].crown_radius_m
    state.position_m.z -= (bike.height_m - crown_m) * (1.0 - max(cos(pose.roll_rad), 0.5))
    put_in_gear(bike, state, pose.speed_mps)
    state.steer_rad = state.steer_rad_s = state.bar_nm = state.trim_nm = state.chain_rad = 0.0
    state.bump_nm = state.steady_bump_nm = state.aim_rad = state.damage.jolt_nm = 0.0
    state.scraping_rad_s = state.lying_s = state.engine.boost_kpa = state.grasp = 0.0
    state.damage.impact_age_s += ONE_IMPACT_S
    state.fallen, state.sway_rad_s = 0, pose.yaw_rate_rad_s
    measure(state)


def index_ranges(designs: Any, states: Any, last_sample: int) -> Ranges:
    """Return the bike's own figures that index an array."""
    return [*wheeled_ranges(designs, states, last_sample), (states.fallen, -1, 1)]
