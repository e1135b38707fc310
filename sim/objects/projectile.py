"""Bolts, shunts and bullets, which skim the ground, and mines, which lie on it."""

from sim.channels import FRAME_S, TICK_S
from sim.compiler.kernel import kernel
from sim.maths import clamp
from sim.objects import blast
from sim.objects.state import (
    BOLT,
    BULLET,
    MINE,
    NOBODY,
    SHUNT,
    Site,
    Thing,
    along_m,
    face,
    spawn,
    survey,
)
from sim.physics import contact
from sim.physics.state import Body, BodyDesign
from sim.physics.vector import Vec, add, dot, get, length, push, put, scale, unit

FLIES_AT_M, RADIUS_M = 0.8, 0.55
BOLT_MPS, SHUNT_MPS, BULLET_MPS = 75.0, 35.0, 130.0  # faster than the vehicle that fires
BOLT_LASTS_S, SHUNT_LASTS_S, BULLET_LASTS_S, MINE_LASTS_S = 1.6, 7.0, 0.6, 60.0
BOLT_HARM, BOLT_PUSH_MPS = 0.3, 3.0
BULLET_HARM, BULLET_PUSH_MPS = 0.02, 0.2
SHUNT_BLAST = (4.0, 6.0, 0.45)  # as `blast.explode` takes them
MINE_BLAST = (5.0, 6.0, 0.45)
AIMS_WITHIN_M, AIMS_WITHIN = 75.0, 0.22  # the sine of the angle from dead ahead
HOMES_WITHIN_M, SHUNT_SEES_M = 22.0, 220.0
MINE_ARMS_S, MINE_REACH_M = 0.8, 1.0


@kernel
def in_sights(site: Site, number: int) -> int:
    """Return the nearest vehicle in the narrow cone that a bolt or a gun aims within."""
    own, found, nearest_m = site.bodies[number], NOBODY, AIMS_WITHIN_M
    for index in range(len(site.bodies)):
        apart_m = add(get(site.bodies[index].position_m), get(own.position_m), -1.0)
        ahead_m = dot(apart_m, get(own.forward))
        is_in_cone = abs(dot(apart_m, get(own.left))) < 1.0 + AIMS_WITHIN * ahead_m
        if 2.0 < ahead_m < nearest_m and is_in_cone and not site.bodies[index].damage.retired:
            found, nearest_m = index, ahead_m
    return found


@kernel
def next_ahead(site: Site, number: int) -> int:
    """Return the vehicle that a shunt would chase."""
    if site.course.is_arena:
        return in_sights(site, number)
    own_m, found, nearest_m = site.bodies[number].ground.station_m, NOBODY, SHUNT_SEES_M
    for index in range(len(site.bodies)):
        ahead_m = along_m(site.course, own_m, site.bodies[index].ground.station_m)
        if 3.0 < ahead_m < nearest_m and not site.bodies[index].damage.retired:
            found, nearest_m = index, ahead_m
    return found


@kernel
def _level(way: Vec) -> Vec:
    return unit((way[0], way[1], 0.0))


@kernel
def launch(site: Site, number: int, kind: int) -> None:
    """Fire a bolt, a shunt or a bullet from a vehicle's nose, leading whatever is in its sights."""
    body = site.bodies[number]
    nose_m = add(get(body.position_m), get(body.forward), site.designs[number].hull_m[0].x)
    shot = spawn(site, kind, number, nose_m, body.ground.sample)
    faster_mps = BOLT_MPS if kind == BOLT else (SHUNT_MPS if kind == SHUNT else BULLET_MPS)
    speed_mps, way = max(body.local_mps.x, 0.0) + faster_mps, get(body.forward)
    shot.target = next_ahead(site, number) if kind == SHUNT else in_sights(site, number)
    if shot.target != NOBODY and kind != SHUNT:
        other = site.bodies[shot.target]
        apart_m = add(get(other.position_m), nose_m, -1.0)
        gaining_mps = max(speed_mps - dot(get(other.velocity_mps), unit(apart_m)), 20.0)
        way = add(apart_m, get(other.velocity_mps), length(apart_m) / gaining_mps)
    put(shot.velocity_mps, scale(_level(way), speed_mps))
    put(shot.half_size_m, (RADIUS_M, RADIUS_M, RADIUS_M))
    face(shot, way)
    site.exposures[number].shots += 1


