"""Choosing a way past the objects ahead: round those that harm, and over those that help."""

from sim.ai.orders import FAR, Orders, keep_between, limit_speed
from sim.ai.skill import level_of
from sim.compiler.kernel import kernel
from sim.maths import blend
from sim.objects.state import (
    BARRELS,
    BARRIER,
    BOOST_PAD,
    LOAD,
    MINE,
    OIL,
    PICK_UP,
    ROAD_BLOCK,
    SPIKE_STRIP,
    TRAFFIC,
    Site,
    Thing,
    along_m,
    draw,
)
from sim.track.course import Course
from sim.vehicles.driving import Skill

LOOKS_AHEAD_S = (1.0, 2.8)  # at the least skill and at the most
OVERLOOKS = 0.6  # the share of small dangers that the least skilled miss
SAME_GROUP_M, ROOM_M, BLAST_WIDTH_M = 14.0, 0.6, 7.0
SWERVES_PER_M = 0.06  # how far it will go aside for a pick-up, for each metre that it is away
WAYS_TRIED, LONGEST_M = 25, 12.0
CROSSES_S_PER_M, SLOWEST_MPS = 0.55, 15.0
OFF_LINE_EASING = 0.88


@kernel
def _danger(site: Site, number: int, index: int, level: float) -> tuple[float, float]:
    """Return the offset and half the width of what an object makes unsafe; 0 wide if nothing."""
    thing = site.things[index]
    kind, half_m = thing.kind, thing.half_size_m.y
    if kind in (MINE, OIL, SPIKE_STRIP):
        is_missed = draw(site.course, thing.serial + index, number) < OVERLOOKS * (1.0 - level)
        is_harmless = kind == SPIKE_STRIP and site.exposures[number].spares_tyres
        return thing.offset_m, 0.0 if is_missed or is_harmless else half_m + 0.6 * (kind == MINE)
    if kind == ROAD_BLOCK or (kind in (LOAD, TRAFFIC) and thing.active):
        return thing.offset_m, half_m
    if kind in (BARRIER, BARRELS) and thing.active:
        return site.homes[index].offset_m, half_m if kind == BARRIER else BLAST_WIDTH_M
    return 0.0, 0.0


@kernel
def _ahead_m(course: Course, own_m: float, thing: Thing, within_m: float) -> float:
    """Most objects are far off, and are ruled out before the slow division that wraps a lap."""
    ahead_m = thing.station_m - own_m
    ahead_m += course.length_m * (course.closed and ahead_m < -LONGEST_M)
    if not thing.present or within_m < ahead_m < course.length_m - LONGEST_M:
        return FAR
    ahead_m = along_m(course, own_m, thing.station_m)
    return ahead_m if ahead_m > -thing.half_size_m.x - 2.0 else FAR


@kernel
def _way_round(site: Site, number: int, level: float, until_m: float) -> tuple[float, float]:
    """Return the offsets between which the dangers within a distance are best passed."""
    own, wide_m = site.bodies[number], site.designs[number].hull_m[0].y + ROOM_M
    here = site.road[own.ground.sample]
    course, things, own_m = site.course, site.things, own.ground.station_m
    best, first, last = (FAR, -FAR, FAR), len(things), 0
    for index in range(len(things)):
        if _ahead_m(course, own_m, things[index], until_m) < until_m:
            first, last = min(first, index), index
    for way in range(WAYS_TRIED):
        tried_m = blend(0.8 - here.right_m, here.left_m - 0.8, way / (WAYS_TRIED - 1))
        cost, low_m, high_m = abs(tried_m - own.ground.offset_m), -FAR, FAR
        for index in range(first, last + 1):
            if _ahead_m(course, own_m, things[index], until_m) < until_m:
                offset_m, half_m = _danger(site, number, index, level)
                if half_m > 0.0:
                    cost += 30.0 * max(half_m + wide_m - abs(tried_m - offset_m), 0.0)
                    if tried_m > offset_m:
                        low_m = max(low_m, offset_m + half_m + wide_m)
                    else:
                        high_m = min(high_m, offset_m - half_m - wide_m)
        if cost < best[0]:
            best = (cost, min(low_m, tried_m), max(high_m, tried_m))
    return best[1], best[2]


@kernel
def mind_objects(site: Site, number: int, skill: Skill, orders: Orders, collects: bool) -> None:
    own, level = site.bodies[number], level_of(skill)
    sight_m = 15.0 + blend(LOOKS_AHEAD_S[0], LOOKS_AHEAD_S[1], level) * own.speed_mps
    danger_m, aside_m, lure_m = FAR, FAR, 0.0
    for index in range(len(site.things)):
        thing = site.things[index]
        ahead_m = _ahead_m(site.course, own.ground.station_m, thing, sight_m)
        if ahead_m > sight_m:
            continue
        if _danger(site, number, index, level)[1] > 0.0:
            danger_m = min(danger_m, ahead_m)
        elif thing.kind == BOOST_PAD or (thing.kind == PICK_UP and collects):
            apart_m = abs(thing.offset_m - own.ground.offset_m)
            if apart_m < min(aside_m, 1.5 + SWERVES_PER_M * ahead_m):
                aside_m, lure_m = apart_m, thing.offset_m
    if aside_m < FAR:
        keep_between(orders, lure_m - 0.8, lure_m + 0.8)
    if danger_m < FAR:
        low_m, high_m = _way_round(site, number, level, danger_m + SAME_GROUP_M)
        keep_between(orders, low_m, high_m)
        short_m = max(low_m - own.ground.offset_m, own.ground.offset_m - high_m)
        if short_m > ROOM_M:  # It slows, to have time to get across.
            limit_speed(orders, max(danger_m / (CROSSES_S_PER_M * short_m), SLOWEST_MPS), 0.0)
    if min(aside_m, danger_m) < FAR:
        orders.easing *= OFF_LINE_EASING
