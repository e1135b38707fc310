"""Keeping clear of other vehicles: the room to leave, the speed to hold, and a way past a wreck."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sim.ai.orders import FAR, Orders, keep_between, limit_speed
from sim.ai.pit_stops import COMING_IN
from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2, blend, clamp, sign
from sim.physics import pit
from sim.physics.laps import gap_m
from sim.physics.state import Bodies, Body, BodyDesign, BodyDesigns
from sim.track.course import Course, Samples
from sim.vehicles.driving import Lanes, Mind, Skill, waypoint

ROOM_M = 0.7  # left beside another car
STOPPED_ROOM_M = 0.55
HEADWAY_S = 0.08
CLOSES_UP_MPS2 = 1.6  # of braking, more than the car ahead is using
STOPPED_AFTER_S = 0.5
CREEP_MPS = (2.5, 7.0)  # round a stopped vehicle: aimed at it, and aimed past it
SWERVE = 1.5
PASSING_MPS2, PASSING_BEND_PER_M = 3.5, 0.007  # round a stopped vehicle that is on its line
SEES_STOPPED_M = 70.0
SAME_BLOCK_M = 14.0  # stopped vehicles this close along the road are passed together
WAYS_TRIED = 25
LOOKS_BACK_M = 45.0


class Neighbours(NamedTuple):
    """Each is a vehicle's number, or -1. Distances are clear, from nose to tail."""

    ahead: int
    ahead_m: float
    behind: int
    behind_m: float
    beside: int
    beside_m: float  # how far its middle is ahead
    away: float  # the side to keep to for those beside; 0 without any


@kernel
def is_stopped(mind: Mind) -> bool:
    return mind.standing_s > STOPPED_AFTER_S


@kernel
def _on_road(road: Samples, design: BodyDesign, body: Body) -> tuple[float, float, float, float]:
    """Return a car's speed and half size, each along the road and then across it."""
    at = road[body.ground.sample]
    turned = abs(body.forward.x * at.normal_x + body.forward.y * at.normal_y)
    half_m, wide_m = 0.5 * (design.hull_m[0].x - design.hull_m[2].x), design.hull_m[0].y
    return (
        body.velocity_mps.x * at.normal_y - body.velocity_mps.y * at.normal_x,
        body.velocity_mps.x * at.normal_x + body.velocity_mps.y * at.normal_y,
        half_m,
        blend(wide_m, half_m + 0.3, max(turned - 0.1, 0.0)),
    )


@kernel
def _way_past(
    course: Course,
    road: Samples,
    designs: BodyDesigns,
    bodies: Bodies,
    minds: Sequence[Mind],
    number: int,
    first: int,
    path_m: float,
) -> tuple[float, float]:
    """Return the offsets between which the nearest stopped vehicles are best passed."""
    own, there = bodies[number], road[bodies[first].ground.sample]
    wide_m, first_m = designs[number].hull_m[0].y, gap_m(course, own, bodies[first])
    left_m = max(there.left_m, there.paved_m if minds[number].pit_step else 0.0) - wide_m
    right_m = min(-there.right_m, there.paved_m if minds[number].pit_step else 0.0) + wide_m
    least_m, most_m = wide_m - there.barrier_right_m + 0.2, there.barrier_left_m - wide_m - 0.2
    keenness = 3.0 if minds[number].pit_step else 0.4  # to keep to its path
    # From afar its line has room to cross the road, so where it is now counts for little.
    committed = clamp(1.6 - first_m / 30.0, 0.1, 1.0)
    best = (FAR, -FAR, FAR)
    for way in range(WAYS_TRIED):
        tried_m = clamp(blend(right_m - 2.0, left_m + 2.0, way / (WAYS_TRIED - 1)), least_m, most_m)
        cost = committed * abs(tried_m - own.ground.offset_m) + keenness * abs(tried_m - path_m)
        cost += 4.0 * max(tried_m - left_m, right_m - tried_m, 0.0)
        low_m, high_m = -FAR, FAR
        for index in range(len(bodies)):
            other = bodies[index]
            ahead_m = gap_m(course, own, other)
            if index == number or not -12.0 < ahead_m < first_m + SAME_BLOCK_M:
                continue
            apart_m = tried_m - other.ground.offset_m
            needed_m = wide_m + _on_road(road, designs[index], other)[3] + STOPPED_ROOM_M
            if is_stopped(minds[index]) and ahead_m >= first_m:
                cost += 50.0 * max(needed_m - 0.3 - abs(apart_m), 0.0)
                if apart_m > 0.0:
                    low_m = max(low_m, other.ground.offset_m + needed_m)
                else:
                    high_m = min(high_m, other.ground.offset_m - needed_m)
            elif ahead_m < 12.0 and abs(other.ground.offset_m - own.ground.offset_m) > 2.0 * wide_m:
                cost += 2.0 * max(needed_m - abs(apart_m), 0.0)
        if cost < best[0]:
            best = (cost, low_m, high_m)
    if best[1] > best[2]:
        return 0.5 * (best[1] + best[2]), 0.5 * (best[1] + best[2])
    return best[1], best[2]


