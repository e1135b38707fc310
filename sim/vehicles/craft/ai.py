"""The AI in any craft. It writes the same controls that a person gives, and nothing else."""

import math
from collections.abc import Sequence

from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2, blend, clamp, sign
from sim.physics.ground import following as next_sample
from sim.physics.ground import sample_at
from sim.track.course import Course, Samples
from sim.vehicles.craft import flight
from sim.vehicles.craft.settings import CraftDesign
from sim.vehicles.craft.state import CraftState
from sim.vehicles.driving import Lanes, Mind, Room, Skill, waypoint
from sim.vehicles.parts import following
from sim.vehicles.parts.settings import AIR_KG_M3

TURNS_IN_S = 0.2  # so it steers for the bend that far ahead
REJOINS_RAD_S = 1.7
MOST_GRIP_USED = 0.93
DIP_SPAN_M = 20.0
WALL_GAP_M = 1.2  # The lanes were laid for something as narrow as a car.


@kernel
def _height_m(
    course: Course, road: Samples, lanes: Sequence[Lanes], mind: Mind, station_m: float
) -> float:
    """Return the height of its lane at a station."""
    index = sample_at(course, road, station_m)
    a, b = road[index], road[next_sample(road, index)]
    share = ((station_m - course.first_station_m) / course.spacing_m) % 1.0
    offset_m = waypoint(course, road, lanes, station_m, mind)[0]
    return blend(a.z_m, b.z_m, share) + offset_m * blend(a.cross_slope, b.cross_slope, share)


@kernel
def pilot(
    course: Course,
    road: Samples,
    lanes: Sequence[Lanes],
    craft: CraftDesign,
    state: CraftState,
    skill: Skill,
    mind: Mind,
    room: Room,
    pull_n: float,
    turn_rad_s2: float,
) -> bool:
    """Set the wish, and return whether this is a place to boost.

    `pull_n` is any other force to the left, and `turn_rad_s2` what full lock gives just now.
    """
    wish, speed_mps = mind.wish, state.speed_mps
    at, inset_m = road[state.ground.sample], craft.hull_m[0].y + WALL_GAP_M
    low_m, high_m = inset_m - at.barrier_right_m, at.barrier_left_m - inset_m
    room = (clamp(room[0], low_m, high_m), clamp(room[1], low_m, high_m), room[2], room[3])
    here, error_m, heading_rad = following.bearings(course, road, lanes, state, mind, room)
    soon = waypoint(course, road, lanes, state.ground.station_m + TURNS_IN_S * speed_mps, mind)
    target_mps, wanted_mps2, stopping = following.pace(
        course, road, lanes, state, skill, mind, room, here, soon, error_m
    )
    # On banking, a bend is partly a dip, and a metre across the map is more than one of road.
    cross_slope = at.cross_slope
    level = 1.0 / math.sqrt(1.0 + cross_slope * cross_slope)
    ahead_m = state.ground.station_m + TURNS_IN_S * speed_mps
    dip_per_m = -2.0 * _height_m(course, road, lanes, mind, ahead_m)
    for way in (-1.0, 1.0):
        dip_per_m += _height_m(course, road, lanes, mind, ahead_m + way * DIP_SPAN_M)
    dip_per_m /= DIP_SPAN_M * DIP_SPAN_M
    side_mps2 = (soon[3] + dip_per_m * cross_slope) * speed_mps * speed_mps * level
    side_mps2 += following.rejoining_mps2(state, error_m, heading_rad, REJOINS_RAD_S) / level
    most_mps2 = flight.most_side_mps2(craft, state)
    holding = clamp(GRAVITY_MPS2 * cross_slope * level / most_mps2, -MOST_GRIP_USED, MOST_GRIP_USED)
    used = holding + (side_mps2 - pull_n / craft.mass_kg) / most_mps2
    kept = clamp(used, -MOST_GRIP_USED, MOST_GRIP_USED)
    turn_rad_s = (side_mps2 + (kept - used) * most_mps2) / max(speed_mps, 4.0)
    sliding_mps = (
        (flight.demand_for(kept) - flight.demand_for(holding)) * most_mps2 / craft.side_rate_per_s
    )
    steer = (craft.yaw_damping_per_s * turn_rad_s + craft.weathervane * sliding_mps) / turn_rad_s2
    if abs(heading_rad) > following.TURNED_ROUND_RAD:
        steer, wanted_mps2 = -sign(heading_rad), 2.0 * (2.0 - speed_mps)
    wish.steer_rad = following.rim_step(clamp(steer, -1.0, 1.0) * craft.lock_rad)

    if abs(used) > 1.0 and speed_mps > 15.0:
        wanted_mps2 = min(wanted_mps2, 30.0 * (1.0 - abs(used)))
    push_mps2 = craft.thrust_n / craft.mass_kg
    air_mps2 = 0.5 * AIR_KG_M3 * craft.air_brake_area_m2 * speed_mps * speed_mps / craft.mass_kg
    # The thrust takes time to die away, and until it has the brakes must work against it.
    brake = (push_mps2 * state.spool - wanted_mps2 - 2.0) / (skill.brakes_mps2 + air_mps2)
    throttle = 0.0 if stopping else min(wanted_mps2 / push_mps2, mind.most_throttle)
    wish.throttle = following.pedal_step(0.5 if mind.revving else throttle)
    wish.brake = following.pedal_step(1.0 if stopping else brake) * (speed_mps > 1.0)
    wish.handbrake, wish.clutch = 1.0 * (stopping and speed_mps < 2.0), 1.0 * mind.revving
    wish.shift_up = int(state.direction < 0 and not state.inputs.shift_up)
    following.give_up_if_stuck(state, mind, target_mps, heading_rad, stopping)
    return wish.throttle > 0.7 and min(target_mps, room[2]) > speed_mps + 15.0 > 40.0
