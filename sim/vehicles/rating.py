"""A vehicle's power, and one number for how quick it is, worked out without driving it."""

import math
from typing import NamedTuple

from sim.maths import GRAVITY_MPS2, RAD_S_PER_RPM
from sim.vehicles.kinds import kind_of
from sim.vehicles.parts.design import engine_of, full_torque_nm
from sim.vehicles.parts.entry import Entry
from sim.vehicles.parts.limits import ASPHALT, top_speed_mps
from sim.vehicles.parts.spec import VehicleSpec, WheeledSpec

# A notional dry lap: each right-angled corner's radius, and the straight that follows it. These
# and the share were fitted to the autopilot's laps of Larkhill in two hundred varied vehicles.
LAP_M = ((35, 90), (165, 120), (40, 470), (65, 110), (75, 520))
TRACTION_SHARE = 0.8  # The rest goes on the end of the corner.
STEP_M = 5
POINTS_PER_MPS = 16.5


class Output(NamedTuple):
    """A vehicle's most power, and its most torque and its tyres if it has wheels."""

    power_w: float
    torque_nm: float | None
    compound: str | None


def output_of(car: VehicleSpec) -> Output:
    if isinstance(car, WheeledSpec) and (engine := engine_of(car)):
        speeds_rad_s = [car.engine.redline_rpm * RAD_S_PER_RPM * step / 100 for step in range(101)]
        torques_nm = [float(full_torque_nm(engine, speed)) for speed in speeds_rad_s]
        power_w = max(speed * nm for speed, nm in zip(speeds_rad_s, torques_nm, strict=True))
        return Output(power_w, max(torques_nm), car.tune.compound or car.compound)
    entry = Entry(car)
    limits, pushes_mps2, *_ = kind_of(entry).abilities(entry, "clear")
    top_mps = top_speed_mps(pushes_mps2, limits.drag_per_m)
    return Output(car.body.mass_kg * pushes_mps2[0] * top_mps, None, None)


class Estimates(NamedTuple):
    to_100_kmh_s: float | None
    top_speed_mps: float
    cornering_g: float  # at 100 km/h


def estimates_of(car: VehicleSpec) -> Estimates:
    entry = Entry(car, car.usual_handling or "simulation")
    limits, pushes_mps2, traction, _ = kind_of(entry).abilities(entry, "clear")
    grip, hundred_mps = limits.grip[ASPHALT], 100 / 3.6
    top_mps = top_speed_mps(pushes_mps2, limits.drag_per_m)
    to_hundred_s = sum(
        min(hundred_mps - speed, 1.0)
        / (
            min(pushes_mps2[speed], traction * grip * GRAVITY_MPS2)
            - limits.drag_per_m * speed * speed
        )
        for speed in range(math.ceil(hundred_mps) * (top_mps > hundred_mps))
    )
    load = 1.0 + limits.downforce_per_m * hundred_mps * hundred_mps / GRAVITY_MPS2
    side = min(grip * limits.cornering_friction * load, limits.tipping_mps2 / GRAVITY_MPS2)
    return Estimates(to_hundred_s or None, top_mps, side)


def performance_rating(car: VehicleSpec) -> int:
    """Return 16.5 times the mean speed in m/s round the notional lap."""
    entry = Entry(car, car.usual_handling or "simulation")
    limits, pushes_mps2, traction, _ = kind_of(entry).abilities(entry, "clear")
    grip = limits.grip[ASPHALT]
    side = min(grip * limits.cornering_friction, limits.tipping_mps2 / GRAVITY_MPS2)
    braking_mps2 = min(grip * limits.braking_friction * GRAVITY_MPS2, limits.most_braking_mps2)
    top_mps = top_speed_mps(pushes_mps2, limits.drag_per_m)

    def corner_mps(radius_m: float) -> float:
        need_per_m = max(1.0 / radius_m - side * limits.downforce_per_m, 1e-9)
        return min(
            math.sqrt(side * GRAVITY_MPS2 / need_per_m), top_mps, limits.turn_rad_s * radius_m
        )

    time_s = length_m = 0.0
    for (radius_m, straight_m), (next_m, _) in zip(LAP_M, (*LAP_M[1:], LAP_M[0]), strict=True):
        speed_mps, entry_mps = corner_mps(radius_m), corner_mps(next_m)
        time_s += 0.5 * math.pi * radius_m / speed_mps
        length_m += 0.5 * math.pi * radius_m + straight_m
        for left_m in range(straight_m, 0, -STEP_M):
            push_mps2 = min(
                pushes_mps2[int(speed_mps)], TRACTION_SHARE * traction * grip * GRAVITY_MPS2
            )
            push_mps2 -= limits.drag_per_m * speed_mps * speed_mps
            squared = min(
                speed_mps * speed_mps + 2.0 * max(push_mps2, 0.0) * STEP_M,
                entry_mps * entry_mps + 2.0 * braking_mps2 * left_m,
            )
            speed_mps = min(math.sqrt(squared), top_mps)
            time_s += STEP_M / speed_mps
    return round(POINTS_PER_MPS * length_m / time_s)
