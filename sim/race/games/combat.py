"""Combat: items, guns and ramming; wrecks, who is owed them, and coming back from one."""

from collections.abc import Sequence
from typing import Any

from sim.ai import fighting
from sim.ai.fighting import Fighter
from sim.channels import FRAME_S, HELD_ITEMS, ITEMS
from sim.compiler.kernel import kernel
from sim.compiler.views import Ranges
from sim.maths import clamp
from sim.objects import blast, pickup, projectile
from sim.objects.state import BULLET, NO_ITEM, NOBODY, PICKED_UP, TOOK_DOWN, WRECKED, Site, tell
from sim.physics.vector import add, dot, get, unit
from sim.race.games.game import Game, Play, aim_at, has_fired, is_playing, press_fire, put_back
from sim.race.state import HOME, RUNNING, is_green

PICKS_UP_EVERY_M = 60.0  # of new ground, so that nothing is gained by waiting at a pick-up
MOST_AMMO, AMMO_PER_M, RELOADS_IN_S = 30.0, 1.0 / 22.0, 0.11
RAMS_ABOVE_MPS, TOTALS_AT_MPS, ONE_RAM_S = 3.0, 28.0, 0.5
NOSE_TAKES = 0.35  # of the harm that a ram does to any other side
CREDITED_FOR_S = 5.0
OUT_FOR_S, COMES_BACK_MPS, SAFE_FOR_S = 2.5, 16.0, 3.0

Fighters = Sequence[Fighter]


@kernel
def _drop_first(fighter: Fighter) -> int:
    item = fighter.items[0]
    for place in range(HELD_ITEMS - 1):
        fighter.items[place] = fighter.items[place + 1]
    fighter.items[HELD_ITEMS - 1], fighter.holding_s = NO_ITEM, 0.0
    return item


@kernel
def _stow(fighter: Fighter, item: int) -> None:
    for place in range(HELD_ITEMS):
        if fighter.items[place] == NO_ITEM:
            fighter.items[place] = item
            return


@kernel
def _handle_items(site: Site, number: int, fighter: Fighter) -> None:
    body, exposure = site.bodies[number], site.exposures[number]
    fighter.pick_up_in_m -= exposure.fresh_m
    if fighter.pick_up_in_m <= 0.0 and fighter.items[HELD_ITEMS - 1] == NO_ITEM:
        item = pickup.collect(site, number)
        if item != NO_ITEM:
            fighter.pick_up_in_m = PICKS_UP_EVERY_M
            _stow(fighter, item)
            tell(exposure, PICKED_UP)
    if body.inputs.next_item > body.last_inputs.next_item:
        _stow(fighter, _drop_first(fighter))
    if has_fired(body) and fighter.items[0] != NO_ITEM:
        pickup.use(site, number, _drop_first(fighter))
        fighter.reloading_s = 3.0 * RELOADS_IN_S


@kernel
def _work_guns(site: Site, number: int, fighter: Fighter) -> None:
    """Driving on loads them, so that they cannot be fired for ever from one spot."""
    fighter.ammo = min(fighter.ammo + AMMO_PER_M * site.exposures[number].fresh_m, MOST_AMMO)
    fighter.reloading_s = max(fighter.reloading_s - FRAME_S, 0.0)
    if site.bodies[number].inputs.fire and fighter.ammo >= 1.0 and fighter.reloading_s == 0.0:
        fighter.ammo, fighter.reloading_s = fighter.ammo - 1.0, RELOADS_IN_S
        projectile.launch(site, number, BULLET)


@kernel
def _take_ram(site: Site, number: int, fighter: Fighter) -> None:
    body = site.bodies[number]
    by, ram_mps = body.damage.rammed_by, body.damage.rammed_mps
    fighter.rammed_s = max(fighter.rammed_s - FRAME_S, 0.0)
    if ram_mps > RAMS_ABOVE_MPS and by < len(site.bodies) and fighter.rammed_s == 0.0:
        toward = unit(add(get(site.bodies[by].position_m), get(body.position_m), -1.0))
        share = NOSE_TAKES if dot(toward, get(body.forward)) > 0.8 else 1.0
        blast.hurt(site, number, share * ram_mps * ram_mps / (TOTALS_AT_MPS * TOTALS_AT_MPS), by)
        fighter.rammed_s = ONE_RAM_S


