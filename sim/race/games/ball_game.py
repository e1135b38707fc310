"""Two teams and a ball: goals, kick-offs, and a golden goal if they are level at full time."""

from collections.abc import Sequence
from typing import Annotated

from sim.ai import team_play
from sim.ai.orders import FAR
from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.objects import blast
from sim.objects.ball import RADIUS_M
from sim.objects.state import (
    BALL,
    CONCEDED,
    GOLDEN_GOAL,
    KICK_OFF,
    NOBODY,
    SCORED,
    Pitch,
    Site,
    Thing,
    draw,
    tell,
)
from sim.physics.vector import get, length, put
from sim.race.games.game import Game, Play, aim_at, is_playing, put_back
from sim.race.state import HOME, RUNNING, is_green, is_time_up

CELEBRATES_S, KICKS_OFF_IN_S, EXTRA_TIME_S = 2.5, 1.5, 120.0
DEAD_UNDER_MPS, DEAD_AFTER_S = 1.5, 12.0  # Then a ball that is stuck is dropped in the middle.
DROPPED_FROM_M, DROP_VARIES_M = 4.0, 3.0
TOUCHES_APART_S = 1.0
IDLE_COSTS_M = 25.0  # The AI does not leave the ball to a person who is standing still.


class Match:
    scored: Annotated[list[int], 2]  # by each team
    restarts_in_s: float
    kick_offs: int
    dead_s: float


class Footballer:
    touches_seen: int
    since_touch_s: float


Footballers = Sequence[Footballer]


@kernel
def _ball(site: Site) -> Thing:
    index = 0
    while site.things[index].kind != BALL:
        index += 1
    return site.things[index]


@kernel
def team_that_scores(pitch: Pitch, x_m: float) -> int:
    """All of the ball must be over the line. Blue attacks along x."""
    return NOBODY if abs(x_m) <= pitch.end_m + RADIUS_M else int(x_m < 0.0)


@kernel
def _drop_ball(site: Site, match: Match) -> None:
    ball, match.dead_s, match.kick_offs = _ball(site), 0.0, match.kick_offs + 1
    aside_m = DROP_VARIES_M * (2.0 * draw(site.course, match.kick_offs, 0) - 1.0)
    put(ball.position_m, (0.0, aside_m, RADIUS_M + DROPPED_FROM_M))
    put(ball.velocity_mps, (0.0, 0.0, 0.0))
    put(ball.spin_rad_s, (0.0, 0.0, 0.0))
    ball.owner, ball.serial, ball.sample = NOBODY, ball.serial + 1, len(site.road) // 2


@kernel
def _kick_off(play: Play, match: Match) -> None:
    _drop_ball(play.site, match)
    settings = play.settings
    for number in range(len(play.racers)):
        body, racer = play.site.bodies[number], play.racers[number]
        slot, racer.held_s = racer.slot, KICKS_OFF_IN_S
        put_back(body, racer, settings.slot_station_m[slot], settings.slot_offset_m[slot], 0.0)
        body.recovery.target.heading_rad, body.renewing = settings.slot_heading_rad[slot], 1
        tell(play.site.exposures[number], KICK_OFF)


@kernel
def _award_goal(play: Play, match: Match, team: int) -> None:
    site, ball = play.site, _ball(play.site)
    match.scored[team] += 1
    match.restarts_in_s = CELEBRATES_S
    blast.flash(site, NOBODY, get(ball.position_m), ball.sample, 9.0)
    if ball.owner != NOBODY and play.racers[ball.owner].tally.team == team:
        play.racers[ball.owner].tally.scored += 1
    for number in range(len(play.racers)):
        tell(site.exposures[number], SCORED if play.racers[number].tally.team == team else CONCEDED)