@kernel
def lay_mine(site: Site, number: int) -> None:
    body = site.bodies[number]
    tail_m = add(get(body.position_m), get(body.forward), site.designs[number].hull_m[2].x - 1.5)
    mine = spawn(site, MINE, number, tail_m, body.ground.sample)
    put(mine.half_size_m, (0.7, 0.7, 0.25))
    mine.position_m.z = site.probe.height_m + 0.25
    site.exposures[number].shots += 1


@kernel
def is_within(design: BodyDesign, body: Body, place_m: Vec, reach_m: float) -> bool:
    apart_m, furthest_m = add(place_m, get(body.position_m), -1.0), design.hull_radius_m + 2.0
    if dot(apart_m, apart_m) > (furthest_m + reach_m) * (furthest_m + reach_m):
        return False
    return length(add(contact.nearest_point_m(design, body, place_m), place_m, -1.0)) < reach_m


@kernel
def _burst(site: Site, shot: Thing, victim: int) -> None:
    place_m, way, kind = get(shot.position_m), unit(get(shot.velocity_mps)), shot.kind
    owner, sample, shot.present = shot.owner, shot.sample, 0  # Its row may be taken at once.
    if kind in (SHUNT, MINE):
        blast.explode(site, owner, place_m, sample, SHUNT_BLAST if kind == SHUNT else MINE_BLAST)
        return
    if victim != NOBODY:
        push_mps = BOLT_PUSH_MPS if kind == BOLT else BULLET_PUSH_MPS
        amount = BOLT_HARM if kind == BOLT else BULLET_HARM
        blast.strike(site, victim, owner, place_m, scale(way, push_mps), amount)
    blast.flash(site, owner, place_m, sample, 2.0 if kind == BOLT else 0.5)


@kernel
def fly(site: Site, shot: Thing) -> None:
    """Advance by a tick, in which even a bullet moves less than the narrowest vehicle's width."""
    push(shot.position_m, get(shot.velocity_mps), TICK_S)
    survey(site.course, site.road, site.probe, shot)
    shot.position_m.z = site.probe.height_m + FLIES_AT_M
    place_m, victim, is_stopped = get(shot.position_m), NOBODY, site.probe.gap_m < 0.0
    for number in range(len(site.bodies)):
        if is_within(site.designs[number], site.bodies[number], place_m, RADIUS_M):
            victim = victim if number == shot.owner else number
    for index in range(len(site.solids)):
        if site.things[index].present:
            is_stopped |= is_within(site.solid_designs[index], site.solids[index], place_m, 0.1)
    if is_stopped or victim != NOBODY:
        _burst(site, shot, victim)


@kernel
def _steer_shunt(site: Site, shot: Thing) -> None:
    """It follows the road, so that no bend hides its target, and then homes."""
    at, aside = site.road[shot.sample], 0.0
    way = get(shot.velocity_mps) if site.course.is_arena else (at.normal_y, -at.normal_x, 0.0)
    if shot.target != NOBODY:
        target = site.bodies[shot.target]
        apart_m = add(get(target.position_m), get(shot.position_m), -1.0)
        aside = clamp(0.06 * (target.ground.offset_m - shot.offset_m), -0.25, 0.25)
        if length(apart_m) < HOMES_WITHIN_M or site.course.is_arena:
            way, aside = apart_m, 0.0
    way = _level(add(_level(way), (at.normal_x, at.normal_y, 0.0), aside))
    put(shot.velocity_mps, scale(way, length(get(shot.velocity_mps))))
    face(shot, way)


@kernel
def tend(site: Site, thing: Thing) -> None:
    """Once a frame, for anything in a spare row."""
    kind, lasts_s = thing.kind, blast.BLAST_LASTS_S
    thing.age_s += FRAME_S
    if kind in (BOLT, BULLET):
        lasts_s = BOLT_LASTS_S if kind == BOLT else BULLET_LASTS_S
    elif kind in (SHUNT, MINE):
        lasts_s = SHUNT_LASTS_S if kind == SHUNT else MINE_LASTS_S
    thing.stage, thing.present = thing.age_s / lasts_s, int(thing.age_s < lasts_s)
    if kind == SHUNT:
        _steer_shunt(site, thing)
    elif kind == MINE and thing.age_s > MINE_ARMS_S:
        for number in range(len(site.bodies)):
            design, body = site.designs[number], site.bodies[number]
            if is_within(design, body, get(thing.position_m), MINE_REACH_M):
                _burst(site, thing, number)
                return
