"""Solid objects: rigid boxes that vehicles hit as they hit each other, and that then tumble."""

from sim.channels import TICK_S
from sim.compiler.kernel import kernel
from sim.objects.blast import hurt, wreck
from sim.objects.state import BARRIER, LOAD, NOBODY, TRAFFIC, Site, Thing, stand
from sim.physics import collision, contact
from sim.physics.body import integrate, set_attitude
from sim.physics.ground import locate
from sim.physics.state import HULL_POINTS, STEPS_PER_TICK, Body, BodyDesign
from sim.physics.vector import Vec, get, length, push, put
from sim.track.course import Course, Samples

STILL = (0.0, 0.0, 0.0)


@kernel
def put_down(site: Site, index: int, at: Vec) -> None:
    """Stand a solid, as good as new, at a station, an offset and a height."""
    thing, solid = site.things[index], site.solids[index]
    stand(site.course, site.road, solid.ground, thing, at)
    thing.present, thing.active, thing.owner, thing.age_s = 1, 0, NOBODY, 0.0
    thing.serial += 1
    put(solid.position_m, get(thing.position_m))
    put(solid.velocity_mps, STILL)
    put(solid.spin_rad_s, STILL)
    set_attitude(solid, thing.attitude[0], 0.0, 0.0, thing.attitude[3])
    solid.damage.amount, solid.damage.tier = 0.0, 0
    for corner in range(HULL_POINTS):
        put(solid.hull_shear_n[corner], STILL)


@kernel
def is_loose(thing: Thing) -> bool:
    """Whether forces move it. Otherwise it is guided: by its lane, its rail or its hook."""
    return thing.kind != BARRIER and (thing.active > 0 or thing.kind not in (TRAFFIC, LOAD))


@kernel
def move(course: Course, road: Samples, design: BodyDesign, solid: Body, loose: bool) -> None:
    """Advance by a tick."""
    if not loose:
        push(solid.position_m, get(solid.velocity_mps), TICK_S)
        return
    put(solid.tick_force_n, STILL)
    put(solid.tick_torque_nm, STILL)
    collision.collide(course, road, design, solid, False)
    put(solid.force_n, get(solid.tick_force_n))
    put(solid.torque_nm, get(solid.tick_torque_nm))
    for _ in range(STEPS_PER_TICK):
        integrate(design, solid)
    locate(course, road, solid.ground, solid.position_m.x, solid.position_m.y)


@kernel
def _touch(design_a: BodyDesign, a: Body, design_b: BodyDesign, b: Body) -> bool:
    """Let two bodies that are near meet, and return whether they did."""
    before_mps = get(b.velocity_mps)
    contact.collide(design_a, a, design_b, b)
    return get(b.velocity_mps) != before_mps


@kernel
def meet_others(site: Site, index: int) -> None:
    """Once a tick: a solid against every vehicle, and against the solids before it."""
    thing, design, solid = site.things[index], site.solid_designs[index], site.solids[index]
    for number in range(len(site.bodies)):
        body = site.bodies[number]
        if not contact.are_near(design, solid, site.designs[number], body) or body.recovery.placing:
            continue
        before = body.damage.amount
        if _touch(design, solid, site.designs[number], body):
            if thing.kind == TRAFFIC:
                wreck(site, index, number)
            elif body.damage.amount > before:  # Whoever set it off is owed what follows.
                hurt(site, number, 0.0, thing.owner)
    loose = is_loose(thing)
    for earlier in range(index):
        other, other_design = site.things[earlier], site.solid_designs[earlier]
        if (
            (loose or is_loose(other))
            and other.present
            and contact.are_near(design, solid, other_design, site.solids[earlier])
            and _touch(design, solid, other_design, site.solids[earlier])
        ):
            if other.kind == TRAFFIC:
                wreck(site, earlier, solid.number)
            if thing.kind == TRAFFIC:
                wreck(site, index, site.solids[earlier].number)


@kernel
def follow_body(thing: Thing, solid: Body) -> None:
    """Once a frame: copy the pose, for those who see only the object."""
    put(thing.position_m, get(solid.position_m))
    put(thing.velocity_mps, get(solid.velocity_mps))
    for part in range(4):
        thing.attitude[part] = solid.attitude[part]
    thing.station_m, thing.offset_m = solid.ground.station_m, solid.ground.offset_m
    solid.speed_mps = length(get(solid.velocity_mps))
    put(solid.frame_change_mps, STILL)