@kernel
def _count_touch(play: Play, number: int, player: Footballer) -> None:
    """A touch counts if the vehicle was moving and the ball goes on up the pitch."""
    tally, touches = play.racers[number].tally, play.site.exposures[number].touches
    player.since_touch_s += FRAME_S
    goes_up = _ball(play.site).velocity_mps.x * (1 - 2 * tally.team) > 0.0
    is_new = touches > player.touches_seen and player.since_touch_s > TOUCHES_APART_S
    if is_new and goes_up and play.site.bodies[number].speed_mps > 2.0:
        tally.touches, player.since_touch_s = tally.touches + 1, 0.0
    player.touches_seen = touches


@kernel
def judge(play: Play, match: Match, players: Footballers) -> None:
    site, race, ball = play.site, play.race, _ball(play.site)
    if not is_green(race):
        if match.kick_offs == 0:
            _drop_ball(site, match)
        return
    team = team_that_scores(site.pitch, ball.position_m.x)
    is_slow = length(get(ball.velocity_mps)) < DEAD_UNDER_MPS
    match.dead_s = match.dead_s + FRAME_S if is_slow else 0.0
    if match.restarts_in_s > 0.0:
        match.restarts_in_s -= FRAME_S
        if match.restarts_in_s <= 0.0:
            _kick_off(play, match)
    elif team != NOBODY:
        _award_goal(play, match, team)
    elif match.dead_s > DEAD_AFTER_S:
        _drop_ball(site, match)
    is_level = match.scored[0] == match.scored[1]
    goes_on = is_level and race.extra_s == 0.0 and is_time_up(play.settings, race)
    race.extra_s += EXTRA_TIME_S * goes_on
    for number in range(len(players)):
        racer = play.racers[number]
        tally = racer.tally
        tally.goals_for, tally.goals_against = (
            match.scored[tally.team],
            match.scored[1 - tally.team],
        )
        _count_touch(play, number, players[number])
        if goes_on:
            tell(site.exposures[number], GOLDEN_GOAL)
        if race.extra_s > 0.0 and not is_level and racer.status == RUNNING:
            racer.status = HOME


@kernel
def _roles(play: Play, team: int, way: float) -> tuple[int, int]:
    """Return who is best placed to attack, people included, and which of the AI keeps goal."""
    bodies, ball = play.site.bodies, _ball(play.site)
    attacker, keeper, least, deepest_m = NOBODY, NOBODY, FAR, FAR
    for index in range(len(bodies)):
        cost = team_play.cost_to_attack(bodies[index], ball, way)
        cost += IDLE_COSTS_M * (play.skills[index].human and bodies[index].speed_mps < 1.0)
        if play.racers[index].tally.team == team and cost < least:
            attacker, least = index, cost
    for index in range(len(bodies)):
        depth_m = way * bodies[index].position_m.x + 100.0 * play.skills[index].human
        if play.racers[index].tally.team == team and index != attacker and depth_m < deepest_m:
            keeper, deepest_m = index, depth_m
    return attacker, keeper


@kernel
def plan(play: Play, match: Match, players: Footballers) -> None:
    site, ball = play.site, _ball(play.site)
    for number in range(len(players)):
        racer, skill = play.racers[number], play.skills[number]
        if not is_playing(play.race, racer) or play.orders[number].waits:
            continue
        way = 1.0 - 2.0 * racer.tally.team
        attacker, keeper = _roles(play, racer.tally.team, way)
        if number == attacker:
            aim = team_play.attack(site, number, skill, ball, way)
        elif number == keeper:
            aim = team_play.keep_goal(site, number, skill, ball, way)
        else:
            aim = team_play.support(site, number, skill, ball, way)
        aim_at(racer.mind, aim[0], aim[1], aim[2] * (match.restarts_in_s <= 0.0))


@kernel
def show(play: Play, match: Match, players: Footballers) -> None:
    for number in range(len(players)):
        row, tally = play.rows[number], play.racers[number].tally
        row.goals_for, row.goals_against = tally.goals_for, tally.goals_against


GAME = Game(Match, Footballer, judge=judge, plan=plan, show=show, gives_aims=True)
