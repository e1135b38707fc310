"""From a vehicle's file to the parts of its design that several kinds share."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeVar, get_args

import msgspec

from sim import tables
from sim.channels import ASSISTS, SURFACES
from sim.compiler.kernel import records
from sim.maths import RAD_S_PER_RPM
from sim.physics.state import BodyDesign
from sim.physics.vector import Vec, put
from sim.vehicles.parts import engine as engines
from sim.vehicles.parts.entry import Entry, Gearbox
from sim.vehicles.parts.grip import grip
from sim.vehicles.parts.handling import Handling, resolve
from sim.vehicles.parts.look import Look
from sim.vehicles.parts.settings import USES_LINE, DrivenDesign, EngineDesign, WheeledDesign
from sim.vehicles.parts.spec import Size, VehicleSpec, WheeledSpec

LEVEL_STEP = 0.1
DEFAULT_CURVE = (0.62, 1.0, 0.72)  # at idle, at peak torque and at the redline
BRAKE_J_K_PER_NM = 2.4

Made = TypeVar("Made")


def made_once(make: Callable[[Entry, str], Made]) -> Callable[[Entry, str], Made]:
    """Keep the result for each entry and weather. It is shared: copy it, and do not change it."""
    cached = lru_cache(maxsize=64)(make)
    return lambda entry, weather: cached(_unpainted(entry), weather)


def _unpainted(entry: Entry) -> Entry:
    """A field of one car in many colours then needs working out only once."""
    look = Look(chassis=entry.car.look.chassis, visible_damage=entry.car.look.visible_damage)
    return msgspec.structs.replace(entry, car=msgspec.structs.replace(entry.car, look=look))


def fit_tyres(design: WheeledDesign, car: WheeledSpec, weather: tables.Weather) -> None:
    compound = tables.compound(car.tune.compound or car.compound)
    design.best_tyre_c, design.tyre_life_j_n = compound.best_c, 1e3 * compound.life_mj_per_kn
    for number, name in enumerate(SURFACES):
        surface = tables.SURFACE_TABLE[name]
        design.grip[number] = scale = grip(compound, surface, weather)
        # Slippery ground takes less from a tyre's stiffness than from its peak.
        design.stiffness[number] = surface.stiffness * math.sqrt(scale)
        design.rolling_drag[number] = surface.rolling_drag


def fit_engine(design: EngineDesign, car: WheeledSpec) -> None:
    engine, upgrade = car.engine, 1.0 + LEVEL_STEP * car.tune.engine_level
    speeds_rpm = (engine.idle_rpm, engine.peak_torque_rpm, engine.redline_rpm)
    curve = [(point.rpm, point.share) for point in engine.torque_curve]
    curve = curve or list(zip(speeds_rpm, DEFAULT_CURVE, strict=True))
    design.is_motor, design.curve_points = engine.is_motor, len(curve)
    design.idle_rad_s = 0.0 if engine.is_motor else engine.idle_rpm * RAD_S_PER_RPM
    design.peak_rad_s = engine.peak_torque_rpm * RAD_S_PER_RPM
    design.redline_rad_s = engine.redline_rpm * RAD_S_PER_RPM
    for point, (rpm, share) in enumerate(curve):
        design.curve_rad_s[point] = rpm * RAD_S_PER_RPM
        design.curve_nm[point] = share * engine.peak_torque_nm * upgrade
    boosted = 1.0 + engine.boost_kpa / engines.BOOST_TO_DOUBLE_KPA
    design.most_nm = engine.peak_torque_nm * upgrade * boosted
    design.braking_nm = engine.peak_torque_nm * engine.braking_share
    design.boost_kpa, design.turbo_lag_s = engine.boost_kpa, engine.turbo_lag_s
    design.inertia_kg_m2, design.cooling = engine.inertia_kg_m2, engine.cooling
    design.governor_mps = (engine.governor_mps or 0.0) * upgrade
    design.efficiency = car.drivetrain.efficiency
    design.nitrous_s, design.nitrous_rise_s = car.nitrous.charge_s, car.nitrous.rise_s
    design.nitrous_scale = car.nitrous.power_scale


def fit_fuel(design: EngineDesign, car: WheeledSpec, is_burnt: bool) -> None:
    design.tank_kg, design.fuel_kg = car.tank_kg, car.tune.fuel_kg or car.tank_kg
    if is_burnt and car.tank_kg:
        # The solver's torque is what is left after the gearbox.
        design.fuel_kg_per_j = car.fuel.consumption_g_per_kwh / 3.6e9 / car.drivetrain.efficiency


def full_torque_nm(engine: EngineDesign, speed_rad_s: float) -> float:
    """Return the crank's torque at full throttle, once the turbo has caught up."""
    boost_kpa = engine.boost_kpa * engines.spool(engine, speed_rad_s)
    return engines.curve_nm(engine, speed_rad_s) * (1.0 + boost_kpa / engines.BOOST_TO_DOUBLE_KPA)


