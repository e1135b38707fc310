"""What every other game stands on: the objects move, and the AI minds them."""

from typing import Any

from sim.ai.obstacles import mind_objects
from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.objects import step
from sim.race.games.game import Game, Play, aim_at
from sim.race.state import RACING


@kernel
def tick(play: Play, match: Any, players: Any) -> None:
    step.tick(play.site)


@kernel
def judge(play: Play, match: Any, players: Any) -> None:
    step.end_frame(play.site)
    for number in range(len(play.racers)):
        racer, exposure = play.racers[number], play.site.exposures[number]
        racer.tally.fresh_m, racer.tally.air_s = exposure.fresh_m, exposure.air_s
        racer.held_s = max(racer.held_s - FRAME_S, 0.0)


@kernel
def plan(play: Play, match: Any, players: Any) -> None:
    for number in range(len(play.racers)):
        racer, orders = play.racers[number], play.orders[number]
        racer.mind.aim.active = 0
        orders.waits |= int(racer.held_s > 0.0)
        orders.left_m *= play.settings.laps > 0  # Without a distance to go, no pit stop pays.
        if not play.site.course.is_arena:
            collects = racer.tally.has_room > 0
            mind_objects(play.site, number, play.skills[number], orders, collects)
        elif play.race.phase >= RACING:  # It has no lane, so it stands until it is sent somewhere.
            aim_at(racer.mind, 0.0, 0.0, 0.0)


@kernel
def show(play: Play, match: Any, players: Any) -> None:
    site = play.site
    for index in range(len(site.things)):
        step.show(site.things[index], play.object_rows[index])
    for number in range(len(play.racers)):
        racer, exposure, row = play.racers[number], site.exposures[number], play.rows[number]
        row.events, row.event, row.team = exposure.events, exposure.event, racer.tally.team
        row.held_s, row.health = racer.held_s, 1.0 - site.bodies[number].damage.amount
        row.shield_s, row.boost_s = exposure.shield_s, exposure.boost_s
        row.puncture_s = exposure.puncture_s


GAME = Game(tick=tick, judge=judge, plan=plan, show=show)
