"""The limits of lean and pitch, and the fall that comes of running into them."""

import math

from sim.channels import TICK_S
from sim.compiler.kernel import kernel
from sim.maths import RAD_PER_DEG, atan2, clamp, sign, tan
from sim.physics import collision, recovery
from sim.physics.body import rotate, to_body
from sim.physics.collision import MOST_JOLT_NM, ONE_IMPACT_S
from sim.physics.vector import Vec, cross, dot, get, push, scale, unit
from sim.track.course import Course, Samples
from sim.vehicles.bike.settings import BikeDesign
from sim.vehicles.bike.spec import MOST_LEAN_DEG
from sim.vehicles.bike.state import BikeState
from sim.vehicles.parts.frame import next_grasp, road_normal

SLACK_RAD = 0.002  # keeps the lean under its limit, not at it
DOWN_RAD = MOST_LEAN_DEG * RAD_PER_DEG - SLACK_RAD
MOST_PITCH_RAD = 1.0
# The foot pegs bear a touch. A bike that comes down on them harder than this is off its tyres.
THROWN_RAD_S, BEARS_RAD_S2 = 1.6, 2.0
THROWN_BY_MPS = 9.0  # the closing speed of an impact
TOPPLES_RAD_S = 4.0
REMOUNTS_AFTER_S = 1.5
FALL_MPS = 4.0  # A fall counts as an impact of this speed, and a share of the bike's own.
FALL_SHARE = 0.15


@kernel
def _asin(sine: float) -> float:
    return atan2(sine, math.sqrt(max(1.0 - sine * sine, 0.0)))


@kernel
def lean_from(state: BikeState, normal: Vec) -> float:
    return _asin(-dot(get(state.left), normal))


@kernel
def measure(state: BikeState) -> None:
    normal = road_normal(state)
    state.lean_rad = lean_from(state, normal)
    state.wheelie_rad = atan2(dot(get(state.forward), normal), dot(get(state.up), normal))


@kernel
def _turn_back(state: BikeState, axis: Vec, past_rad: float) -> float:
    """Undo a turn past a limit, and return the rate that this stops."""
    rotate(state, scale(axis, -2.0 * tan(0.5 * past_rad)))
    rate_rad_s = max(sign(past_rad) * dot(get(state.spin_rad_s), axis), 0.0)
    push(state.spin_rad_s, axis, -sign(past_rad) * rate_rad_s)
    return rate_rad_s


@kernel
def keep_within_limits(bike: BikeDesign, state: BikeState) -> None:
    """After a tick: stop the bike on its pegs or its tail, and see whether it has fallen."""
    measure(state)
    most_rad = DOWN_RAD if state.fallen else bike.most_lean_rad - SLACK_RAD
    state.scraping_rad_s = max(state.scraping_rad_s - BEARS_RAD_S2 * TICK_S, 0.0)
    past_rad = state.lean_rad - clamp(state.lean_rad, -most_rad, most_rad)
    if past_rad != 0.0:
        ahead = unit(to_body(state, cross(get(state.left), road_normal(state))))
        state.scraping_rad_s += _turn_back(state, ahead, -past_rad)
    over_rad = state.wheelie_rad - clamp(state.wheelie_rad, -MOST_PITCH_RAD, MOST_PITCH_RAD)
    if over_rad != 0.0:
        _turn_back(state, (0.0, 1.0, 0.0), -over_rad)
    measure(state)
    damage = state.damage
    struck = damage.impact_age_s < ONE_IMPACT_S and damage.impact_mps > THROWN_BY_MPS
    if not state.fallen and (state.scraping_rad_s > THROWN_RAD_S or over_rad != 0.0 or struck):
        state.fallen = int(sign(state.lean_rad))
        collision.suffer(bike, state, FALL_MPS + FALL_SHARE * state.speed_mps)
        damage.jolt_nm = clamp(
            damage.jolt_nm - state.fallen * bike.rim_torque_nm, -MOST_JOLT_NM, MOST_JOLT_NM
        )
    state.grasp = 0.0 if state.fallen else next_grasp(state, state.grasp)


@kernel
def slide(course: Course, road: Samples, bike: BikeDesign, state: BikeState) -> None:
    """For a tick of a fallen bike: keep it on its side, and once it has stopped, pick it up."""
    state.bar_nm = state.trim_nm = state.scraping_rad_s = 0.0
    state.spin_rad_s.x = -TOPPLES_RAD_S * clamp(
        4.0 * (state.fallen * DOWN_RAD - state.lean_rad), -1.0, 1.0
    )
    for index in range(2):
        design = bike.wheels[index]
        state.wheels[index].brake_nm = 3.0 * design.static_load_n * design.radius_m
    state.lying_s += TICK_S * (1.0 if state.speed_mps < 1.0 else 0.1)
    if state.lying_s > REMOUNTS_AFTER_S and not (state.damage.retired or state.recovery.placing):
        recovery.reset(course, road, state)