def _ideal_shift_rad_s(engine: EngineDesign, step: float) -> float:
    """Return the speed from which the next gear pulls harder, or one just short of the limiter."""
    for percent in range(60, 98, 2):
        speed_rad_s = 0.01 * percent * engine.redline_rad_s
        if step * full_torque_nm(engine, step * speed_rad_s) > full_torque_nm(engine, speed_rad_s):
            return speed_rad_s
    return 0.97 * engine.redline_rad_s


def fit_handling(car: DrivenDesign, entry: Entry) -> Handling:
    design, handling = car.handling, resolve(entry.handling, entry.dial, entry.assists)
    coefficients = handling.coefficients
    design.assists = sum(1 << bit for bit, name in enumerate(ASSISTS) if name in handling.assists)
    design.helper_share, design.steering_response = (
        handling.helper_share,
        handling.steering_response,
    )
    design.steering_sensitivity_s_m = coefficients.steering_sensitivity_s_m
    design.yaw_damping = coefficients.yaw_damping
    design.slide_scale = handling.slide_scale * entry.car.tune.slide_helper
    design.slide_limit_mps2 = coefficients.slide_limit_mps2
    design.slide_envelope_mps2 = coefficients.slide_envelope_mps2
    design.wear_effect = coefficients.wear_effect if entry.tyre_wear else 0.0
    car.takes_tow, car.needs_line = handling.helper_share > 0.0, bool(design.assists & USES_LINE)
    return handling


def fit_damage(car: BodyDesign, entry: Entry) -> None:
    design, table = car.damage, entry.car.damage
    design.cosmetic = entry.damage == "cosmetic"
    design.most_visible = len(table.power_loss) - 1 if entry.car.look.visible_damage else 1
    design.harmless_mps, design.totalling_mps = table.harmless_mps, table.totalling_mps
    design.thresholds[:] = (*table.thresholds, 1.0)
    design.power_loss[:] = table.power_loss


def fit_gears(car: WheeledDesign, entry: Entry, spec: WheeledSpec) -> None:
    design, drivetrain, tune = car.driveline, spec.drivetrain, spec.tune
    design.mode = get_args(Gearbox).index(entry.gearbox)
    design.auto_clutch = entry.auto_clutch or entry.gearbox == "automatic" or car.engine.is_motor
    design.brake_reverses, design.top_gear = entry.brake_reverses, len(drivetrain.ratios)
    ratios = (-drivetrain.reverse_ratio, 0.0, *drivetrain.ratios)
    for index, ratio in enumerate(ratios):
        design.ratios[index] = ratio * drivetrain.final_drive * tune.final_drive
        if 2 <= index < len(ratios) - 1:
            design.ideal_shift_rad_s[index] = _ideal_shift_rad_s(
                car.engine, ratios[index + 1] / ratio
            )
    design.shift_time_s = drivetrain.shift_time_s
    design.clutch_nm = 1.45 * car.engine.most_nm


def fit_hull(design: BodyDesign, corners: Sequence[Vec]) -> None:
    for stored, corner in zip(design.hull_m, corners, strict=True):
        put(stored, corner)
    design.hull_radius_m = max(math.sqrt(x * x + y * y + z * z) for x, y, z in corners)


def fit_inertia(design: BodyDesign, inertia: Vec) -> None:
    put(design.inertia_kg_m2, inertia)
    put(design.inverse_inertia, (1.0 / inertia[0], 1.0 / inertia[1], 1.0 / inertia[2]))


def box_corners(body: Size, levels: Sequence[Vec], ahead_m: float, centre_m: float) -> list[Vec]:
    """Each level is half a length and half a width, as shares of the whole, and a height."""
    return [
        (
            along * length * body.length_m - ahead_m,
            across * width * body.width_m,
            level_m - centre_m,
        )
        for length, width, level_m in levels
        for along in (1, -1)
        for across in (1, -1)
    ]


def engine_of(vehicle: VehicleSpec) -> EngineDesign | None:
    """Return its tuned engine, or None if it has no wheels for one to turn."""
    if not isinstance(vehicle, WheeledSpec):
        return None
    design: EngineDesign = records(EngineDesign, 1)[0]
    fit_engine(design, vehicle)
    return design
