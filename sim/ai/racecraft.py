"""Which side of the road to take: to attack, to defend with one move, or to let a car by."""

from collections.abc import Sequence

from sim.ai.effort import DEFENCE, chance
from sim.ai.orders import Orders, limit_speed
from sim.ai.traffic import Neighbours
from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.maths import blend, clamp, sign
from sim.physics.laps import gap_m
from sim.physics.state import Bodies, Body
from sim.track.course import Course
from sim.vehicles.driving import Lanes, Mind, Skill

LANE_CHANGE_MPS = 2.4
COMMITS_S = 1.2
EVEN_PACE = 0.003  # lap times closer than this share are a match
OTHER_CLASS = 0.04  # Beyond this share there is no fight, only a pass.
FIGHTING_S = 0.8  # the gap within which two cars press each other
CHASES_FOR_S = 25.0
ATTACKS_WITHIN_S = (0.35, 0.55)  # for the least aggression and the most
GIVES_UP_AFTER_S, WAITS_S = 7.0, 4.0
DEFENDS_WITHIN_S = 0.55
DEFENDS_BETWEEN_S = (2.0, 7.0)  # before the turn-in, so never under braking
HOLDS_ON_S = (1.5, 5.0)  # abreast, before the one on the outside gives way
CONCEDES_MPS = 2.5


@kernel
def _attack(
    here: Lanes, bodies: Bodies, skill: Skill, minds: Sequence[Mind], near: Neighbours, number: int
) -> float:
    """Return the side on which to pass the vehicle ahead, or 0 to follow it."""
    own, mind, other = bodies[number], minds[number], bodies[near.ahead]
    closing_mps = own.speed_mps - other.speed_mps
    advantage = minds[near.ahead].lap_s / mind.lap_s - 1.0
    reach_m = blend(ATTACKS_WITHIN_S[0], ATTACKS_WITHIN_S[1], skill.aggression) * own.speed_mps
    far_quicker = advantage > OTHER_CLASS or (closing_mps > 5.0 and other.brake < 0.1)
    if far_quicker:
        if near.ahead_m > 6.0 + reach_m + 3.5 * max(closing_mps, 0.0):
            return 0.0
    else:
        has_a_run = closing_mps > 0.8 or (advantage > EVEN_PACE and closing_mps > -0.8)
        can_begin = here.turn_in_m > 0.0 and has_a_run and near.ahead_m < reach_m
        is_under_way = mind.attacking_s > 0.0 and near.ahead_m < 1.3 * reach_m
        if mind.attacking_s < 0.0 or not (can_begin or is_under_way):
            return 0.0
    theirs = minds[near.ahead].side
    if theirs != 0.0 and (theirs * other.ground.offset_m > 0.5 or mind.attacking_s <= 0.0):
        return -theirs
    if mind.attacking_s > 0.0 and mind.side * other.ground.offset_m < 1.5:
        return mind.side
    inside = here.turn if here.turn != 0.0 else -sign(other.ground.offset_m)
    return inside if inside * other.ground.offset_m < 1.0 else -inside


@kernel
def _defend(
    course: Course,
    here: Lanes,
    own: Body,
    skill: Skill,
    minds: Sequence[Mind],
    near: Neighbours,
    number: int,
) -> None:
    """Cover the inside of the next bend, unless the car behind has already gone there."""
    mind, theirs, pace_mps = minds[number], minds[near.behind], max(own.speed_mps, 15.0)
    is_threat = near.behind_m < DEFENDS_WITHIN_S * pace_mps and theirs.lap_s > 0.0
    is_threat = is_threat and -2.0 * EVEN_PACE < mind.lap_s / theirs.lap_s - 1.0 < OTHER_CLASS
    in_time = DEFENDS_BETWEEN_S[0] < here.turn_in_m / pace_mps < DEFENDS_BETWEEN_S[1]
    is_free = mind.side != -here.turn and theirs.lane * here.turn < 0.3
    willing = chance(course, number, DEFENCE, mind.bends) < skill.defence
    if is_threat and in_time and is_free and willing and here.bend:
        mind.defended_bend = here.bend


