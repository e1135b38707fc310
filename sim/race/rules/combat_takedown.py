"""Points for damage done and for takedowns, and more for being among the first to the end."""

from sim.compiler.kernel import kernel
from sim.race.game_channels import COMBAT
from sim.race.scoring import Merit, Rule, by_road
from sim.race.state import HOME, Race, Racer, Racers, RaceSettings
from sim.track.course import Course

TAKEDOWN_POINTS, DAMAGE_POINTS = 100.0, 100.0  # the second for all that totals one vehicle
FINISH_POINTS = (500.0, 250.0, 150.0, 80.0, 40.0)
SURVIVAL_POINTS = 100.0  # in place of those, where there are no laps


@kernel
def _finish_points(settings: RaceSettings, racers: Racers, racer: Racer) -> float:
    """Outlasting the rest pays only one who has fought or raced."""
    if racer.status != HOME or (racer.tally.dealt == 0.0 and racer.laps == 0):
        return 0.0
    if not settings.laps:
        return SURVIVAL_POINTS
    earlier = 0
    for index in range(len(racers)):
        other = racers[index]
        earlier += other.status == HOME and other.time_s < racer.time_s
    return FINISH_POINTS[earlier] if earlier < len(FINISH_POINTS) else 0.0


@kernel
def keep_scores(settings: RaceSettings, race: Race, racers: Racers) -> None:
    for number in range(len(racers)):
        racer = racers[number]
        racer.score = TAKEDOWN_POINTS * racer.tally.takedowns + DAMAGE_POINTS * racer.tally.dealt
        racer.score += _finish_points(settings, racers, racer)


@kernel
def merit(course: Course, racer: Racer, score: float) -> Merit:
    """A wreck keeps what it has earned."""
    _, tier, run = by_road(course, racer, score)
    return score, tier, run


RULE = Rule(
    "points",
    ("score", "inventory", "damage"),
    merit,
    before_ranking=keep_scores,
    games=(COMBAT,),
    fewest_drivers=2,
    may_have_no_laps=True,
    keeps_records=False,
)
