"""From a bike's spec and tune to the figures that the solver works with."""

from typing import cast

import msgspec

from sim import tables
from sim.compiler.kernel import records
from sim.maths import GRAVITY_MPS2, RAD_PER_DEG
from sim.physics.vector import cross, dot, put, scale
from sim.vehicles.bike.settings import BikeDesign, BikeWheelDesign
from sim.vehicles.bike.spec import BikeSpec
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


@made_once
def design_bike(entry: Entry, weather: str) -> BikeDesign:
    design: BikeDesign = records(BikeDesign, 1)[0]
    bike = cast(BikeSpec, entry.car)
    _frame(design, bike)
    _steering(design, bike)
    fit_tyres(design, bike, tables.weather(weather))
    for index in range(2):
        _wheel(design.wheels[index], bike, index == 0)
    fit_engine(design.engine, bike)
    fit_fuel(design.engine, bike, entry.fuel_use)
    fit_gears(design, entry, bike)
    design.chain_nm_per_rad = bike.drivetrain.stiffness_nm_per_rad
    design.chain_slack_rad = 0.5 * bike.drivetrain.slack_deg * RAD_PER_DEG
    design.has_rider = fit_handling(design, entry).helper_share > 0.0
    fit_damage(design, entry)
    return design


def _frame(design: BikeDesign, bike: BikeSpec) -> None:
    body, (ahead_m, _, height_m) = bike.body, bike.centre_of_mass_m
    design.mass_kg, design.height_m, design.wheelbase_m = body.mass_kg, height_m, body.wheelbase_m
    design.drag_area_m2, design.most_lean_rad = body.drag_area_m2, body.most_lean_deg * RAD_PER_DEG
    roll, yaw, steer, roll_yaw, roll_steer, yaw_steer = bike.inertias_kg_m2
    # The wheels spin by themselves, so they add nothing to the frame's inertia in pitch.
    pitch = body.pitch_inertia_kg_m2 - bike.front.inertia_kg_m2 - bike.rear.inertia_kg_m2
    fit_inertia(design, (roll, pitch, yaw))
    design.roll_yaw_kg_m2 = roll_yaw
    put(design.steer_kg_m2, (roll_steer, 0.0, yaw_steer))
    a, b, c = (
        (roll, roll_yaw, roll_steer),
        (roll_yaw, yaw, yaw_steer),
        (roll_steer, yaw_steer, steer),
    )
    for stored, row in zip(design.yields, (cross(b, c), cross(c, a), cross(a, b)), strict=True):
        put(stored, scale(row, 1.0 / dot(a, cross(b, c))))
    # The hull begins high enough to clear the ground at any lean: the foot pegs are the limit.
    levels = ((0.5, 0.5, 0.15 + 0.8 * body.width_m), (0.15, 0.25, body.height_m))
    fit_hull(design, box_corners(body, levels, ahead_m, height_m))


def _steering(design: BikeDesign, bike: BikeSpec) -> None:
    fork, rider, (back, _, up) = bike.fork, bike.rider, bike.steering_axis
    design.trail_m, design.lock_rad = fork.trail_m, fork.lock_deg * RAD_PER_DEG
    design.fork_offset_m = -bike.front.radius_m * back - fork.trail_m * up
    design.fork_shift_m = bike.fork_moment_kg_m / bike.body.mass_kg
    design.damper_nm_s_per_rad = fork.damper_nm_s_per_rad
    design.steering_ratio, design.arm_nm_per_rad = rider.ratio, rider.arm_nm_per_rad
    design.rim_torque_nm, design.feet_down_mps = rider.rim_torque_nm, rider.feet_down_mps


def _wheel(design: BikeWheelDesign, bike: BikeSpec, is_front: bool) -> None:
    wheel, body, tune = bike.front if is_front else bike.rear, bike.body, bike.tune
    for name, value in msgspec.structs.asdict(wheel.tyre).items():
        setattr(design, name, value)
    share, height_m = body.front_weight_share, body.centre_of_mass_height_m
    put(design.hub_m, ((is_front - share) * body.wheelbase_m, 0.0, wheel.radius_m - height_m))
    put(design.strut, bike.steering_axis if is_front else (0.0, 0.0, 1.0))
    design.static_load_n = body.mass_kg * GRAVITY_MPS2 * (share if is_front else 1.0 - share)
    design.radius_m, design.inertia_kg_m2 = wheel.radius_m, wheel.inertia_kg_m2
    design.unsprung_kg, design.travel_m = wheel.unsprung_kg, wheel.travel_m
    design.sag_m = wheel.sag_m
    design.spring_n_m = wheel.spring_n_m * (tune.front_spring if is_front else tune.rear_spring)
    damping = tune.front_damping if is_front else tune.rear_damping
    design.bump_n_s_m = wheel.bump_n_s_m * damping
    design.rebound_n_s_m = wheel.rebound_n_s_m * damping
    design.drive_share = 0.0 if is_front else 1.0
    design.jacking = -design.drive_share * bike.drivetrain.anti_squat * height_m / body.wheelbase_m

    total_nm = bike.front.brake_torque_nm + bike.rear.brake_torque_nm
    bias = tune.brake_bias or bike.front.brake_torque_nm / total_nm
    upgrade = 1.0 + LEVEL_STEP * tune.brake_level
    design.brake_nm = total_nm * upgrade * (bias if is_front else 1.0 - bias)
    design.brake_j_k = wheel.brake_torque_nm * upgrade * BRAKE_J_K_PER_NM
