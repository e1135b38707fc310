"""Pursuit: heat, breaking contact, being held, and what the police send on ahead."""

from collections.abc import Sequence
from typing import Any

from sim.ai import policing
from sim.ai.orders import FAR
from sim.ai.skill import level_of
from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.compiler.views import Ranges
from sim.maths import clamp
from sim.objects import pickup, solid
from sim.objects.state import (
    ARRESTED,
    BLOCK_AHEAD,
    ESCAPED,
    HEAT_ROSE,
    NOBODY,
    ROAD_BLOCK,
    SPIKE_STRIP,
    SPIKES_AHEAD,
    WAS_BUSTED,
    Site,
    along_m,
    draw,
    stand,
    tell,
)
from sim.physics.ground import sample_at
from sim.physics.laps import gap_m
from sim.physics.vector import add, get, length
from sim.race.games.game import Game, Play, aim_at, is_playing, put_back
from sim.race.state import BUSTED, HOME, OFF_DUTY, RETIRED, RUNNING, is_green, is_time_up

HEAD_START_S, FIRST_ARREST_S = 1.5, 6.0
MOST_HEAT, SPEEDING_MPS, HEAT_PER_S, HEAT_PER_RAM, RAM_MPS = 5.0, 22.0, 0.07, 0.25, 3.0
SIGHT_M = 110.0
ESCAPE_S, ESCAPE_S_PER_HEAT, FADES_IN_S, FLEES_ABOVE_MPS = 12.0, 2.0, 45.0, 8.0
HELD_WITHIN_M, HELD_UNDER_MPS, ARREST_S, FREED_IN_S = 10.0, 6.0, 3.0, 4.0
CREDITS_WITHIN_M, ROADSIDE_STOP_S = 60.0, 5.0
BLOCKS_FROM_HEAT, SPIKES_FROM_HEAT, OBSTACLES_APART_S = 2.0, 3.0, 14.0
SENT_AHEAD_M, SENT_AHEAD_S, GAP_M = 140.0, 4.0, 5.0
LOST_BEYOND_M, SENT_BEHIND_M = 150.0, 70.0
CALLS_APART_S, MOST_CALLS = 12.0, 3
NERVE_LASTS_S = 8.0
TRAIL_COLD_AT = 0.4  # of the escape: the police then no longer know where to send anything


class Chase:
    obstacle_in_s: float
    obstacles: int
    obstacle_m: float  # the station of the last one


class Runner:
    """A suspect's record. Of it the police use `other` and `gap_m`."""

    heat: float  # above the first level
    escape: float
    arrest: float
    other: int  # the nearest of the other side
    gap_m: float  # how far ahead that one is
    in_sight: int
    is_clear: int  # 1 in a race, from one chase's end until the police next see it
    call_in_s: float  # until another car can be sent after it
    calls: int


Runners = Sequence[Runner]


@kernel
def _is_out_there(play: Play, number: int, is_police: int) -> bool:
    racer = play.racers[number]
    return racer.tally.is_police == is_police and racer.status == RUNNING


@kernel
def _apart_m(site: Site, first: int, second: int) -> float:
    return length(
        add(get(site.bodies[first].position_m), get(site.bodies[second].position_m), -1.0)
    )


@kernel
def _find_nearest(play: Play, runners: Runners, number: int) -> None:
    """The police leave alone a suspect whom they have just stopped."""
    runner = runners[number]
    site, wanted = play.site, 1 - play.racers[number].tally.is_police
    runner.other, runner.gap_m = NOBODY, FAR
    for index in range(len(play.racers)):
        ahead_m = gap_m(site.course, site.bodies[number], site.bodies[index])
        is_nearer = abs(ahead_m) < abs(runner.gap_m) and runners[index].arrest >= 0.0
        if is_nearer and _is_out_there(play, index, wanted):
            runner.other, runner.gap_m = index, ahead_m


@kernel
def raise_heat(runner: Runner, more: float) -> bool:
    """Return whether it has reached another level."""
    before, runner.heat = int(runner.heat), min(runner.heat + more, MOST_HEAT - 1.0)
    return int(runner.heat) > before


