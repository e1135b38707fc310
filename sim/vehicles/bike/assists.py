"""Brakes and throttle, with ABS that also keeps the tail down, and traction control the nose."""

from collections.abc import Sequence

from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2, clamp
from sim.vehicles.bike import tyre
from sim.vehicles.bike.settings import BikeDesign
from sim.vehicles.bike.state import BikeState
from sim.vehicles.driving import Advice
from sim.vehicles.parts.auto_brake import auto_brake
from sim.vehicles.parts.settings import ABS, TRACTION

ABS_RESPONSE_S, TRACTION_RESPONSE_S = 0.012, 0.03
PADDLES_MPS = 1.5  # backwards
PARKING_BRAKE = 1.5  # the handbrake's grip on the rear wheel, per its load
NO_LIMIT_NM = 1e9


@kernel
def _tipping_n(bike: BikeDesign, state: BikeState, index: int) -> float:
    """Return about the most force along the road that leaves the other wheel on it."""
    way, hub_m = 2.0 * index - 1.0, abs(bike.wheels[index].hub_m.x)
    rising = way * (state.wheelie_rad - 0.15 * state.spin_rad_s.y) - 0.06
    return (
        (0.9 - 0.08 * index)
        * bike.mass_kg
        * GRAVITY_MPS2
        * hub_m
        / bike.height_m
        * clamp(1.0 - 5.0 * rising, 0.2, 1.0)
    )


@kernel
def work_pedals(bike: BikeDesign, state: BikeState, advice: Sequence[Advice]) -> float:
    """Set each wheel's brake torque, and return the throttle that the assists leave."""
    throttle, brake = auto_brake(bike, state, advice)
    guarded = bike.handling.assists & ABS or brake > state.brake
    for index in range(2):
        design, wheel = bike.wheels[index], state.wheels[index]
        asked_nm = torque_nm = brake * design.brake_nm
        if guarded and wheel.ground_speed_mps > 1.5:
            best_mps = wheel.ground_speed_mps * (
                1.0 - tyre.best_slip_ratio(design, wheel) / (1 + index)
            )
            spare_rad_s = wheel.spin_rad_s - best_mps / wheel.rolling_radius_m
            most_nm = design.inertia_kg_m2 * spare_rad_s / ABS_RESPONSE_S
            most_nm -= wheel.along_n * wheel.rolling_radius_m
            torque_nm = clamp(
                min(most_nm, _tipping_n(bike, state, 0) * design.radius_m), 0.0, asked_nm
            )
            state.assists_acting |= bike.handling.assists & ABS if torque_nm < asked_nm else 0
        wheel.withheld = 1.0 - torque_nm / asked_nm if asked_nm > 0.0 else 0.0
        parking_nm = index * PARKING_BRAKE * design.static_load_n * design.radius_m
        wheel.brake_nm = torque_nm + state.inputs.handbrake * parking_nm
    if state.driveline.gear < 0:  # It stands for the rider pushing the bike back.
        throttle = min(throttle, 0.15) * clamp(PADDLES_MPS - state.speed_mps, 0.0, 1.0)
    return throttle


@kernel
def traction_limit_nm(bike: BikeDesign, state: BikeState) -> float:
    """Return the engine torque that neither spins the rear wheel nor lifts the front one."""
    ratio = bike.driveline.ratios[state.driveline.gear + 1]
    if not bike.handling.assists & TRACTION or state.driveline.engagement <= 0.0 or ratio <= 0.0:
        return NO_LIMIT_NM
    design, wheel = bike.wheels[1], state.wheels[1]
    best_mps = tyre.best_slip_ratio(design, wheel) * max(wheel.ground_speed_mps, 5.0)
    spare_mps = best_mps + wheel.ground_speed_mps - wheel.spin_rad_s * wheel.rolling_radius_m
    inertia = design.inertia_kg_m2 + bike.engine.inertia_kg_m2 * ratio * ratio
    torque_nm = wheel.along_n * design.radius_m + wheel.brake_nm
    torque_nm += inertia * spare_mps / (design.radius_m * TRACTION_RESPONSE_S)
    # Part of the torque goes on spinning up the engine and the wheel.
    spun = 1.0 + inertia / (bike.mass_kg * design.radius_m * design.radius_m)
    torque_nm = (
        max(min(torque_nm, spun * _tipping_n(bike, state, 1) * design.radius_m), 0.0) / ratio
    )
    cuts = state.engine.torque_nm >= 0.98 * torque_nm and state.throttle > 0.0
    state.assists_acting |= TRACTION if cuts else 0
    return torque_nm
