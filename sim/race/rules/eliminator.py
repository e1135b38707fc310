"""The last on each lap is out, until one is left."""

from typing import Any

from sim.channels import Channel
from sim.compiler.kernel import kernel
from sim.physics.state import Body
from sim.race.scoring import Merit, Rule, by_road, net_progress_m
from sim.race.state import ELIMINATED, HOME, RUNNING, Race, Racer, Racers, RaceSettings, is_green
from sim.track.course import Course


@kernel
def keep_score(course: Course, body: Body, racer: Racer) -> None:
    racer.score = racer.laps


@kernel
def merit(course: Course, racer: Racer, score: float) -> Merit:
    if racer.status == HOME:
        return by_road(course, racer, score)
    tier = 1.0 if racer.status == RUNNING else -1.0 / (1.0 + racer.time_s)
    return 0.0, tier, net_progress_m(racer)


@kernel
def eliminate(settings: RaceSettings, race: Race, racers: Racers) -> None:
    """Take out the last cars once all who stay in have ended the lap."""
    running = through = 0
    for index in range(len(racers)):
        if racers[index].status == RUNNING:
            running += 1
            through += racers[index].laps > race.eliminations
    laps_left = settings.laps - race.eliminations
    staying = max(running - (running + laps_left - 2) // max(laps_left, 1), 1)
    over = laps_left <= 1 or running <= 1
    for index in range(len(racers)):
        if racers[index].status == HOME:
            through, staying = 1, 1
    if not is_green(race) or (through < staying and running > 1):
        return
    race.eliminations += 1
    for index in range(len(racers)):
        racer = racers[index]
        if racer.status == RUNNING and racer.place > staying:
            racer.status = ELIMINATED
        elif racer.status == RUNNING and (over or staying == 1):
            racer.status = HOME


@kernel
def report(racers: Racers, racer: Racer, row: Any) -> None:
    running = 0
    for index in range(len(racers)):
        running += racers[index].status == RUNNING
    row.at_risk = 1 < running == racer.position


RULE = Rule(
    "laps",
    ("elimination",),
    merit,
    keep_score=keep_score,
    after_ranking=eliminate,
    report=report,
    channels=(Channel("at_risk", "i4", "", "1 while next to be eliminated"),),
    fewest_drivers=2,
    needs_closed_course=True,
    one_lap_a_rival=True,
    shows_gaps=True,
)
