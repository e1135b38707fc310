"""Power plays: drifting, drafting and jumping earn charges, which set off the hazards ahead."""

from collections.abc import Sequence
from typing import Any

from sim.ai.orders import FAR
from sim.ai.skill import level_of
from sim.compiler.kernel import kernel
from sim.maths import atan2, blend
from sim.objects import hazard
from sim.objects.state import CHARGED, NO_TARGET, NOBODY, SET_OFF, Exposure, along_m, draw, tell
from sim.physics.state import Body
from sim.race.games.game import Game, Play, has_fired, is_playing, press_fire

MOST_CHARGES = 3.0
DRIFTS_FROM_RAD, DRAFTS_FROM_WAKE, EARNS_ABOVE_MPS = 0.1, 0.04, 10.0
# Charge comes by the metre of new ground, so that circling and waiting earn nothing.
DRIFT_PER_M, DRAFT_PER_M, AIR_PER_M = 1.0 / 70.0, 1.0 / 260.0, 1.0 / 50.0
NEAREST_M, FURTHEST_M = 15.0, 220.0
CATCHES_BETWEEN_S = (0.8, 2.2)  # before a vehicle reaches a hazard
KEEPS_CLEAR_S = (0.0, 0.5)  # that the AI wants between its victim and itself, by its skill
NOTICES = 0.08  # the chance in each frame, so that a whole pack does not fire at once


class Charger:
    charge: float
    hazard: int  # the one that fire would set off
    hazard_m: float
    victims: int


Chargers = Sequence[Charger]


@kernel
def earning_per_m(body: Body, exposure: Exposure) -> float:
    if body.speed_mps < EARNS_ABOVE_MPS:
        return 0.0
    if exposure.air_s > 0.0:
        return AIR_PER_M
    is_drifting = DRIFTS_FROM_RAD < abs(atan2(body.local_mps.y, body.local_mps.x)) < 1.2
    return DRIFT_PER_M * is_drifting + DRAFT_PER_M * (body.wake > DRAFTS_FROM_WAKE)


@kernel
def _arrives_in_s(play: Play, number: int, index: int) -> float:
    body = play.site.bodies[number]
    ahead_m = along_m(play.site.course, body.ground.station_m, play.site.homes[index].station_m)
    return ahead_m / max(body.speed_mps, 5.0)


@kernel
def _choose_hazard(play: Play, number: int, charger: Charger) -> None:
    """Take the one that would catch the most rivals, and of those the nearest."""
    site = play.site
    charger.hazard, charger.hazard_m, charger.victims = NOBODY, FAR, 0
    for index in range(len(site.homes)):
        own_m = site.bodies[number].ground.station_m
        ahead_m = along_m(site.course, own_m, site.homes[index].station_m)
        if not (NEAREST_M < ahead_m < FURTHEST_M and hazard.can_be_set_off(site.things[index])):
            continue
        victims, own_s = 0, _arrives_in_s(play, number, index)
        for other in range(len(site.bodies)):
            due_s = _arrives_in_s(play, other, index)
            victims += CATCHES_BETWEEN_S[0] < due_s < min(CATCHES_BETWEEN_S[1], own_s)
        if victims > charger.victims or (victims == charger.victims and ahead_m < charger.hazard_m):
            charger.hazard, charger.hazard_m, charger.victims = index, ahead_m, victims


@kernel
def judge(play: Play, match: Any, chargers: Chargers) -> None:
    site = play.site
    for number in range(len(chargers)):
        body, exposure, charger = site.bodies[number], site.exposures[number], chargers[number]
        charger.hazard = NOBODY
        if not is_playing(play.race, play.racers[number]) or play.racers[number].tally.is_police:
            continue
        before = int(charger.charge)
        earned = earning_per_m(body, exposure) * exposure.fresh_m
        charger.charge = min(charger.charge + earned, MOST_CHARGES)
        if int(charger.charge) > before:
            tell(exposure, CHARGED)
        if charger.charge < 1.0:
            continue
        _choose_hazard(play, number, charger)
        # With items too, fire is theirs unless there is a rival to catch.
        if has_fired(body) and (charger.victims or not play.settings.pick_ups):
            if charger.hazard != NOBODY:
                hazard.set_off(site.things[charger.hazard], number)
                charger.charge -= 1.0
            tell(exposure, NO_TARGET if charger.hazard == NOBODY else SET_OFF)


@kernel
def plan(play: Play, match: Any, chargers: Chargers) -> None:
    for number in range(len(chargers)):
        charger, mind = chargers[number], play.racers[number].mind
        wanted = bool(play.settings.pick_ups and mind.wish.fire)
        has_noticed = draw(play.site.course, play.site.bodies[number].ticks, number) < NOTICES
        if charger.hazard != NOBODY and charger.victims and has_noticed:
            spare_s = blend(KEEPS_CLEAR_S[0], KEEPS_CLEAR_S[1], level_of(play.skills[number]))
            wanted |= _arrives_in_s(play, number, charger.hazard) > hazard.ACTS_AFTER_S + spare_s
        if wanted or not (play.settings.pick_ups or play.settings.guns):
            press_fire(play.site.bodies[number], mind, wanted)


@kernel
def show(play: Play, match: Any, chargers: Chargers) -> None:
    for number in range(len(chargers)):
        charger, row = chargers[number], play.rows[number]
        has_one = charger.hazard != NOBODY and charger.charge >= 1.0
        row.charge, row.hazard_m = charger.charge, charger.hazard_m if has_one else 0.0
        row.hazard_victims = charger.victims * has_one


GAME = Game(player=Charger, judge=judge, plan=plan, show=show)
