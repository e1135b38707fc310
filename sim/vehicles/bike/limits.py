"""What a bike can do in steady state, worked out from its design without riding it."""

from sim.maths import GRAVITY_MPS2
from sim.track.road import Road
from sim.vehicles.bike import rider
from sim.vehicles.bike.design import design_bike
from sim.vehicles.bike.settings import BikeDesign
from sim.vehicles.driving import Abilities, GripLimits
from sim.vehicles.pace import TIPPING_MARGIN
from sim.vehicles.parts.design import made_once
from sim.vehicles.parts.entry import Entry
from sim.vehicles.parts.limits import drive_mps2
from sim.vehicles.parts.settings import AIR_KG_M3

LEAN_IN_HAND = 0.9  # of what the rider can be asked for, so that some is left to steer with
BY_HANDLEBAR_RAD_S = 0.36
CARE_BY_HANDLEBAR = 0.65  # With no rider to balance it, a bike is taken more gently.


@made_once
def abilities_of(entry: Entry, weather: str) -> Abilities:
    bike = design_bike(entry, weather)
    front, rear = bike.wheels
    friction = float(min(front.friction, rear.friction))
    pegs_mps2 = max(
        tenths / 10
        for tenths in range(200)
        if rider.lean_for(bike, tenths / 10) < bike.most_lean_rad - rider.PEG_MARGIN_RAD
    )
    brakes_mps2 = float(sum(each.brake_nm / each.radius_m for each in bike.wheels) / bike.mass_kg)
    per_m = GRAVITY_MPS2 / float(bike.height_m)
    ridden_rad_s = (
        LEAN_IN_HAND * rider.lean_at_full_lock_rad(1.0) / float(rider.lean_for(bike, 1.0))
    )
    care = 1.0 if bike.has_rider else CARE_BY_HANDLEBAR
    limits = GripLimits(
        cornering_friction=care * LEAN_IN_HAND * rider.GRIP_USED * friction,
        braking_friction=0.7 * friction * care,
        tipping_mps2=LEAN_IN_HAND * pegs_mps2 / TIPPING_MARGIN,
        brakes_mps2=brakes_mps2,
        most_braking_mps2=min(brakes_mps2, 0.7 * care * per_m * float(front.hub_m.x)),
        downforce_per_m=0.0,
        drag_per_m=0.5 * AIR_KG_M3 * float(bike.drag_area_m2 / bike.mass_kg),
        understeer_rad_per_mps2=0.0,
        front_peak_slip=0.0,
        rear_slip_per_mps2=0.0,
        yaw_gain_s=0.0,
        grip=tuple(map(float, bike.grip)),
        turn_rad_s=ridden_rad_s if bike.has_rider else BY_HANDLEBAR_RAD_S,
    )
    traction = min(
        0.8 * friction, -(0.75 if bike.has_rider else 0.6) * float(rear.hub_m.x / bike.height_m)
    )
    return Abilities(limits, drive_mps2(bike), traction, friction)


def reference_torque_nm(design: BikeDesign, road: Road | None) -> float:
    return float(design.rim_torque_nm)
