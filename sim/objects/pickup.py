"""Pick-ups on the road, and what each item does when it is used."""

from sim.channels import FRAME_S, ITEMS
from sim.compiler.kernel import kernel
from sim.objects import projectile
from sim.objects.state import (
    BOLT,
    BOLT_ITEM,
    BOOST_ITEM,
    BOOSTED,
    MINE_ITEM,
    NO_ITEM,
    PICK_UP,
    REPAIR_ITEM,
    REPAIRED,
    SHIELD_ITEM,
    SHIELDED,
    SHUNT,
    SHUNT_ITEM,
    Site,
    Thing,
    draw,
    tell,
)
from sim.physics import collision
from sim.physics.state import Body, BodyDesign
from sim.physics.vector import get
from sim.track.course import Course

REACH_M = 1.3
COMES_BACK_S = 0.8  # soon enough for the back of a pack
SHIELD_S, BOOST_S, REPAIRS = 6.0, 2.0, 0.6
WEAPONS_SHARE = 0.4  # of the draws are a bolt or a shunt; the rest are any item


@kernel
def restock(course: Course, box: Thing, index: int) -> None:
    """Once a frame: bring back a pick-up that was taken, with another item."""
    box.age_s += FRAME_S
    if not box.present and box.age_s >= COMES_BACK_S:
        box.serial += 1
        share = (draw(course, box.serial, index) - WEAPONS_SHARE) / (1.0 - WEAPONS_SHARE)
        box.present, box.variety = 1, min(1 + int(share * (len(ITEMS) - 1)), len(ITEMS) - 1)
        if share < 0.0:
            box.variety = BOLT_ITEM if share < -0.25 else SHUNT_ITEM


@kernel
def collect(site: Site, number: int) -> int:
    """Take the pick-up that a vehicle touches, and return its item."""
    design, body = site.designs[number], site.bodies[number]
    for index in range(len(site.solids), len(site.homes)):
        box = site.things[index]
        is_there = box.kind == PICK_UP and box.present
        if is_there and projectile.is_within(design, body, get(box.position_m), REACH_M):
            box.present, box.age_s = 0, 0.0
            return box.variety
    return NO_ITEM


@kernel
def mend(design: BodyDesign, body: Body, amount: float) -> None:
    body.damage.amount, body.damage.tier = max(body.damage.amount - amount, 0.0), 0
    collision.harm(design, body, 0.0)


@kernel
def use(site: Site, number: int, item: int) -> None:
    exposure = site.exposures[number]
    if item in (BOLT_ITEM, SHUNT_ITEM):
        projectile.launch(site, number, BOLT if item == BOLT_ITEM else SHUNT)
    elif item == MINE_ITEM:
        projectile.lay_mine(site, number)
    elif item == SHIELD_ITEM:
        exposure.shield_s = SHIELD_S
        tell(exposure, SHIELDED)
    elif item == BOOST_ITEM:
        exposure.boost_s = BOOST_S
        tell(exposure, BOOSTED)
    elif item == REPAIR_ITEM:
        mend(site.designs[number], site.bodies[number], REPAIRS)
        exposure.puncture_s = 0.0
        tell(exposure, REPAIRED)