@kernel
def run_meters(runner: Runner, apart_m: float, speed_mps: float, fresh_m: float) -> None:
    """Only driving on to new ground gets a suspect away: hiding and circling do not."""
    runner.in_sight = int(abs(runner.gap_m) <= SIGHT_M)
    if runner.in_sight:
        runner.escape = max(runner.escape - FRAME_S / FADES_IN_S, 0.0)
    elif fresh_m >= FLEES_ABOVE_MPS * FRAME_S:
        runner.escape += FRAME_S / (ESCAPE_S + ESCAPE_S_PER_HEAT * int(runner.heat))
    is_held = apart_m <= HELD_WITHIN_M and speed_mps <= HELD_UNDER_MPS
    runner.arrest = max(runner.arrest + FRAME_S / (ARREST_S if is_held else -FREED_IN_S), 0.0)


@kernel
def _end_chase(play: Play, number: int, runner: Runner, has_escaped: bool) -> None:
    """In a race the suspect goes on, at once or after a stop. Otherwise that is its result."""
    site, racer = play.site, play.racers[number]
    tell(site.exposures[number], ESCAPED if has_escaped else WAS_BUSTED)
    for index in range(len(play.racers) * (not has_escaped)):
        is_near = _apart_m(site, number, index) <= CREDITS_WITHIN_M
        if is_near and _is_out_there(play, index, 1):
            play.racers[index].tally.arrests += 1
            tell(site.exposures[index], ARRESTED)
    if not play.settings.laps:
        racer.status = HOME if has_escaped else BUSTED
        return
    racer.held_s = ROADSIDE_STOP_S * (not has_escaped)
    runner.heat, runner.escape, runner.calls, runner.is_clear = 0.0, 0.0, 0, 1
    runner.arrest = -(ROADSIDE_STOP_S + FIRST_ARREST_S) * (not has_escaped)


@kernel
def _judge_suspect(play: Play, number: int, runner: Runner) -> None:
    site, tally = play.site, play.racers[number].tally
    body, more = site.bodies[number], 0.0
    if runner.arrest < 0.0:  # It counts up the seconds in which it is left alone after a stop.
        runner.arrest, runner.in_sight = min(runner.arrest + FRAME_S, 0.0), 0
        return
    runner.is_clear *= int(abs(runner.gap_m) > SIGHT_M)
    if runner.is_clear:
        return
    apart_m = FAR
    for index in range(len(play.racers)):
        if _is_out_there(play, index, 1):
            apart_m, damage = min(apart_m, _apart_m(site, number, index)), site.bodies[index].damage
            more += HEAT_PER_RAM * (damage.rammed_by == number and damage.rammed_mps > RAM_MPS)
    apart_m = apart_m if play.race.time_s > FIRST_ARREST_S else FAR
    run_meters(runner, apart_m, body.speed_mps, tally.fresh_m)
    more += HEAT_PER_S * FRAME_S * (runner.in_sight and body.speed_mps > SPEEDING_MPS)
    if raise_heat(runner, more):
        tell(site.exposures[number], HEAT_ROSE)
    tally.heat = 1 + int(runner.heat)
    is_stopped = not play.settings.laps and (
        body.damage.retired or is_time_up(play.settings, play.race)
    )
    if runner.escape >= 1.0 or runner.arrest >= 1.0 or is_stopped:
        _end_chase(play, number, runner, runner.escape >= 1.0)


