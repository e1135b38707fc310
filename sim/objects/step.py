"""The order of the objects' work in a tick and in a frame."""

from typing import Any

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.maths import sign
from sim.objects import ball, hazard, pickup, projectile, solid, traffic
from sim.objects.state import (
    BALL,
    BARRELS,
    BARRIER,
    BOLT,
    BULLET,
    LOAD,
    NOTHING,
    PICK_UP,
    SHUNT,
    TRAFFIC,
    Exposure,
    Site,
    Thing,
)
from sim.physics import collision
from sim.physics.body import to_world
from sim.physics.state import Body, BodyDesign
from sim.physics.vector import add, dot, get, push
from sim.track.course import Course

AIRBORNE_ABOVE_M = 0.45  # over its height at rest
FELT_LANDING_S = 0.25  # in the air
BOOST_MPS2 = 7.0
OIL_TAKES, PUNCTURE_TAKES = 0.65, 0.3  # shares of grip
PUNCTURE_DRAG_PER_S = 0.16
KICKED_ABOVE_MPS = 1.5


@kernel
def _play_ball(site: Site, thing: Thing) -> None:
    for number in range(len(site.bodies)):
        design, body = site.designs[number], site.bodies[number]
        apart_m = add(get(thing.position_m), get(body.position_m), -1.0)
        reach_m = design.hull_radius_m + ball.RADIUS_M + 1.0
        if dot(apart_m, apart_m) < reach_m * reach_m:
            closing_mps = ball.meet(design, body, thing)
            if closing_mps > KICKED_ABOVE_MPS:
                thing.owner, thing.age_s = number, 0.0
                site.exposures[number].touches += 1
    # The walls come last, so that no vehicle can press the ball through one.
    ball.fly(site.course, site.road, site.pitch, site.probe, thing)


@kernel
def tick(site: Site) -> None:
    for index in range(len(site.things)):
        thing = site.things[index]
        if not thing.present:
            continue
        if index < len(site.solids):
            design, body = site.solid_designs[index], site.solids[index]
            solid.move(site.course, site.road, design, body, solid.is_loose(thing))
            solid.meet_others(site, index)
        elif thing.kind == BALL:
            _play_ball(site, thing)
        elif thing.kind in (BOLT, SHUNT, BULLET):
            projectile.fly(site, thing)


@kernel
def _follow_flight(design: BodyDesign, body: Body, exposure: Exposure) -> None:
    """A square landing twists nothing, so its blow goes to the rim on the side that is lower."""
    clear_m = body.position_m.z - body.ground.height_m - design.height_m / body.ground.normal.z
    if clear_m > AIRBORNE_ABOVE_M:
        exposure.air_s += FRAME_S
        exposure.falling_mps = max(-body.velocity_mps.z, 0.0)
        return
    if exposure.air_s > FELT_LANDING_S and not body.recovery.frozen_ticks:
        collision.jolt(body, -sign(body.left.z) * exposure.falling_mps)
    exposure.air_s = exposure.falling_mps = 0.0


@kernel
def expose(course: Course, design: BodyDesign, body: Body, exposure: Exposure) -> None:
    _follow_flight(design, body, exposure)
    exposure.fresh_m = max(body.lap.progress_m - exposure.furthest_m, 0.0)
    exposure.furthest_m += exposure.fresh_m
    if course.is_arena:
        exposure.fresh_m = body.speed_mps * FRAME_S
    exposure.hurt_age_s += FRAME_S
    exposure.shield_s = max(exposure.shield_s - FRAME_S, 0.0)
    exposure.boost_s = max(exposure.boost_s - FRAME_S, 0.0)
    exposure.oil_s = max(exposure.oil_s - FRAME_S, 0.0)
    exposure.puncture_s = max(exposure.puncture_s - FRAME_S, 0.0)
    is_flat = exposure.puncture_s > 0.0
    body.slick = OIL_TAKES if exposure.oil_s > 0.0 else PUNCTURE_TAKES * is_flat
    # The brake cuts a boost short, or a pad before a bend could not be survived.
    push_mps2 = BOOST_MPS2 * (exposure.boost_s > 0.0 and body.brake < 0.1)
    push_mps2 -= PUNCTURE_DRAG_PER_S * body.local_mps.x * is_flat
    if push_mps2 != 0.0 and exposure.air_s == 0.0 and not body.recovery.frozen_ticks:
        body.local_mps.x += push_mps2 * FRAME_S
        push(body.velocity_mps, to_world(body, (push_mps2, 0.0, 0.0)), FRAME_S)


@kernel
def end_frame(site: Site) -> None:
    for number in range(len(site.bodies)):
        expose(site.course, site.designs[number], site.bodies[number], site.exposures[number])
    for index in range(len(site.things)):
        thing = site.things[index]
        if index >= len(site.homes):
            if thing.present:
                projectile.tend(site, thing)
        elif thing.kind == TRAFFIC:
            traffic.tend(site, index)
        elif thing.kind in (LOAD, BARRIER, BARRELS):
            hazard.tend(site, index)
        elif thing.kind == PICK_UP:
            pickup.restock(site.course, thing, index)
        elif thing.present:
            thing.age_s += FRAME_S
            if thing.kind == BALL:
                thing.stage = min(thing.age_s, 1.0)
            elif index >= len(site.solids):
                hazard.act_underfoot(site, thing)
        if index < len(site.solids) and thing.present:
            solid.follow_body(thing, site.solids[index])


@kernel
def show(thing: Thing, row: Any) -> None:
    """Write an object's row of a frame."""
    row.kind, row.variety = thing.kind if thing.present else NOTHING, thing.variety
    row.serial, row.owner, row.stage = thing.serial, thing.owner, thing.stage
    row.position_m[0], row.position_m[1], row.position_m[2] = get(thing.position_m)
    row.half_size_m[0], row.half_size_m[1], row.half_size_m[2] = get(thing.half_size_m)
    for part in range(4):
        row.attitude[part] = thing.attitude[part]
