"""Making tyres and fuel last, deciding when they will not, and driving through the pit lane."""

import math
from collections.abc import Sequence

from sim.ai.orders import Orders, keep_between, limit_speed
from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2, blend, clamp
from sim.physics import pit
from sim.physics.state import Bodies, Body, BodyDesign
from sim.track import pit_lane
from sim.track.course import Course
from sim.vehicles.driving import Mind, Skill

STAYING_OUT, COMING_IN, LEAVING = range(3)
KNOWS_RATES_AFTER_M = 500.0
FUEL_MARGIN = 1.06
SAVES_FUEL = 0.06  # Short by less than this share, it lifts and does without a stop.
LEANEST_THROTTLE = 0.45
WORN = (0.6, 0.75)  # the wear at which the most cautious and the boldest would have new tyres
WORN_OUT = 0.92
NURSING_EASING = 0.95
STOP_PAYS_M = 9000.0  # New tyres or repairs need this far to win the time back.
DAMAGED_TIER = 2
DECIDES_BETWEEN_M = (-420.0, -170.0)  # from the lane's entry
CRAWL_MPS, CRAWL_M = 3.5, 11.0
MERGED_M = 170.0  # after the lane, until which it keeps to that side of the road
RELEASE_GAP_S = 2.5


@kernel
def plan_stop(course: Course, body: Body, skill: Skill, mind: Mind, orders: Orders) -> None:
    """Decide whether to stop at the next entry, and save what must last if it does not."""
    if body.fuel_used < mind.fuel_before or body.damage.pit_served:
        mind.serviced_m = body.distance_m
    mind.fuel_before, mind.most_throttle, mind.pit_due = body.fuel_used, skill.most_throttle, 0
    driven_m = body.distance_m - mind.serviced_m
    if driven_m < KNOWS_RATES_AFTER_M:
        return
    range_m = driven_m * (1.0 - body.fuel_used) / max(body.fuel_used * FUEL_MARGIN, 1e-9)
    wear_per_m, needed_m = body.tyre_wear / driven_m, orders.left_m
    final_wear = body.tyre_wear + wear_per_m * orders.left_m
    worn = blend(WORN[0], WORN[1], skill.aggression)
    if course.lane_boxes:
        past_m = pit.along_lane_m(course, body.ground.station_m)
        exit_m = (course.lane_length_m - past_m) % course.length_m
        onward_m = min(exit_m + course.length_m, orders.left_m)  # if it passes this chance by
        can_save = onward_m == orders.left_m and (1.0 + SAVES_FUEL) * range_m > onward_m
        pays = orders.left_m > exit_m + STOP_PAYS_M
        mind.pit_due = int(
            orders.left_m > exit_m
            and (
                (range_m < onward_m and not can_save)
                or body.tyre_wear + wear_per_m * onward_m > (worn if pays else WORN_OUT)
                or (pays and body.damage.tier >= DAMAGED_TIER and not body.damage.retired)
            )
        )
        needed_m = exit_m if mind.pit_due else onward_m
    if range_m < needed_m < 1e8:
        lean = clamp(1.0 - 4.0 * (1.0 - range_m / needed_m), LEANEST_THROTTLE, 1.0)
        mind.most_throttle = min(skill.most_throttle, lean)
    if worn < final_wear < 1.0 and not mind.pit_due:
        orders.easing *= NURSING_EASING


@kernel
def _free_box(course: Course, bodies: Bodies, minds: Sequence[Mind], number: int) -> int:
    """Return its own box or the next that nobody is in or making for; -1 if none lies ahead."""
    own_m = pit.along_lane_m(course, bodies[number].ground.station_m)
    for tried in range(number, number + course.lane_boxes):
        box, box_m = tried % course.lane_boxes, pit.box_along_m(course, tried)
        taken = box_m < own_m + CRAWL_M + 1.5 * bodies[number].speed_mps
        for index in range(len(bodies)):
            other, theirs = bodies[index].ground, minds[index]
            is_there = abs(pit.along_lane_m(course, other.station_m) - box_m) < 8.0
            is_coming = theirs.pit_step == COMING_IN and theirs.box == box
            taken |= index != number and (is_coming or (is_there and pit.is_in_box(course, other)))
        if not taken:
            return box
    return -1


