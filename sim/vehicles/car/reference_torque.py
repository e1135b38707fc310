"""How heavy a car's steering gets, so that its force can be fitted under a wheel's cap."""

import numpy as np

from sim.maths import GRAVITY_MPS2
from sim.track.road import Road
from sim.vehicles.car import tyre
from sim.vehicles.car.limits import limits_of, loaded_wheel
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.parts.limits import ASPHALT, drive_mps2, top_speed_mps
from sim.vehicles.parts.settings import AIR_KG_M3

WEIGHTS = (1.0, 1.5, 2.5, 4.0)  # times the static load; the torque between them is interpolated
PEAKS_FROM = 0.65  # the share of the grip in use at which the torque is about at its most
BRAKING_ADDS = 1.12  # for the load that it moves forwards, and the lift of a large steering angle
RAREST_SHARE = 0.03  # of a track may be heavier still


def _peak_nm(design: CarDesign, weight: float) -> float:
    front, most_nm = design.wheels[0], 0.0
    pair = [loaded_wheel(design, 0, share * weight * front.static_load_n) for share in (1.45, 0.55)]
    for tenths in range(2, 9):
        torque_nm, slips = 0.0, (0.0, 0.1 * tenths * pair[0].across.peak_slip)
        for wheel, mirror in zip(pair, (-1.0, 1.0), strict=True):
            wheel.ground_speed_mps, own_slips = 20.0, (slips[0], mirror * slips[1])
            tyre.combine(front.tyre, wheel, *own_slips)
            tyre.align(front.tyre, wheel, *own_slips)
            kingpin_nm = wheel.across.force_n * design.mechanical_trail_m - wheel.aligning_nm
            torque_nm += mirror * kingpin_nm
        most_nm = max(most_nm, torque_nm)
    return max(float(most_nm * design.column_gain), 0.1)


def reference_torque_nm(design: CarDesign, road: Road | None) -> float:
    """Return about the most that the front tyres put on the rim, cornering on dry asphalt.

    That is on the level and without downforce, or else in the heaviest corners of a road.
    """
    level_nm = _peak_nm(design, 1.0)
    if road is None:
        return level_nm
    limits = limits_of(design)
    friction = limits.cornering_friction * limits.grip[ASPHALT]
    bend_per_m = np.abs(road.curvature_per_m)
    banking = -np.sign(road.curvature_per_m) * road.cross_slope
    need_per_m = bend_per_m * (1.0 - friction * banking) - friction * limits.downforce_per_m
    squared = GRAVITY_MPS2 * np.maximum(friction + banking, 0.05) / np.maximum(need_per_m, 1e-9)
    squared = np.minimum(squared, top_speed_mps(drive_mps2(design), limits.drag_per_m) ** 2)
    level = np.sqrt(1.0 + banking * banking)
    weight = (1.0 + squared * bend_per_m * banking / GRAVITY_MPS2) / level
    side = np.abs(squared * bend_per_m / GRAVITY_MPS2 - banking) / level
    weight += (
        0.25 * AIR_KG_M3 * squared * design.front_downforce_m2 / design.wheels[0].static_load_n
    )
    used = np.minimum(side / (PEAKS_FROM * friction * np.maximum(weight, 0.1)), 1.0)
    peaks_nm = [level_nm, *(_peak_nm(design, each) for each in WEIGHTS[1:])]
    torque_nm = used * np.interp(weight, WEIGHTS, peaks_nm)
    return BRAKING_ADDS * max(float(np.quantile(torque_nm, 1.0 - RAREST_SHARE)), level_nm)
