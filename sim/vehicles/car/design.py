"""From a car's spec and tune to the figures that the solver works with."""

from typing import cast

import msgspec

from sim import maths, tables
from sim.compiler.kernel import records
from sim.maths import RAD_PER_DEG
from sim.physics.vector import put
from sim.vehicles.car.settings import CarDesign, TyreDesign, WheelDesign
from sim.vehicles.car.spec import CarSpec
from sim.vehicles.car.suspension import reach_below_m
from sim.vehicles.parts.design import (
    BRAKE_J_K_PER_NM,
    LEVEL_STEP,
    box_corners,
    fit_damage,
    fit_engine,
    fit_fuel,
    fit_gears,
    fit_handling,
    fit_hull,
    fit_inertia,
    fit_tyres,
    made_once,
)
from sim.vehicles.parts.entry import Entry
from sim.vehicles.parts.tyre_spec import TyreSpec

LOCKED_NM = 1e6
FURTHEST_SUMMIT = 6.0  # of B times slip; a curve that peaks later, or never, is all but flat there


@made_once
def design_car(entry: Entry, weather: str) -> CarDesign:
    design: CarDesign = records(CarDesign, 1)[0]
    car = cast(CarSpec, entry.car)
    _body(design, car)
    _steering(design, car)
    fit_tyres(design, car, tables.weather(weather))
    for index in range(4):
        _wheel(design.wheels[index], car, index)
    fit_engine(design.engine, car)
    fit_fuel(design.engine, car, entry.fuel_use)
    fit_gears(design, entry, car)
    _differentials(design, car)
    rear_grip = fit_handling(design, entry).rear_grip
    for index in range(4):
        design.wheels[index].grip_scale = 1.0 if index < 2 else rear_grip
    fit_damage(design, entry)
    return design


def _body(design: CarDesign, car: CarSpec) -> None:
    body, (ahead_m, _, height_m) = car.body, car.centre_of_mass_m
    design.mass_kg, design.height_m, design.wheelbase_m = body.mass_kg, height_m, body.wheelbase_m
    # A uniform box, with the mass drawn in towards the middle as it is in a real car.
    long, wide, tall = (
        m * m * body.mass_kg / 12 for m in (body.length_m, body.width_m, body.height_m)
    )
    # The wheels are part of it, and the rest of the car must have at least as much as they do.
    wheels = [(car.unsprung_kg(wheel), *car.hub_m(wheel)) for wheel in range(4)]
    least_roll = 2.0 * sum(kg * y_m * y_m for kg, _, y_m, _ in wheels)
    least_pitch = 2.0 * sum(kg * x_m * x_m for kg, x_m, _, _ in wheels)
    inertia = (
        max(body.roll_inertia_kg_m2 or 0.85 * (wide + tall), least_roll),
        max(body.pitch_inertia_kg_m2 or 0.8 * (long + tall), least_pitch),
        body.yaw_inertia_kg_m2 or 0.8 * (long + wide),
    )
    fit_inertia(design, inertia)
    design.front_downforce_m2 = car.front.downforce_area_m2 * car.tune.downforce
    design.rear_downforce_m2 = car.rear.downforce_area_m2 * car.tune.downforce
    wings_m2 = max(car.front.downforce_area_m2 + car.rear.downforce_area_m2, 0.0)
    design.drag_area_m2 = body.drag_area_m2 + 0.1 * wings_m2 * (car.tune.downforce - 1.0)

    # The bumpers' corners sit above the floor, and the roof is smaller than it.
    levels = ((0.5, 0.5, 1.5 * body.clearance_m), (0.25, 0.4, body.height_m))
    fit_hull(design, box_corners(body, levels, ahead_m, body.centre_of_mass_height_m))


def _steering(design: CarDesign, car: CarSpec) -> None:
    steering, own, radius_m = car.tuned_steering, car.steering, car.front.wheel_radius_m
    design.steering_ratio, design.lock_rad = steering.ratio, steering.lock_deg * RAD_PER_DEG
    design.ackermann, design.scrub_radius_m = steering.ackermann, steering.scrub_radius_m
    design.caster_sin = maths.sin(steering.caster_deg * RAD_PER_DEG)
    design.kingpin_sin = maths.sin(steering.kingpin_deg * RAD_PER_DEG)
    trail_m = radius_m * maths.tan(steering.caster_deg * RAD_PER_DEG)
    if own.mechanical_trail_m is not None:  # The hub is off the axis, and stays so under a tune.
        trail_m += own.mechanical_trail_m - radius_m * maths.tan(own.caster_deg * RAD_PER_DEG)
    design.mechanical_trail_m = trail_m
    one_g_nm = car.static_load_n(0) * max(trail_m + car.tuned_axle(0).tyre.trail_m, 0.01)
    design.compliance_rad_per_nm = steering.compliance_deg_per_g * RAD_PER_DEG / one_g_nm
    design.column_gain = (1.0 - steering.power_assist) / steering.ratio
    design.bump_gain = design.column_gain * (1.0 - steering.bump_isolation)
    design.parking_nm = steering.parking_torque_nm


