"""What a craft can do in steady state, worked out from its design without flying it."""

from sim.maths import GRAVITY_MPS2
from sim.track.road import Road
from sim.vehicles.craft.settings import CraftDesign
from sim.vehicles.driving import SPEED_STEPS, Abilities, GripLimits
from sim.vehicles.parts.settings import AIR_KG_M3

GRIP_IN_HAND = 0.8  # Side force nears its limit only slowly, as the craft slides.
MAGNET_CLINGS, CUSHION_CLINGS = 2.5, 0.4  # A craft may float a little over a brow, and still steer.


def craft_abilities(craft: CraftDesign) -> Abilities:
    brakes_mps2, side_grip = float(craft.reverse_n / craft.mass_kg), float(craft.side_grip)
    push_mps2 = float(craft.thrust_n / craft.mass_kg)
    limits = GripLimits(
        cornering_friction=GRIP_IN_HAND * side_grip,
        braking_friction=brakes_mps2 / GRAVITY_MPS2,
        tipping_mps2=1e3,
        brakes_mps2=brakes_mps2,
        most_braking_mps2=brakes_mps2,
        downforce_per_m=0.0,
        drag_per_m=0.5 * AIR_KG_M3 * float(craft.drag_area_m2 / craft.mass_kg),
        understeer_rad_per_mps2=0.0,
        front_peak_slip=0.0,
        rear_slip_per_mps2=0.0,
        yaw_gain_s=0.0,
        grip=tuple(map(float, craft.grip)),
        turn_rad_s=0.6 * float(craft.turn_rad_s2 / craft.yaw_damping_per_s),
        clinging_mps2=GRAVITY_MPS2 * (MAGNET_CLINGS if craft.pulls_down else CUSHION_CLINGS),
    )
    return Abilities(limits, [push_mps2] * SPEED_STEPS, 2.0 * push_mps2 / GRAVITY_MPS2, side_grip)


def reference_torque_nm(design: CraftDesign, road: Road | None) -> float:
    return float(design.rim_torque_nm)