@kernel
def _go_out(play: Play, number: int, fighter: Fighter) -> None:
    site, racer = play.site, play.racers[number]
    body, exposure = site.bodies[number], site.exposures[number]
    fighter.is_wreck, racer.held_s = 1, OUT_FOR_S * play.settings.respawns
    blast.flash(site, NOBODY, get(body.position_m), body.ground.sample, 6.0)
    tell(exposure, WRECKED)
    if exposure.hurt_by != NOBODY and exposure.hurt_age_s <= CREDITED_FOR_S:
        play.racers[exposure.hurt_by].tally.takedowns += 1
        tell(site.exposures[exposure.hurt_by], TOOK_DOWN)


@kernel
def _come_back(play: Play, number: int, fighter: Fighter) -> None:
    site = play.site
    body, exposure = site.bodies[number], site.exposures[number]
    pickup.mend(site.designs[number], body, 1.0)
    fighter.is_wreck, exposure.shield_s, exposure.hurt_by = 0, SAFE_FOR_S, NOBODY
    at = site.road[body.ground.sample]
    offset_m = clamp(body.ground.offset_m, -0.6 * at.right_m, 0.6 * at.left_m)
    speed_mps = COMES_BACK_MPS * (1 - site.course.is_arena)
    put_back(body, play.racers[number], body.ground.station_m, offset_m, speed_mps)


@kernel
def judge(play: Play, match: Any, fighters: Fighters) -> None:
    site, settings, count = play.site, play.settings, len(fighters)
    if not is_green(play.race):
        return
    for number in range(count):
        racer, fighter = play.racers[number], fighters[number]
        is_armed = is_playing(play.race, racer) and not racer.tally.is_police
        if is_armed and settings.pick_ups:
            _handle_items(site, number, fighter)
        if is_armed and settings.guns:
            _work_guns(site, number, fighter)
        racer.tally.has_room = int(is_armed and fighter.items[HELD_ITEMS - 1] == NO_ITEM)
        if racer.status == RUNNING:
            _take_ram(site, number, fighter)
        else:  # Nothing is to be had from one who has finished.
            site.exposures[number].shield_s = 2.0 * FRAME_S * (racer.status == HOME)
    standing, last = 0, 0
    for number in range(count):
        racer, fighter, damage = play.racers[number], fighters[number], site.bodies[number].damage
        if racer.status == RUNNING:
            racer.tally.dealt = site.exposures[number].dealt
            if damage.retired and not fighter.is_wreck:
                _go_out(play, number, fighter)
            elif fighter.is_wreck and racer.held_s == 0.0:
                _come_back(play, number, fighter)
        if racer.status <= HOME and not damage.retired:
            standing, last = standing + 1, number
    if standing == 1 < count and not settings.respawns:
        play.racers[last].status = HOME


@kernel
def plan(play: Play, match: Any, fighters: Fighters) -> None:
    site = play.site
    for number in range(len(fighters)):
        racer, fighter, skill = play.racers[number], fighters[number], play.skills[number]
        body, mind = site.bodies[number], racer.mind
        mind.wish.fire = mind.wish.next_item = 0
        if not is_playing(play.race, racer) or play.orders[number].waits:
            continue
        place = fighting.item_to_use(site, number, skill, fighter)
        press_fire(body, mind, place == 0)
        mind.wish.next_item = int(place > 0 and not body.inputs.next_item)
        if play.settings.guns and fighter.items[0] == NO_ITEM:
            mind.wish.fire = int(fighting.has_a_shot(site, number, skill))
        if site.course.is_arena:
            x_m, y_m, speed_mps = fighting.ramming_aim(site, number, skill, fighter)
            aim_at(mind, x_m, y_m, speed_mps)


@kernel
def show(play: Play, match: Any, fighters: Fighters) -> None:
    for number in range(len(fighters)):
        row = play.rows[number]
        for place in range(HELD_ITEMS):
            row["items"][place] = fighters[number].items[place]
        row.ammo, row.takedowns = int(fighters[number].ammo), play.racers[number].tally.takedowns
        row.shots = play.site.exposures[number].shots


def index_ranges(matches: Any, fighters: Any) -> Ranges:
    return [(fighters["items"], 0, len(ITEMS) - 1), (fighters.prey, 0, len(fighters) - 1)]


GAME = Game(
    player=Fighter, judge=judge, plan=plan, show=show, index_ranges=index_ranges, gives_aims=True
)