def summit(shape: float, curvature: float) -> float:
    """Return B times slip at the peak of a Magic Formula curve."""
    low, high = 0.0, FURTHEST_SUMMIT
    for _ in range(40):
        x = 0.5 * (low + high)
        angle_rad = shape * maths.atan(x - min(curvature, 1.0) * (x - maths.atan(x)))
        low, high = (x, high) if angle_rad < maths.HALF_PI else (low, x)
    return high


def design_tyre(design: TyreDesign, spec: TyreSpec, default_load_n: float) -> None:
    terms = spec.terms
    figures = msgspec.structs.asdict(spec) | {
        "nominal_load_n": spec.nominal_load_n or default_load_n,
        "pressure_kpa": spec.pressure_kpa or spec.nominal_pressure_kpa,
        "terms": msgspec.structs.astuple(terms),
    }
    design.is_formula_6, design.mirror = figures.pop("formula") != "5.2", 1.0
    for name, value in figures.items():
        setattr(design, name, value)
    design.has_combined_fit, design.has_aligning_fit = (
        terms.has_combined_fit,
        terms.has_aligning_fit,
    )
    design.long_summit = summit(spec.long_shape, spec.long_curvature)
    design.side_summit = summit(spec.side_shape, spec.side_curvature)


def _wheel(design: WheelDesign, car: CarSpec, index: int) -> None:
    axle, tune, front = car.tuned_axle(index), car.tune, index < 2
    side = -1.0 if index % 2 else 1.0
    design_tyre(design.tyre, axle.tyre, 0.25 * car.body.mass_kg * maths.GRAVITY_MPS2)
    design.tyre.mirror = side
    design.tyre.pressure_kpa = axle.pressure_kpa or design.tyre.pressure_kpa
    design.unsprung_kg = car.unsprung_kg(index)
    design.lean = -side * maths.sin(axle.camber_deg * RAD_PER_DEG)
    design.lean_per_m = side * axle.camber_gain * 2.0 / axle.track_m
    design.toe_rad = -side * axle.toe_deg * RAD_PER_DEG
    design.static_load_n = car.static_load_n(index)
    design.static_compression_m = car.static_compression_m(index)
    x_m, y_m, z_m = car.hub_m(index)
    put(design.hub_m, (x_m, y_m, z_m + car.static_compression_m(index)))
    design.scrub = axle.roll_centre_m / y_m
    design.radius_m = axle.wheel_radius_m
    design.half_width_m = min(0.5 * axle.tyre_width_m, axle.wheel_radius_m)
    design.leaning_m = design.radius_m - reach_below_m(design, design.lean)
    design.inertia_kg_m2 = axle.wheel_inertia_kg_m2
    design.travel_m, design.spring_n_m = car.travel_m(index), car.spring_n_m(index)
    damping = tune.front_damping if front else tune.rear_damping
    design.bump_n_s_m, design.rebound_n_s_m = (
        axle.bump_n_s_m * damping,
        axle.rebound_n_s_m * damping,
    )
    design.anti_roll_n_m = axle.anti_roll_n_m * (
        tune.front_anti_roll if front else tune.rear_anti_roll
    )

    total_nm = car.front.brake_torque_nm + car.rear.brake_torque_nm
    bias = tune.brake_bias or car.front.brake_torque_nm / total_nm
    upgrade = 1.0 + LEVEL_STEP * tune.brake_level
    design.brake_nm = 0.5 * total_nm * upgrade * (bias if front else 1.0 - bias)
    design.brake_j_k = 0.5 * axle.brake_torque_nm * upgrade * BRAKE_J_K_PER_NM
    design.handbrake_nm = 0.0 if front else 0.5 * car.drivetrain.handbrake_torque_nm
    shares = {"front": 1.0, "rear": 0.0, "all": car.drivetrain.front_torque_share}
    front_share = shares.get(car.drivetrain.layout, 0.5)
    design.drive_share = 0.5 * (front_share if front else 1.0 - front_share)


def _differentials(car: CarDesign, spec: CarSpec) -> None:
    design, drivetrain, tune = car.driveline, spec.drivetrain, spec.tune
    for lock, wheel in zip(design.locks, (0, 2), strict=False):
        axle, share = spec.axle(wheel), car.wheels[wheel].drive_share
        if share and axle.differential == "limited-slip":
            locking = tune.differential_lock
            lock.share = share * (axle.differential_lock if locking is None else locking)
            lock.preload_nm = axle.differential_preload_nm
    if drivetrain.layout == "all":
        design.locks[2].share = 0.25 * drivetrain.centre_lock
    if drivetrain.layout == "locked-4x4":
        design.locks[2].preload_nm = LOCKED_NM
