"""The most points over the rounds wins. Each round gives the mode's points by place."""

from sim.compiler.kernel import kernel
from sim.race.scoring import Rule, by_road
from sim.race.state import Race, Racers, RaceSettings


@kernel
def order_by_points(settings: RaceSettings, race: Race, racers: Racers) -> None:
    for number in range(len(racers)):
        racer = racers[number]
        racer.position = 1
        for index in range(len(racers)):
            rival = racers[index]
            on_a_tie = rival.score == racer.score and rival.place < racer.place
            racer.position += rival.score > racer.score or on_a_tie


RULE = Rule(
    "points",
    ("points",),
    by_road,
    after_ranking=order_by_points,
    needs_closed_course=True,
    is_series=True,
)