@kernel
def _slow_to_leave_line(
    bend_per_m: float, orders: Orders, speed_mps: float, ahead_m: float
) -> None:
    """Its line's speeds leave no grip for any other way through a bend."""
    bend_per_m = abs(bend_per_m) + PASSING_BEND_PER_M
    most_mps = math.sqrt(PASSING_MPS2 / bend_per_m + 2.0 * PASSING_MPS2 * max(ahead_m - 30.0, 0.0))
    limit_speed(orders, most_mps, PASSING_MPS2 * (ahead_m > 30.0 and speed_mps > most_mps - 1.5))


@kernel
def _leave_room(
    course: Course,
    road: Samples,
    lanes: Sequence[Lanes],
    designs: BodyDesigns,
    bodies: Bodies,
    minds: Sequence[Mind],
    orders: Orders,
    number: int,
    sight_m: float,
) -> Neighbours:
    own, mind = bodies[number], minds[number]
    speed_mps, _, half_m, wide_m = _on_road(road, designs[number], own)
    low_m, high_m, away, mind.boxed_in = -FAR, FAR, 0.0, 0
    ahead = behind = beside = stopped = -1
    clear_ahead_m = clear_behind_m = beside_m = stopped_m = FAR
    for index in range(len(bodies)):
        other = bodies[index]
        ahead_m = gap_m(course, own, other)
        is_seen = -LOOKS_BACK_M < ahead_m < max(sight_m, SEES_STOPPED_M)
        if not is_seen or index == number or orders.ignores >> index & 1:
            continue
        other_mps, _, other_half_m, other_wide_m = _on_road(road, designs[index], other)
        offset_m, there = other.ground.offset_m, road[other.ground.sample]
        clear_m, apart_m = abs(ahead_m) - half_m - other_half_m, offset_m - own.ground.offset_m
        touching_m = wide_m + other_wide_m
        reach_m = 1.5 + 0.8 * max((speed_mps - other_mps) * sign(ahead_m), 0.0)
        on_road = -there.right_m - touching_m < offset_m < there.left_m + touching_m
        mind.boxed_in |= int(ahead_m < 0.0 and clear_m < 2.0 and abs(apart_m) < touching_m)
        if is_stopped(minds[index]):
            if mind.pit_step == COMING_IN and ahead_m > 6.0 and pit.is_in_box(course, other.ground):
                continue  # Its own box is free, so this one is in another.
            if -half_m - other_half_m - 0.5 < ahead_m < stopped_m and (
                on_road or abs(apart_m) < 6.0
            ):
                stopped, stopped_m = index, ahead_m
        elif clear_m < reach_m and abs(apart_m) > 0.7 * touching_m:
            if apart_m < 0.0:
                low_m = max(low_m, offset_m + touching_m + ROOM_M)
            else:
                high_m = min(high_m, offset_m - touching_m - ROOM_M)
            if on_road:
                away -= sign(apart_m) / (1.0 + max(clear_m, 0.0) + abs(apart_m))
                if abs(ahead_m) < abs(beside_m):
                    beside, beside_m = index, ahead_m
        elif on_road and ahead_m > 0.0 and clear_m < clear_ahead_m:
            ahead, clear_ahead_m = index, clear_m
        elif on_road and ahead_m < 0.0 and clear_m < clear_behind_m:
            behind, clear_behind_m = index, clear_m

    here = road[own.ground.sample]
    if not mind.pit_step:  # Nobody is to push it off the road.
        low_m, high_m = min(low_m, here.left_m - 0.6), max(high_m, 0.6 - here.right_m)
    if low_m > high_m:
        low_m = high_m = 0.5 * (low_m + high_m)
    keep_between(orders, low_m, high_m)
    if stopped >= 0:
        there_on_line = waypoint(course, road, lanes, bodies[stopped].ground.station_m, mind)
        path_m = clamp(there_on_line[0], orders.low_m, orders.high_m)
        least_m, most_m = _way_past(course, road, designs, bodies, minds, number, stopped, path_m)
        is_line_clear = least_m + 0.5 < path_m < most_m - 0.5
        if not (is_line_clear or mind.pit_step):
            _slow_to_leave_line(there_on_line[3], orders, speed_mps, stopped_m)
        leaves_line_s = 1.0 if is_line_clear else 3.5
        if stopped_m < 15.0 + leaves_line_s * speed_mps or speed_mps < 15.0:
            # Close to it, aiming further out makes the swerve sharper.
            short_m = clamp(own.ground.offset_m, least_m, most_m) - own.ground.offset_m
            more_m = SWERVE * short_m * (stopped_m < 13.0 + speed_mps < 25.0)
            keep_between(orders, least_m + more_m, most_m + more_m)
    side = sign(away) * (away != 0.0)
    return Neighbours(ahead, clear_ahead_m, behind, clear_behind_m, beside, beside_m, side)


