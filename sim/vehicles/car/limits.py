"""What a car can do in steady state, worked out from its design without driving it."""

import math

from sim.compiler.kernel import records
from sim.maths import GRAVITY_MPS2, clamp
from sim.vehicles.car import magic_formula
from sim.vehicles.car.design import design_car
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import Curve, Wheel
from sim.vehicles.driving import Abilities, GripLimits
from sim.vehicles.parts.design import made_once
from sim.vehicles.parts.entry import Entry
from sim.vehicles.parts.limits import ASPHALT, drive_mps2
from sim.vehicles.parts.settings import AIR_KG_M3

# A soft tyre's peak lies at more slip than a driver can hold, so it counts for what it gives here.
USABLE_SLIP = 0.14
KERB_TRAVEL_M = 0.06  # With less suspension travel, a kerb throws a car off its line.
YAW_MENDS_PER_S = 10.0
MOST_RIM_GAIN_S = 2.6  # Above about 3, emulated hands lag behind the AI and saw at the rim.
# A car whose rear grips no better than its front spins at the limit, so it must stay short of it.
SAFE_REAR_MARGIN, MOST_CAUTION = 0.03, 0.1


def _usable_friction(curve: Curve) -> float:
    slip = min(curve.peak_slip, USABLE_SLIP)
    return curve.friction * min(
        magic_formula.shape(curve, slip), -magic_formula.shape(curve, -slip)
    )


def loaded_wheel(design: CarDesign, index: int, load_n: float, surface: int = ASPHALT) -> Wheel:
    wheel: Wheel = records(Wheel, 1)[0]
    own = design.wheels[index].tyre
    wheel.load_n, wheel.more_pressure = load_n, own.pressure_kpa / own.nominal_pressure_kpa - 1.0
    scale = design.grip[surface] * design.wheels[index].grip_scale
    magic_formula.fit_curves(own, wheel, scale, design.stiffness[surface])
    return wheel


def _axle_friction(design: CarDesign, index: int, lateral_mps2: float) -> float:
    """Return an axle's side friction for a grip scale of 1, once its load has moved outwards."""
    front, rear, own = design.wheels[0], design.wheels[2], design.wheels[index]
    stiffness = [wheel.spring_n_m + 2.0 * wheel.anti_roll_n_m for wheel in (front, rear, own)]
    moment_nm = design.mass_kg * lateral_mps2 * design.height_m
    moved_n = moment_nm * stiffness[2] / (stiffness[0] + stiffness[1]) / (2.0 * own.hub_m.y)
    moved_n = min(moved_n, own.static_load_n)
    force_n = 0.0
    for load_n in (own.static_load_n + moved_n, own.static_load_n - moved_n):
        force_n += load_n * _usable_friction(loaded_wheel(design, index, load_n).across)
    return force_n / (2.0 * own.static_load_n * design.grip[ASPHALT])


def limits_of(design: CarDesign) -> GripLimits:
    front, rear = design.wheels[0], design.wheels[2]
    at_rest = [loaded_wheel(design, i, design.wheels[i].static_load_n) for i in (0, 2)]
    lateral_mps2 = at_rest[0].across.friction * GRAVITY_MPS2
    compliance = [1.0 / magic_formula.slope(wheel.across) for wheel in at_rest]
    braked = loaded_wheel(design, 0, 1.3 * front.static_load_n)
    brakes_n = 2.0 * (front.brake_nm / front.radius_m + rear.brake_nm / rear.radius_m)
    air = 0.5 * AIR_KG_M3 / design.mass_kg
    frictions = [_axle_friction(design, index, lateral_mps2) for index in (0, 2)]
    caution = clamp(2.0 * (SAFE_REAR_MARGIN + 1.0 - frictions[1] / frictions[0]), 0.0, MOST_CAUTION)
    turning_nm_per_rad = 2.0 * front.static_load_n * front.hub_m.x / compliance[0]
    yaw_gain_s = YAW_MENDS_PER_S * design.inertia_kg_m2.z / turning_nm_per_rad
    figures = (
        min(frictions) * (1.0 - caution),
        _usable_friction(braked.along) / design.grip[ASPHALT],
        GRAVITY_MPS2 * min(front.hub_m.y, rear.hub_m.y) / design.height_m,
        brakes_n / design.mass_kg,
        min(brakes_n / design.mass_kg, 0.8 * GRAVITY_MPS2 * front.hub_m.x / design.height_m),
        air * (design.front_downforce_m2 + design.rear_downforce_m2),
        air * design.drag_area_m2,
        (compliance[0] - compliance[1]) / GRAVITY_MPS2,
        at_rest[0].across.peak_slip,
        compliance[1] / GRAVITY_MPS2,
        min(yaw_gain_s, MOST_RIM_GAIN_S / design.steering_ratio),
    )
    takes_kerbs = bool(min(front.travel_m, rear.travel_m) > KERB_TRAVEL_M)
    return GripLimits._make(
        (*map(float, figures), tuple(map(float, design.grip)), takes_kerbs, math.inf, 0.0)
    )


def traction_friction(design: CarDesign) -> float:
    """Return the most acceleration in g that the driven wheels give, for a grip scale of 1."""
    front, rear = design.wheels[0], design.wheels[2]
    driven = rear if rear.drive_share else front
    friction, tilt = driven.tyre.long_peak, design.height_m / design.wheelbase_m
    if front.drive_share and rear.drive_share:
        return float(0.9 * friction)
    share = driven.static_load_n / (front.static_load_n + rear.static_load_n)
    return float(
        friction * share / max(1.0 + (-tilt if rear.drive_share else tilt) * friction, 0.5)
    )


@made_once
def abilities_of(entry: Entry, weather: str) -> Abilities:
    design = design_car(entry, weather)
    helped = (design.handling.helper_share > 0.0) * design.handling.slide_limit_mps2 / GRAVITY_MPS2
    return Abilities(
        limits_of(design), drive_mps2(design), traction_friction(design), float(helped)
    )