@kernel
def _give_way(
    here: Lanes,
    bodies: Bodies,
    skill: Skill,
    minds: Sequence[Mind],
    orders: Orders,
    near: Neighbours,
    number: int,
) -> None:
    """One of two cars abreast gives up the bend, or they would block the road for ever."""
    own, mind, other = bodies[number], minds[number], bodies[near.beside]
    mind.abreast_s += FRAME_S * (abs(near.beside_m) < 6.0)
    advantage = minds[near.beside].lap_s / mind.lap_s - 1.0
    is_outside = near.away * here.turn < 0.0
    is_beaten = near.beside_m > (-2.0 if is_outside else 2.5) and advantage < OTHER_CLASS
    is_tired = mind.abreast_s > blend(HOLDS_ON_S[0], HOLDS_ON_S[1], skill.aggression)
    at_bend = here.turn_in_m < 1.5 * own.speed_mps
    outclassed = advantage < -OTHER_CLASS and near.beside_m > -6.0
    holds_up = orders.yields_to >= 0 and near.beside_m > 0.0 and advantage < OTHER_CLASS
    if own.speed_mps > 12.0 and (outclassed or holds_up or (is_beaten and is_tired and at_bend)):
        limit_speed(orders, max(other.speed_mps - CONCEDES_MPS, 0.9 * own.speed_mps), 0.0)


@kernel
def choose_side(
    course: Course,
    here: Lanes,
    bodies: Bodies,
    skill: Skill,
    minds: Sequence[Mind],
    orders: Orders,
    near: Neighbours,
    number: int,
) -> float:
    own, mind = bodies[number], minds[number]
    fights = orders.fights and not (orders.yellow or mind.pit_step)
    nearest_m = 0.0 if near.beside >= 0 else min(near.ahead_m, near.behind_m)
    mind.pressed = int(fights and nearest_m < FIGHTING_S * own.speed_mps)
    mind.chasing_s = (CHASES_FOR_S if near.ahead >= 0 else mind.chasing_s - FRAME_S) * fights
    # With a car filling its mirrors, and none just ahead, it drives no harder than usual.
    if near.behind_m < min(near.ahead_m, FIGHTING_S * own.speed_mps):
        mind.chasing_s = 0.0
    mind.defended_bend *= int(mind.defended_bend == here.bend)
    attack = 0.0
    if near.beside >= 0:
        _give_way(here, bodies, skill, minds, orders, near, number)
    else:
        mind.abreast_s = 0.0
        if fights and near.behind >= 0 and orders.yields_to < 0:
            _defend(course, here, own, skill, minds, near, number)
    if near.ahead >= 0 and not (mind.defended_bend or mind.pit_step):
        is_slow = bodies[near.ahead].speed_mps < 0.7 * own.speed_mps
        if is_slow or not (orders.yellow or orders.yields_to >= 0):
            attack = _attack(here, bodies, skill, minds, near, number)

    if attack != 0.0 or (mind.attacking_s > 0.0 and near.beside >= 0):
        mind.attacking_s = max(mind.attacking_s, 0.0) + FRAME_S
        if mind.attacking_s > GIVES_UP_AFTER_S and near.beside < 0:
            mind.attacking_s = -WAITS_S
    else:
        mind.attacking_s = min(mind.attacking_s + FRAME_S, 0.0)

    if near.beside >= 0 and near.away != 0.0:
        return near.away
    if orders.yields_to >= 0:
        quicker, theirs = bodies[orders.yields_to], minds[orders.yields_to]
        is_clear = abs(quicker.ground.offset_m - own.ground.offset_m) > 2.2
        if is_clear and gap_m(course, quicker, own) < 15.0 and own.speed_mps > 15.0:
            limit_speed(orders, max(quicker.speed_mps - CONCEDES_MPS, 0.9 * own.speed_mps), 0.0)
        if mind.side != 0.0:
            return mind.side
        return -theirs.side if theirs.side != 0.0 else sign(own.ground.offset_m)
    return here.turn if mind.defended_bend else attack


@kernel
def change_lane(here: Lanes, mind: Mind, side: float) -> None:
    """Move toward a side, and stay there for a moment after the reason has gone."""
    mind.side_s -= FRAME_S
    if side != 0.0:
        mind.side, mind.side_s = side, COMMITS_S
    elif mind.side_s <= 0.0:
        mind.side = mind.side_s = 0.0
    toward = mind.lane if mind.lane != 0.0 else mind.side
    span_m = abs(here.points[2 if toward > 0.0 else 0].offset_m - here.points[1].offset_m)
    step = FRAME_S * LANE_CHANGE_MPS * (1.0 if mind.side != 0.0 else 0.5) / max(span_m, 2.0)
    mind.lane += clamp(mind.side - mind.lane, -step, step)
