"""Racecraft: which lane to take, how much room to leave, and how fast traffic allows."""

import math
from collections.abc import Sequence

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2, blend, clamp, sign
from sim.physics.laps import gap_m
from sim.physics.state import Bodies, Body, BodyDesign, BodyDesigns
from sim.track.course import Course, Samples
from sim.vehicles.driving import Lanes, Mind, Room, Skill, waypoint

ROOM_M = 0.7  # left beside another car
HEADWAY_S = 0.12
LANE_CHANGE_MPS = 2.2
COMMITS_S = 1.0
EVEN_PACE = 0.004  # lap times closer than this share are a match
DOOR_OPEN_M = 7.0  # a quicker car this far behind is left the side that it has taken
CONCEDES = 0.87  # of the speed that the corner allows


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
def look_around(
    course: Course,
    road: Samples,
    lanes: Sequence[Lanes],
    designs: BodyDesigns,
    bodies: Bodies,
    number: int,
    skills: Sequence[Skill],
    mind: Mind,
) -> Room:
    own, design, skill = bodies[number], designs[number], skills[number]
    ground = own.ground
    speed_mps, across_mps, half_m, wide_m = _on_road(road, design, own)
    braking_mps2 = 0.6 * skill.braking_friction * GRAVITY_MPS2 * design.grip[ground.surface]
    low_m, high_m, most_mps, falling_mps2 = -1e9, 1e9, 1e9, 0.0
    lane_mps = waypoint(course, road, lanes, ground.station_m, mind.lane)[4]
    beside, passing, nearest_m = 0.0, 0.0, 1e9
    for index in range(len(bodies)):
        other = bodies[index]
        ahead_m = gap_m(course, own, other)
        if index == number or not -25.0 < ahead_m < 30.0 + speed_mps * speed_mps / braking_mps2:
            continue
        other_mps, other_across_mps, other_half_m, other_wide_m = _on_road(
            road, designs[index], other
        )
        closing_mps, offset_m = speed_mps - other_mps, other.ground.offset_m
        clear_m, apart_m = abs(ahead_m) - half_m - other_half_m, offset_m - ground.offset_m
        touching_m, there = wide_m + other_wide_m, road[other.ground.sample]
        if not -there.right_m - touching_m < offset_m < there.left_m + touching_m and clear_m > 8.0:
            continue
        advantage = skills[index].lap_s / skill.lap_s - 1.0
        reach_m = 1.5 + 0.8 * max(closing_mps * sign(ahead_m), 0.0)
        if ahead_m < 0.0 and advantage < -EVEN_PACE:
            reach_m += DOOR_OPEN_M
        side = 0.0
        if clear_m < reach_m and abs(apart_m) > 0.7 * touching_m:
            side = -sign(apart_m)
            beside += side / (1.0 + max(clear_m, 0.0) + abs(apart_m))
            # One of two cars abreast gives up the corner, or they would block the road for ever.
            outdone = advantage < -EVEN_PACE or (advantage < EVEN_PACE and ahead_m > 0.0)
            if outdone and clear_m < 3.0 and closing_mps < 2.0:
                most_mps = min(most_mps, max(other_mps - 3.0, CONCEDES * lane_mps))
        elif ahead_m > 0.0 and ahead_m < nearest_m:
            is_slow = closing_mps > 3.0 or other_mps < 5.0 or skills[index].human == 1
            catching = clear_m < 4.0 + 0.15 * speed_mps + 2.5 * closing_mps
            if catching and closing_mps > -1.0 and (is_slow or advantage > EVEN_PACE):
                nearest_m = ahead_m
                # Stay on the side already taken, unless it is shut.
                bias_m = 1.5 * mind.side - 0.5 * apart_m
                passing = 1.0 if bias_m > offset_m else -1.0
                edge_m = there.left_m if passing > 0.0 else there.right_m
                if passing * offset_m + touching_m + ROOM_M + wide_m > edge_m:
                    passing = -passing
                side = passing if other_mps < 5.0 else 0.0
        if side > 0.0:
            low_m = max(low_m, offset_m + touching_m + ROOM_M)
        elif side < 0.0:
            high_m = min(high_m, offset_m - touching_m - ROOM_M)
        if ahead_m < 1.0:
            continue

        soon_s = clamp(clear_m / max(closing_mps, 1.0), 0.3, 0.8)
        later_m = apart_m + (other_across_mps - across_mps) * soon_s
        in_the_way = min(abs(apart_m), abs(later_m)) < touching_m + 0.25 or apart_m * later_m < 0.0
        if clear_m > 15.0:
            path_m = waypoint(course, road, lanes, other.ground.station_m, mind.lane)[0]
            in_the_way = abs(offset_m - clamp(path_m, low_m, high_m)) < touching_m + 0.25
        if in_the_way:
            onward_mps = max(other_mps, 0.0)
            spare_m = clear_m - 1.2 - HEADWAY_S * speed_mps - 0.3 * max(closing_mps, 0.0)
            squared = onward_mps * onward_mps + 2.0 * braking_mps2 * spare_m
            limit_mps = min(math.sqrt(max(squared, 0.0)), onward_mps + 1.0 + max(spare_m, 0.0))
            if onward_mps < 3.0 and clear_m > 0.4 and side != 0.0:
                limit_mps = max(limit_mps, 2.5)  # Creep round a car that has stopped.
            if limit_mps < most_mps:
                slowing_mps2 = max(-other.frame_change_mps.x / FRAME_S, 0.0)
                most_mps = limit_mps
                falling_mps2 = min(slowing_mps2, 12.0) + braking_mps2 * clamp(
                    closing_mps / max(speed_mps, 1.0), 0.0, 1.0
                )

    _choose(mind, sign(beside) if beside != 0.0 else passing)
    _change_lane(lanes[ground.sample], mind)
    here = road[ground.sample]
    low_m, high_m = min(low_m, here.left_m - 0.6), max(high_m, 0.6 - here.right_m)
    if low_m > high_m:
        low_m = high_m = 0.5 * (low_m + high_m)
    return low_m, high_m, most_mps, falling_mps2


@kernel
def _choose(mind: Mind, side: float) -> None:
    mind.side_s -= FRAME_S
    if side != 0.0:
        mind.side, mind.side_s = side, COMMITS_S
    elif mind.side_s <= 0.0:
        mind.side = mind.side_s = 0.0


@kernel
def _change_lane(here: Lanes, mind: Mind) -> None:
    toward = mind.lane if mind.lane != 0.0 else mind.side
    span_m = abs(here.points[2 if toward > 0.0 else 0].offset_m - here.points[1].offset_m)
    step = FRAME_S * LANE_CHANGE_MPS * (1.0 if mind.side != 0.0 else 0.5) / max(span_m, 2.0)
    mind.lane += clamp(mind.side - mind.lane, -step, step)
