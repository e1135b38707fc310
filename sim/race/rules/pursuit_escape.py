"""A suspect scores by getting away, and the police by making arrests. One side wins."""

from collections.abc import Sequence

from sim.compiler.kernel import kernel
from sim.race.game_channels import PURSUIT
from sim.race.scoring import Merit, Rule
from sim.race.state import HOME, RUNNING, Race, Racer, RaceSettings
from sim.track.course import Course

ESCAPE_POINTS, ARREST_POINTS = 1000.0, 1000.0
CHASE_POINTS_PER_M = 0.1  # of new ground in sight of the other side; for a suspect, times its heat
ARRESTS_NEED_M = 100.0  # of chase, so that nothing is earned by being parked near an arrest


class Pursuer(Racer):
    chase_points: float
    side_is_ahead: int


@kernel
def keep_scores(settings: RaceSettings, race: Race, racers: Sequence[Pursuer]) -> None:
    """A suspect's bounty is lost if it is busted. The suspects win if half of them get away."""
    suspects = free = 0
    for number in range(len(racers)):
        racer, tally = racers[number], racers[number].tally
        if racer.status == RUNNING and tally.in_chase:
            racer.chase_points += CHASE_POINTS_PER_M * tally.fresh_m * max(tally.heat, 1)
        if tally.is_police:
            has_chased = racer.chase_points >= CHASE_POINTS_PER_M * ARRESTS_NEED_M
            racer.score = racer.chase_points + ARREST_POINTS * tally.arrests * has_chased
        else:
            suspects, free = suspects + 1, free + (racer.status <= HOME)
            racer.score = racer.chase_points * (racer.status <= HOME)
            racer.score += ESCAPE_POINTS * (racer.status == HOME)
    for number in range(len(racers)):
        racer = racers[number]
        racer.side_is_ahead = int((2 * free >= suspects) != racer.tally.is_police)


@kernel
def merit(course: Course, racer: Pursuer, score: float) -> Merit:
    return 1.0 * racer.side_is_ahead, score, racer.time_s


RULE = Rule(
    "points",
    ("heat",),
    merit,
    state=Pursuer,
    before_ranking=keep_scores,
    games=(PURSUIT,),
    fewest_drivers=2,
    needs_closed_course=True,
    has_no_laps=True,
    keeps_records=False,
)
