"""Doing harm to a vehicle, and the blasts that do it to all that is near."""

from sim.channels import MAX_CARS
from sim.compiler.kernel import kernel
from sim.maths import sign
from sim.objects.state import BLAST, BLOCKED, NOBODY, TRAFFIC, WAS_HIT, Site, spawn, tell
from sim.physics import collision, contact
from sim.physics.body import mass_kg, to_body
from sim.physics.state import Body, BodyDesign
from sim.physics.vector import Vec, add, get, length, put, scale, unit

BLAST_LASTS_S = 0.7
LIFT = 0.7  # of a blast's push outwards
LEVER = 0.25  # of the way from the centre of mass to the nearest panel: the rest would flip a car
FELT_MPS = 8.0  # the least knock at the rim for a direct hit, which may come from dead astern


@kernel
def hurt(site: Site, victim: int, amount: float, by: int) -> None:
    """Damage a vehicle, and credit whoever did it. A wreck is worth nothing more."""
    body, exposure = site.bodies[victim], site.exposures[victim]
    before = body.damage.amount
    if exposure.shield_s > 0.0 or body.damage.retired:
        return
    collision.harm(site.designs[victim], body, amount)
    if by not in (NOBODY, victim):
        exposure.hurt_by, exposure.hurt_age_s = by, 0.0
        site.exposures[by].dealt += body.damage.amount - before


@kernel
def kick(design: BodyDesign, body: Body, from_m: Vec, change_mps: Vec) -> None:
    """Change a body's velocity by a blow on the side that faces a place."""
    point_m = contact.nearest_point_m(design, body, from_m)
    arm_m = scale(to_body(body, add(point_m, get(body.position_m), -1.0)), LEVER)
    collision.strike(design, body, arm_m, scale(to_body(body, change_mps), mass_kg(design, body)))


@kernel
def strike(site: Site, victim: int, by: int, from_m: Vec, change_mps: Vec, amount: float) -> None:
    """Land a weapon's blow on a vehicle, unless its shield is up."""
    body, exposure = site.bodies[victim], site.exposures[victim]
    if exposure.shield_s > 0.0:
        tell(exposure, BLOCKED)
        return
    kick(site.designs[victim], body, from_m, change_mps)
    collision.jolt(body, sign(body.damage.jolt_nm) * min(2.0 * length(change_mps), FELT_MPS))
    hurt(site, victim, amount, by)
    tell(exposure, WAS_HIT)


@kernel
def flash(site: Site, owner: int, place_m: Vec, sample: int, radius_m: float) -> None:
    """Leave a blast to be seen and heard."""
    put(spawn(site, BLAST, owner, place_m, sample).half_size_m, (radius_m, radius_m, radius_m))


@kernel
def _share(design: BodyDesign, body: Body, place_m: Vec, radius_m: float) -> tuple[float, Vec]:
    """Return how much of a blast reaches a body, falling to 0 at its radius, and its way."""
    near_m = length(add(contact.nearest_point_m(design, body, place_m), place_m, -1.0))
    outward = unit((body.position_m.x - place_m[0], body.position_m.y - place_m[1], 0.0))
    return 1.0 - near_m / radius_m, (outward[0], outward[1], LIFT)


@kernel
def explode(site: Site, owner: int, place_m: Vec, sample: int, force: Vec) -> None:
    """`force` is its radius, and at its middle the speed that it gives and the harm it does."""
    radius_m, push_mps, amount = force
    for number in range(len(site.bodies)):
        share, way = _share(site.designs[number], site.bodies[number], place_m, radius_m)
        if share > 0.0:
            strike(site, number, owner, place_m, scale(way, share * push_mps), share * amount)
    for index in range(len(site.solids)):
        thing, design, solid = site.things[index], site.solid_designs[index], site.solids[index]
        share, way = _share(design, solid, place_m, radius_m)
        if share > 0.0 and thing.present and thing.kind == TRAFFIC:
            wreck(site, index, owner)
            kick(design, solid, place_m, scale(way, share * push_mps))
            collision.harm(design, solid, share * amount)
    flash(site, owner, place_m, sample, radius_m)


@kernel
def wreck(site: Site, index: int, by: int) -> None:
    """Take traffic out of its lane. `by` is a body's number; a wreck passes on its own owner."""
    thing = site.things[index]
    if not thing.active:
        thing.active, thing.age_s = 1, 0.0
        thing.owner = by if by < MAX_CARS else site.things[by - MAX_CARS].owner
