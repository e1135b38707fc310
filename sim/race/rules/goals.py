"""The team with more goals wins. Within a team, scorers come first, and then those who played."""

from sim.compiler.kernel import kernel
from sim.race.game_channels import BALL_GAME
from sim.race.scoring import Merit, Rule
from sim.race.state import Race, Racer, Racers, RaceSettings
from sim.track.course import Course


@kernel
def keep_scores(settings: RaceSettings, race: Race, racers: Racers) -> None:
    for number in range(len(racers)):
        racers[number].score = racers[number].tally.goals_for


@kernel
def merit(course: Course, racer: Racer, score: float) -> Merit:
    return score, 1.0 * racer.tally.scored, 1.0 * racer.tally.touches


RULE = Rule(
    "goal",
    ("scoreboard",),
    merit,
    before_ranking=keep_scores,
    games=(BALL_GAME,),
    fewest_drivers=2,
    has_no_laps=True,
    keeps_records=False,
)