@kernel
def _lay_obstacle(site: Site, chase: Chase, station_m: float, spikes: bool) -> None:
    """A road block leaves one gap. A spike strip covers one side."""
    at, laid = site.road[sample_at(site.course, site.road, station_m)], 0
    left_m, right_m = min(at.left_m, 8.0), -min(at.right_m, 8.0)
    side = 1.0 if draw(site.course, chase.obstacles, 0) < 0.5 else -1.0
    edge_m = left_m if side > 0.0 else right_m
    for index in range(len(site.homes)):
        thing = site.things[index]
        if thing.kind == SPIKE_STRIP:
            thing.half_size_m.y = 0.5 * (left_m - right_m - GAP_M)
            place = (station_m, edge_m - side * thing.half_size_m.y, 0.0)
            stand(site.course, site.road, site.probe, thing, place)
            thing.present, thing.serial = int(spikes), thing.serial + 1
        elif thing.kind == ROAD_BLOCK:
            across_m = (2.0 * laid + 1.0) * (thing.half_size_m.y + 0.05) - 1.5
            solid.put_down(site, index, (station_m, edge_m - side * across_m, 0.0))
            fits = across_m + thing.half_size_m.y <= left_m - right_m - GAP_M
            thing.present, laid = int(fits and not spikes), laid + 1
    chase.obstacles, chase.obstacle_m = chase.obstacles + 1, station_m


@kernel
def _is_clear(play: Play, station_m: float, of_suspects_m: float) -> bool:
    """Whether something can appear or vanish there without landing on anyone, or being seen to."""
    course = play.site.course
    for index in range(len(play.racers)):
        body, is_police = play.site.bodies[index], play.racers[index].tally.is_police
        ahead_m = along_m(course, body.ground.station_m, station_m)
        if -12.0 < ahead_m < (12.0 + 2.0 * body.speed_mps if is_police else of_suspects_m):
            return False
    return course.closed > 0 or 0.0 < station_m < course.length_m


@kernel
def _send_ahead(play: Play, chase: Chase, runners: Runners, number: int) -> None:
    """While they are on a suspect's trail, the police put obstacles and cars in its way."""
    site, runner, body = play.site, runners[number], play.site.bodies[number]
    ahead_m = body.ground.station_m + SENT_AHEAD_M + SENT_AHEAD_S * body.speed_mps
    heat = 1.0 + runner.heat
    runner.call_in_s -= FRAME_S
    is_on_trail = runner.escape < TRAIL_COLD_AT
    is_due = is_on_trail and chase.obstacle_in_s <= 0.0 and heat >= BLOCKS_FROM_HEAT
    is_done_with = chase.obstacles == 0 or _is_clear(play, chase.obstacle_m, SENT_AHEAD_M)
    if is_due and is_done_with and _is_clear(play, ahead_m, SENT_AHEAD_M):
        spikes = heat >= SPIKES_FROM_HEAT and chase.obstacles % 2 == 1
        _lay_obstacle(site, chase, ahead_m, spikes)
        chase.obstacle_in_s = OBSTACLES_APART_S
        tell(site.exposures[number], SPIKES_AHEAD if spikes else BLOCK_AHEAD)
    is_lying_low = not runner.in_sight and body.speed_mps < FLEES_ABOVE_MPS
    # Each level of heat brings one more car, but only so many, or no chase could be won.
    has_spare = is_on_trail and runner.calls <= min(int(runner.heat), MOST_CALLS - 1)
    if runner.call_in_s > 0.0 or not (has_spare or is_lying_low):
        return
    post_m = body.ground.station_m - SENT_BEHIND_M if is_lying_low else ahead_m + 60.0
    for index in range(len(runners)):
        is_lost = runners[index].other == number and abs(runners[index].gap_m) > LOST_BEYOND_M
        is_free = _is_out_there(play, index, 1) and not play.skills[index].human
        if is_lost and is_free and _is_clear(play, post_m, SENT_BEHIND_M):
            at = site.road[sample_at(site.course, site.road, post_m)]
            pickup.mend(site.designs[index], site.bodies[index], 1.0)
            offset_m = min(at.left_m, 8.0) - 1.3
            put_back(site.bodies[index], play.racers[index], post_m, offset_m, 0.0)
            runner.call_in_s, runner.calls = CALLS_APART_S, runner.calls + (not is_lying_low)
            return


