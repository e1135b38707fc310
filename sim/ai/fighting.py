"""The AI in combat: when to use which item, when to shoot, and whom to ram in an arena."""

from typing import Annotated

from sim.ai.orders import FAR
from sim.ai.skill import level_of
from sim.channels import FRAME_S, HELD_ITEMS, TICK_HZ
from sim.compiler.kernel import kernel
from sim.maths import blend, clamp
from sim.objects import projectile
from sim.objects.state import (
    BOLT,
    BOLT_ITEM,
    BOOST_ITEM,
    MINE_ITEM,
    NO_ITEM,
    NOBODY,
    REPAIR_ITEM,
    SHIELD_ITEM,
    SHUNT,
    SHUNT_ITEM,
    Site,
    draw,
)
from sim.physics.ground import sample_at
from sim.physics.vector import Vec, add, dot, get, length, unit
from sim.vehicles.driving import Skill

REACTS_IN_S = (2.0, 0.3)  # Each pair is for the least skill and for the most.
WASTES_AFTER_S = (3.0, 16.0)  # with full hands, it then fires at nothing
RAMS_AT_MPS, MISJUDGES_M = (6.0, 21.0), (5.0, 0.0)
MINES_WITHIN_M, REPAIRS_ABOVE = 45.0, 0.35
STRAIGHT_FOR_S = 3.5  # of road ahead, before it boosts
RUNS_UP_S, LOCKED_WITHIN_M, LOCKED_UNDER_MPS = 2.6, 7.5, 4.0


class Fighter:
    items: Annotated[list[int], HELD_ITEMS]  # the next to be fired comes first
    pick_up_in_m: float
    ammo: float
    reloading_s: float
    rammed_s: float  # until another ram counts as a new one
    is_wreck: int
    holding_s: float  # The rest is the AI's: since it last used an item or turned to another.
    prey: int
    running_up_s: float


@kernel
def _is_followed(site: Site, number: int) -> bool:
    own = site.bodies[number]
    for index in range(len(site.bodies)):
        apart_m = add(get(site.bodies[index].position_m), get(own.position_m), -1.0)
        is_behind = 8.0 < -dot(apart_m, get(own.forward)) < MINES_WITHIN_M
        if is_behind and abs(dot(apart_m, get(own.left))) < 4.0:
            return True
    return False


@kernel
def _is_shot_at(site: Site, number: int) -> bool:
    for index in range(len(site.homes), len(site.things)):
        thing = site.things[index]
        if thing.present and thing.kind in (BOLT, SHUNT) and thing.target == number:
            return True
    return site.exposures[number].hurt_by != NOBODY and site.exposures[number].hurt_age_s < 0.5


@kernel
def _is_straight(site: Site, number: int) -> bool:
    own = site.bodies[number]
    here = site.road[own.ground.sample]
    for part in range(1, 4):
        ahead_m = own.ground.station_m + part / 3.0 * STRAIGHT_FOR_S * (own.speed_mps + 10.0)
        there = site.road[sample_at(site.course, site.road, ahead_m)]
        if here.normal_x * there.normal_x + here.normal_y * there.normal_y < 0.97:
            return False
    return own.throttle > 0.5


@kernel
def _is_useful(site: Site, number: int, item: int) -> bool:
    if item == BOLT_ITEM:
        return projectile.in_sights(site, number) != NOBODY
    if item == SHUNT_ITEM:
        return projectile.next_ahead(site, number) != NOBODY
    if item == MINE_ITEM:
        return _is_followed(site, number)
    if item == SHIELD_ITEM:
        return _is_shot_at(site, number) and site.exposures[number].shield_s == 0.0
    if item == BOOST_ITEM:
        return _is_straight(site, number)
    return item == REPAIR_ITEM and site.bodies[number].damage.amount > REPAIRS_ABOVE


@kernel
def item_to_use(site: Site, number: int, skill: Skill, fighter: Fighter) -> int:
    """Return the place in its hands of the item that it wants to use now, or -1."""
    level = level_of(skill)
    fighter.holding_s += FRAME_S * (fighter.items[0] != NO_ITEM)
    if fighter.holding_s < blend(REACTS_IN_S[0], REACTS_IN_S[1], level):
        return -1
    for place in range(HELD_ITEMS):
        if _is_useful(site, number, fighter.items[place]):
            return place
    is_full = fighter.items[HELD_ITEMS - 1] != NO_ITEM
    has_waited = fighter.holding_s > blend(WASTES_AFTER_S[0], WASTES_AFTER_S[1], level)
    if is_full and has_waited:
        return int(fighter.items[0] == BOOST_ITEM and fighter.items[1] != BOOST_ITEM)
    return -1


@kernel
def has_a_shot(site: Site, number: int, skill: Skill) -> bool:
    """The less skilled let some chances go, and fire at nothing in others."""
    second = site.bodies[number].ticks // TICK_HZ
    errs = draw(site.course, second, number) > blend(0.55, 1.0, level_of(skill))
    return (projectile.in_sights(site, number) != NOBODY) != errs


@kernel
def _choose_prey(site: Site, number: int, fighter: Fighter, level: float) -> None:
    """Prefer one that is ahead with room for a run at it, and the skilled one that is weak."""
    own, least, chosen = site.bodies[number], FAR, fighter.prey
    for index in range(len(site.bodies)):
        other = site.bodies[index]
        apart_m = add(get(other.position_m), get(own.position_m), -1.0)
        cost = abs(length(apart_m) - 22.0) - 14.0 * dot(unit(apart_m), get(own.forward))
        cost -= 25.0 * level * other.damage.amount + 12.0 * (index == fighter.prey)
        if index != number and not other.damage.retired and cost < least:
            least, chosen = cost, index
    fighter.prey = chosen


@kernel
def ramming_aim(site: Site, number: int, skill: Skill, fighter: Fighter) -> Vec:
    """Return where to drive, and how fast. After a hit it leaves to take another run."""
    own, level = site.bodies[number], level_of(skill)
    fighter.running_up_s = max(fighter.running_up_s - FRAME_S, 0.0)
    speed_mps = blend(RAMS_AT_MPS[0], RAMS_AT_MPS[1], level)
    _choose_prey(site, number, fighter, level)
    prey = site.bodies[fighter.prey]
    apart_m = add(get(prey.position_m), get(own.position_m), -1.0)
    closing_mps = dot(add(get(own.velocity_mps), get(prey.velocity_mps), -1.0), unit(apart_m))
    is_locked = length(apart_m) < LOCKED_WITHIN_M and closing_mps < LOCKED_UNDER_MPS
    if is_locked and fighter.running_up_s == 0.0:
        fighter.running_up_s = RUNS_UP_S * (0.7 + draw(site.course, own.ticks, number))
    if fighter.running_up_s > 0.0:
        aim_m = add(add(get(own.position_m), unit(apart_m), -14.0), get(own.forward), 10.0)
        aim_m = add(aim_m, get(own.position_m), -0.35)  # towards the middle, where there is room
    else:
        lead_s = level * clamp(length(apart_m) / max(closing_mps, 8.0), 0.0, 1.5)
        aim_m = add(get(prey.position_m), get(prey.velocity_mps), lead_s)
        slip = 2.0 * draw(site.course, own.ticks // (3 * TICK_HZ), number) - 1.0
        aim_m = add(aim_m, get(own.left), slip * blend(MISJUDGES_M[0], MISJUDGES_M[1], level))
    return aim_m[0], aim_m[1], speed_mps
