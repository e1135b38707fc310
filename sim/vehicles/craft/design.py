"""From a craft's spec and tune to the figures that the solver works with."""

from sim.channels import SURFACES
from sim.maths import RAD_PER_DEG, tan
from sim.vehicles.craft.settings import CraftDesign
from sim.vehicles.craft.spec import CraftSpec
from sim.vehicles.parts.design import (
    LEVEL_STEP,
    box_corners,
    fit_damage,
    fit_handling,
    fit_hull,
    fit_inertia,
)
from sim.vehicles.parts.entry import Entry

METALS = ("hover-rail", "metal")
GRIP_OFF_METAL = 0.7  # of a magnet's
HELPED_RATE = 0.5  # what the arcade end of the dial adds to the rate of side grip


def fit_craft(design: CraftDesign, entry: Entry, craft: CraftSpec) -> None:
    body, lift, vanes, thrust = craft.body, craft.lift, craft.vanes, craft.thrust
    design.mass_kg, design.height_m = body.mass_kg, lift.height_m
    long, wide, tall = (
        m * m * body.mass_kg / 14 for m in (body.length_m, body.width_m, body.height_m)
    )
    fit_inertia(design, (wide + tall, long + tall, long + wide))
    levels = ((0.5, 0.5, -0.35 * body.height_m), (0.25, 0.3, 0.65 * body.height_m))
    fit_hull(design, box_corners(body, levels, 0.0, 0.0))
    design.pulls_down = lift.layout == "hover-magnet"
    for number, name in enumerate(SURFACES):
        design.grip[number] = GRIP_OFF_METAL if design.pulls_down and name not in METALS else 1.0
    design.magnet_n_m, design.damping_n_s_m = lift.magnet_n_m, lift.damping_n_s_m
    design.side_grip, helped = lift.side_grip, fit_handling(design, entry).helper_share
    design.side_rate_per_s = lift.side_rate_per_s * (1.0 + HELPED_RATE * helped)
    design.lock_rad, design.turn_rad_s2 = craft.lock_rad, vanes.turn_rad_s2
    design.yaw_damping_per_s, design.weathervane = vanes.yaw_damping_per_s, vanes.weathervane
    design.bank, design.rim_torque_nm = tan(vanes.bank_deg * RAD_PER_DEG), vanes.rim_torque_nm
    brakes = 1.0 + LEVEL_STEP * craft.tune.brake_level
    design.drag_area_m2 = body.drag_area_m2
    design.air_brake_area_m2 = body.air_brake_area_m2 * brakes
    design.thrust_n = thrust.force_n * (1.0 + LEVEL_STEP * craft.tune.engine_level)
    design.reverse_n, design.spool_s = thrust.reverse_n * brakes, thrust.spool_s
    design.redline_rpm, design.brake_reverses = thrust.redline_rpm, entry.brake_reverses
    fit_damage(design, entry)