@kernel
def judge(play: Play, chase: Chase, runners: Runners) -> None:
    count, suspects = len(runners), 0
    chase.obstacle_in_s -= FRAME_S
    for number in range(count):
        racer = play.racers[number]
        _find_nearest(play, runners, number)
        play.site.exposures[number].spares_tyres = racer.tally.is_police
        if racer.tally.is_police and is_green(play.race) and play.race.time_s < HEAD_START_S:
            racer.held_s = HEAD_START_S - play.race.time_s
    if not is_green(play.race):
        return
    for number in range(count):
        racer, runner = play.racers[number], runners[number]
        if _is_out_there(play, number, 0):
            _judge_suspect(play, number, runner)
            if not runner.is_clear:
                _send_ahead(play, chase, runners, number)
            suspects += racer.status == RUNNING
        elif _is_out_there(play, number, 1) and not play.settings.respawns:
            racer.status = RETIRED if play.site.bodies[number].damage.retired else RUNNING
        racer.tally.in_chase = int(abs(runner.gap_m) <= SIGHT_M)
    for number in range(count * (suspects == 0)):
        if _is_out_there(play, number, 1):
            play.racers[number].status = OFF_DUTY if play.settings.laps else HOME


@kernel
def _rank(play: Play, runners: Runners, number: int) -> int:
    """Count the police who are nearer to the same suspect, on the same side of it."""
    own, nearer = runners[number], 0
    for index in range(len(runners)):
        other = runners[index]
        if _is_out_there(play, index, 1) and other.other == own.other:
            nearer += 0.0 < other.gap_m * own.gap_m < own.gap_m * own.gap_m
    return nearer


@kernel
def _flee(play: Play, number: int) -> None:
    """With nerve, a suspect brakes for no police car, and barges out of a box."""
    site, orders, own = play.site, play.orders[number], play.site.bodies[number]
    spell = int(play.race.time_s / NERVE_LASTS_S)
    has_nerve = draw(site.course, spell, number) < level_of(play.skills[number])
    blocker, nearest_m = NOBODY, FAR
    for index in range(len(play.racers)):
        if play.racers[index].tally.is_police:
            orders.ignores |= int(has_nerve) << index
            ahead_m = gap_m(site.course, own, site.bodies[index])
            if -3.0 < ahead_m < nearest_m:
                blocker, nearest_m = index, ahead_m
    if blocker != NOBODY and has_nerve:
        policing.dodge(site.road[own.ground.sample], own, site.bodies[blocker], nearest_m, orders)


@kernel
def plan(play: Play, chase: Chase, runners: Runners) -> None:
    site = play.site
    for number in range(len(runners)):
        racer, runner, orders = play.racers[number], runners[number], play.orders[number]
        if not is_playing(play.race, racer) or runner.other == NOBODY:
            continue
        own, other = site.bodies[number], site.bodies[runner.other]
        if not racer.tally.is_police:
            _flee(play, number)
            continue
        orders.fights, rank = 0, _rank(play, runners, number)
        if policing.can_box(own, other):
            x_m, y_m, speed_mps = policing.boxing_aim(own, other, rank)
            aim_at(racer.mind, x_m, y_m, speed_mps)
        else:
            orders.ignores = 1 << runner.other
            policing.keep_post(
                site.road[own.ground.sample], own, other, -runner.gap_m, rank, orders
            )


@kernel
def show(play: Play, chase: Chase, runners: Runners) -> None:
    for number in range(len(runners)):
        runner, row = runners[number], play.rows[number]
        is_chasing = play.racers[number].tally.is_police and runner.other != NOBODY
        suspect = runners[runner.other] if is_chasing else runner
        row.heat, row.escape = 1.0 + suspect.heat, min(suspect.escape, 1.0)
        row.arrest = clamp(suspect.arrest, 0.0, 1.0)
        row.chase_gap_m = runner.gap_m * (runner.other != NOBODY)


def index_ranges(chases: Any, runners: Any) -> Ranges:
    return [(runners.other, NOBODY, len(runners) - 1), (chases.obstacle_m, -1e6, 1e7)]


GAME = Game(
    Chase, Runner, judge=judge, plan=plan, show=show, index_ranges=index_ranges, gives_aims=True
)