@kernel
def _is_lane_clear(course: Course, bodies: Bodies, number: int) -> bool:
    own_m = pit.along_lane_m(course, bodies[number].ground.station_m)
    for index in range(len(bodies)):
        other = bodies[index]
        behind_m = own_m - pit.along_lane_m(course, other.ground.station_m)
        moving = other.speed_mps > 1.0 and pit.from_edge_m(course, other.ground) > 0.0
        if index != number and moving and -6.0 < behind_m < 6.0 + RELEASE_GAP_S * other.speed_mps:
            return False
    return True


@kernel
def _keep_at(course: Course, orders: Orders, from_edge_m: float) -> None:
    offset_m = course.lane_side * (course.lane_edge_m + from_edge_m)
    keep_between(orders, offset_m, offset_m)


@kernel
def _slow_to(orders: Orders, body: Body, end_mps: float, left_m: float, mps2: float) -> None:
    most_mps = math.sqrt(end_mps * end_mps + 2.0 * mps2 * max(left_m, 0.0))
    limit_speed(orders, most_mps, mps2 * (left_m > 0.0 and body.speed_mps > most_mps - 1.5))


@kernel
def follow_lane(
    course: Course,
    design: BodyDesign,
    bodies: Bodies,
    skill: Skill,
    minds: Sequence[Mind],
    orders: Orders,
    number: int,
) -> float:
    """Order its way to its box and out again. Return the side of the road to take, or 0."""
    body, mind = bodies[number], minds[number]
    if not course.lane_boxes:
        return 0.0
    along_m, side = pit.along_lane_m(course, body.ground.station_m), float(course.lane_side)
    if mind.pit_step == STAYING_OUT:
        if mind.pit_due and DECIDES_BETWEEN_M[0] < along_m < DECIDES_BETWEEN_M[1]:
            mind.pit_step, mind.box = COMING_IN, -1
        elif pit.is_in_lane(course, body.ground) and body.speed_mps < course.lane_limit_mps:
            mind.pit_step = LEAVING
        return 0.0

    limit_mps, out_m = course.lane_limit_mps - 0.5, pit.from_edge_m(course, body.ground)
    mps2 = 0.5 * GRAVITY_MPS2 * skill.braking_friction * design.grip[body.ground.surface]
    past_m = along_m - course.lane_length_m
    has_missed = along_m > 30.0 and out_m < -2.0 and past_m < 0.0
    if has_missed or past_m > MERGED_M or along_m < DECIDES_BETWEEN_M[0] - 1.0:
        mind.pit_step = STAYING_OUT
        return 0.0
    if past_m < 0.0:
        _slow_to(orders, body, limit_mps, -along_m - 10.0, mps2)
    if mind.pit_step == COMING_IN and mind.box < 0 and along_m > -pit_lane.SLIP_ROAD_M:
        mind.box = _free_box(course, bodies, minds, number)
    to_box_m = pit.box_along_m(course, max(mind.box, 0)) - along_m
    if mind.pit_step == COMING_IN and mind.box < 0 and to_box_m > CRAWL_M:
        if along_m > -pit_lane.SLIP_ROAD_M:  # Every box is taken, so it dawdles until one is free.
            _slow_to(orders, body, 2.0 * CRAWL_MPS, 3.0 * pit_lane.END_M - along_m, mps2)
    elif mind.pit_step == COMING_IN:
        _slow_to(orders, body, CRAWL_MPS, to_box_m - CRAWL_M, 0.8 * mps2)
        is_inside = out_m > pit_lane.BOXES_M - 0.3 * pit_lane.BOX_WIDTH_M
        can_stop = pit.is_in_box(course, body.ground) and (is_inside or to_box_m < -2.0)
        orders.waits |= int(can_stop and to_box_m < 1.5)
        if body.damage.pit_served or to_box_m < -0.5 * pit_lane.BOX_PITCH_M:
            mind.pit_step = LEAVING
    elif out_m > pit_lane.DRIVEN_M + 1.5 and past_m < 0.0:
        limit_speed(orders, CRAWL_MPS + 1.0, 0.0)
        orders.waits |= int(body.speed_mps < 0.5 and not _is_lane_clear(course, bodies, number))
    if mind.pit_step == COMING_IN and mind.box >= 0 and to_box_m < CRAWL_M + 2.0:
        _keep_at(course, orders, pit_lane.BOXES_M)
    elif along_m > 4.0 - pit_lane.SLIP_ROAD_M and past_m < 10.0:
        _keep_at(course, orders, pit_lane.DRIVEN_M)
    return side