@kernel
def _following(
    speed_mps: float, other_mps: float, slowing_mps2: float, spare_m: float, braking_mps2: float
) -> tuple[float, float]:
    """Return the most speed behind a vehicle, and how fast that is falling.

    Either will do: being able to stop where it would, or to shed the difference in speed gently.
    """
    onward_mps, closing_mps = max(other_mps, 0.0), max(speed_mps - other_mps, 0.0)
    stopping_mps = math.sqrt(max(onward_mps * onward_mps + 2.0 * braking_mps2 * spare_m, 0.0))
    stopping_mps = min(stopping_mps, onward_mps + 1.0 + max(spare_m, 0.0))
    gentle_mps2 = CLOSES_UP_MPS2 * clamp(2.0 - slowing_mps2 / braking_mps2, 0.3, 1.0)
    more_mps = min(math.sqrt(2.0 * gentle_mps2 * max(spare_m, 0.0)), spare_m)
    if onward_mps + more_mps > stopping_mps:
        return onward_mps + more_mps, slowing_mps2 + gentle_mps2 * (closing_mps > 0.8 * more_mps)
    return stopping_mps, slowing_mps2 + braking_mps2 * closing_mps / max(
        speed_mps, closing_mps, 1.0
    )


@kernel
def keep_clear(
    course: Course,
    road: Samples,
    lanes: Sequence[Lanes],
    designs: BodyDesigns,
    bodies: Bodies,
    skill: Skill,
    minds: Sequence[Mind],
    orders: Orders,
    number: int,
) -> Neighbours:
    """Add to its orders what traffic demands, and return who is nearest."""
    own, design, mind = bodies[number], designs[number], minds[number]
    speed_mps, across_mps, half_m, wide_m = _on_road(road, design, own)
    braking_mps2 = 0.6 * skill.braking_friction * GRAVITY_MPS2 * design.grip[own.ground.surface]
    sight_m = 30.0 + speed_mps * speed_mps / braking_mps2
    near = _leave_room(course, road, lanes, designs, bodies, minds, orders, number, sight_m)
    for index in range(len(bodies)):
        other = bodies[index]
        ahead_m = gap_m(course, own, other)
        if not 1.0 < ahead_m < sight_m or orders.ignores >> index & 1:
            continue
        other_mps, other_across_mps, other_half_m, other_wide_m = _on_road(
            road, designs[index], other
        )
        closing_mps, offset_m = speed_mps - other_mps, other.ground.offset_m
        clear_m, apart_m = ahead_m - half_m - other_half_m, offset_m - own.ground.offset_m
        touching_m = wide_m + other_wide_m + (0.7 if mind.pit_step and other_mps > 1.0 else 0.25)
        path_m = waypoint(course, road, lanes, other.ground.station_m, mind)[0]
        on_path = abs(offset_m - clamp(path_m, orders.low_m, orders.high_m)) < touching_m
        soon_s = clamp(clear_m / max(closing_mps, 1.0), 0.3, 0.8)
        later_m = apart_m + (other_across_mps - across_mps) * soon_s
        in_the_way = min(abs(apart_m), abs(later_m)) < touching_m or apart_m * later_m < 0.0
        if not (on_path if clear_m > max(15.0, 1.5 * closing_mps) else in_the_way):
            continue
        spare_m = clear_m - 1.2 - HEADWAY_S * speed_mps - 0.2 * max(closing_mps, 0.0)
        slowing_mps2 = clamp(-other.frame_change_mps.x / FRAME_S, 0.0, 20.0)
        limit_mps, falling_mps2 = _following(
            speed_mps, other_mps, slowing_mps2, spare_m, braking_mps2
        )
        if is_stopped(minds[index]) and not on_path:  # It speeds up as it steers clear.
            reached_m = abs(apart_m - across_mps * max(clear_m, 0.0) / max(speed_mps, 1.0))
            share = min(reached_m / touching_m, 1.0)
            creep_mps = blend(CREEP_MPS[0], CREEP_MPS[1], share * share)
            if creep_mps > limit_mps and (clear_m > 1.0 or reached_m > touching_m - 0.4):
                limit_mps, falling_mps2 = creep_mps, 0.0
        limit_speed(orders, limit_mps, falling_mps2)
    return near
