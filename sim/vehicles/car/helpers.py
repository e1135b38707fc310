"""The two arcade helpers, which push on the body and fade out towards simulation."""

import math

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.maths import clamp, sign
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState
from sim.vehicles.parts.settings import STABILITY, HandlingDesign

SLIDE_RATE_PER_S = 8.5
HANDBRAKE_LEAVES = 0.42
MOST_PER_FRAME = 0.8
STABILITY_ASSIST = 0.75


@kernel
def yaw_rad_s2(
    handling: HandlingDesign, steer: float, grip: float, speed_mps: float, yaw_rate_rad_s: float
) -> float:
    """Return the yaw helper at full strength. `steer`, from -1 to 1, includes counter-steer."""
    pace = clamp(3.6 * speed_mps / 160.0, 0.15, 1.6)
    assist = STABILITY_ASSIST if handling.assists & STABILITY else 1.0
    turning = steer * handling.steering_response * max(0.0, grip) * pace * assist
    return turning - handling.yaw_damping * yaw_rate_rad_s * pace * 0.10


@kernel
def slide_mps2(
    handling: HandlingDesign,
    sideways_mps: float,
    condition: float,
    grip: float,
    tyres_mps2: tuple[float, float],
    handbrake: float,
) -> float:
    """Return the slide helper at full strength.

    `condition` is that of tyres and body; `tyres_mps2` is what the tyres give along and across.
    """
    rate_per_s = SLIDE_RATE_PER_S * handling.slide_scale * condition * grip
    wanted_mps2 = abs(sideways_mps) * min(rate_per_s, MOST_PER_FRAME / FRAME_S)
    way, braking_mps2 = -sign(sideways_mps), min(tyres_mps2[0], 0.0)
    envelope_mps2 = handling.slide_envelope_mps2 * grip
    spare_mps2 = math.sqrt(max(envelope_mps2 * envelope_mps2 - braking_mps2 * braking_mps2, 0.0))
    room_mps2 = min(handling.slide_limit_mps2 * grip, spare_mps2) - way * tyres_mps2[1]
    left = 1.0 - (1.0 - HANDBRAKE_LEAVES) * handbrake
    return way * clamp(room_mps2, 0.0, wanted_mps2) * left


@kernel
def help_body(car: CarDesign, state: CarState) -> None:
    handling = car.handling
    grip = tyres = 0.0
    for index in range(4):
        wheel = state.wheels[index]
        tyres += 0.25 * wheel.condition
        grip += 0.25 * car.grip[wheel.ground.surface] if wheel.load_n > 0.0 else 0.0
    grip *= 1.0 - state.slick
    if grip <= 0.0 or state.up.z < 0.5:
        return
    # Neither may move a parked car, nor steer one that reverses the wrong way.
    rolling = clamp(state.local_mps.x / 3.0, -1.0, 1.0)
    reach_rad = car.lock_rad / (1.0 + state.speed_mps * handling.steering_sensitivity_s_m)
    steer = rolling * clamp(state.steer_rad / reach_rad, -1.0, 1.0)
    turning = yaw_rad_s2(handling, steer, grip, state.speed_mps, state.spin_rad_s.z)
    state.tick_torque_nm.z += handling.helper_share * car.inertia_kg_m2.z * turning

    health = 1.0 if car.damage.cosmetic else 1.0 - 0.5 * state.damage.amount
    tyres_mps2 = (
        sign(rolling) * state.tyre_force_n.x / car.mass_kg,
        state.tyre_force_n.y / car.mass_kg,
    )
    sliding = slide_mps2(
        handling, state.local_mps.y, tyres * health, grip, tyres_mps2, state.inputs.handbrake
    )
    state.tick_force_n.y += handling.helper_share * car.mass_kg * sliding
