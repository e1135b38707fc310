"""One run into a junction's traffic: the pile-up that follows, and one blast to add to it."""

from collections.abc import Sequence
from typing import Any

from sim.ai.orders import FAR, limit_speed
from sim.ai.skill import level_of
from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.maths import blend
from sim.objects import blast
from sim.objects.state import NOBODY, TOO_SLOW, TRAFFIC, Site, draw, tell
from sim.physics.vector import add, get, length
from sim.race.games.game import Game, Play, aim_at, has_fired, is_playing, press_fire
from sim.race.state import HOME, RUNNING, is_green

COUNTS_ABOVE_MPS = 12.0  # A vehicle that waits in the junction to be hit scores nothing.
PILES_UP_FOR_S, BLAST_READY_FOR_S = 9.0, 3.0
OWN_BLAST = (18.0, 10.0, 0.6)  # as `blast.explode` takes it
MISSED_BY_M = 70.0
RUNS_AT_MPS, MISJUDGES_M = (17.0, 44.0), (5.0, 0.0)  # The AI's, at the least skill and the most.
AIMS_WITHIN_S, COMMITS_WITHIN_S, SWERVES_MPS = 4.5, 2.0, 3.0
BLASTS_AFTER_S = (3.2, 0.2)


class Crasher:
    speed_mps: float  # a frame ago
    crashed_s: float  # since it first struck traffic; 0 before
    struck_at_mps: float  # 0 if that was too slow to count
    has_blown_up: int
    wrecks: int
    target: int  # the AI's


Crashers = Sequence[Crasher]


@kernel
def _take_stock(site: Site, number: int) -> tuple[int, float, float]:
    """Return its count of wrecks, their cost, and how far it is past the last lane."""
    wrecks, cost, last_m = 0, 0.0, -FAR
    for index in range(len(site.solids)):
        thing, home = site.things[index], site.homes[index]
        if thing.kind == TRAFFIC:
            last_m = max(last_m, home.station_m)
            if thing.active and thing.owner == number:
                wrecks, cost = wrecks + 1, cost + home.worth * site.solids[index].damage.amount
    return wrecks, cost, site.bodies[number].ground.station_m - last_m


@kernel
def _is_blast_ready(crasher: Crasher) -> bool:
    is_in_time = crasher.struck_at_mps > 0.0 and crasher.crashed_s <= BLAST_READY_FOR_S
    return is_in_time and not crasher.has_blown_up


@kernel
def judge(play: Play, match: Any, crashers: Crashers) -> None:
    site = play.site
    for number in range(len(crashers) * is_green(play.race)):
        body, racer, crasher = site.bodies[number], play.racers[number], crashers[number]
        if racer.status != RUNNING:
            continue
        crasher.wrecks, cost, past_m = _take_stock(site, number)
        if crasher.wrecks and crasher.crashed_s == 0.0:
            crasher.struck_at_mps = crasher.speed_mps * (crasher.speed_mps >= COUNTS_ABOVE_MPS)
            if crasher.struck_at_mps == 0.0:
                tell(site.exposures[number], TOO_SLOW)
        crasher.crashed_s += FRAME_S * (crasher.wrecks > 0 or crasher.crashed_s > 0.0)
        crasher.speed_mps = body.speed_mps
        racer.tally.wreckage = max(racer.tally.wreckage, cost * (crasher.struck_at_mps > 0.0))
        racer.tally.struck_at_mps = crasher.struck_at_mps
        if _is_blast_ready(crasher) and has_fired(body):
            crasher.has_blown_up = 1
            blast.explode(site, number, get(body.position_m), body.ground.sample, OWN_BLAST)
        if crasher.crashed_s > 0.0:  # The driver is a passenger now.
            racer.held_s = 2.0 * FRAME_S
        has_missed = past_m > MISSED_BY_M and crasher.crashed_s == 0.0
        if crasher.crashed_s >= PILES_UP_FOR_S or has_missed:
            racer.status = HOME


@kernel
def _meeting(site: Site, number: int, index: int) -> tuple[float, float, float]:
    """Return how soon the vehicle reaches a piece of traffic's lane, and where that will be."""
    body, thing = site.bodies[number], site.things[index]
    due_s = (thing.station_m - body.ground.station_m - 3.0) / max(body.speed_mps, 5.0)
    place_m = add(get(thing.position_m), get(thing.velocity_mps), due_s)
    return due_s, place_m[0], place_m[1]


@kernel
def _choose_target(site: Site, number: int, crasher: Crasher, level: float) -> None:
    """Of the traffic that it can reach, the skilled want the dearest and the rest the nearest."""
    body, best = site.bodies[number], -FAR
    is_set = 0 <= crasher.target < len(site.solids)
    if is_set and 0.0 < _meeting(site, number, crasher.target)[0] < COMMITS_WITHIN_S:
        return
    before, crasher.target = crasher.target, NOBODY
    for index in range(len(site.solids)):
        due_s, x_m, y_m = _meeting(site, number, index)
        if site.things[index].kind == TRAFFIC and 0.0 < due_s < AIMS_WITHIN_S:
            aside_m = (x_m - body.position_m.x) * body.left.x + (
                y_m - body.position_m.y
            ) * body.left.y
            merit = (
                level * site.homes[index].worth / 8000.0 - abs(aside_m) + 4.0 * (index == before)
            )
            if abs(aside_m) < 2.0 + SWERVES_MPS * due_s and merit > best:
                crasher.target, best = index, merit


@kernel
def plan(play: Play, match: Any, crashers: Crashers) -> None:
    site = play.site
    for number in range(len(crashers)):
        body, racer, crasher = site.bodies[number], play.racers[number], crashers[number]
        level = level_of(play.skills[number])
        is_due = crasher.crashed_s > blend(BLASTS_AFTER_S[0], BLASTS_AFTER_S[1], level)
        press_fire(body, racer.mind, is_due and not crasher.has_blown_up)
        if not is_playing(play.race, racer) or play.orders[number].waits:
            continue
        speed_mps = blend(RUNS_AT_MPS[0], RUNS_AT_MPS[1], level)
        limit_speed(play.orders[number], speed_mps, 0.0)
        _choose_target(site, number, crasher, level)
        if crasher.target != NOBODY:
            _, x_m, y_m = _meeting(site, number, crasher.target)
            way = get(site.things[crasher.target].velocity_mps)
            off_m = blend(MISJUDGES_M[0], MISJUDGES_M[1], level) * (
                2.0 * draw(site.course, 0, number) - 1.0
            )
            aim_m = add((x_m, y_m, 0.0), way, off_m / max(length(way), 1.0))
            aim_at(racer.mind, aim_m[0], aim_m[1], speed_mps)


@kernel
def show(play: Play, match: Any, crashers: Crashers) -> None:
    for number in range(len(crashers)):
        crasher, row = crashers[number], play.rows[number]
        is_running = play.racers[number].status == RUNNING
        row.wrecks, row.blast_ready = (
            crasher.wrecks,
            is_running and _is_blast_ready(crasher),
        )


GAME = Game(
    player=Crasher,
    judge=judge,
    plan=plan,
    show=show,
    gives_aims=True,
)
