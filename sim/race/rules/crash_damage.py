"""The cost of the traffic that one crash wrecks, times a multiplier for its speed."""

from typing import Any

from sim.channels import Channel
from sim.compiler.kernel import kernel
from sim.race.game_channels import JUNCTION
from sim.race.scoring import Rule, by_score
from sim.race.state import Race, Racer, Racers, RaceSettings

MPS_PER_MULTIPLE = 50.0 / 3.6


@kernel
def multiplier(racer: Racer) -> float:
    return racer.tally.struck_at_mps / MPS_PER_MULTIPLE


@kernel
def report(racers: Racers, racer: Racer, row: Any) -> None:
    row.crash_multiplier = multiplier(racer)


@kernel
def keep_scores(settings: RaceSettings, race: Race, racers: Racers) -> None:
    for number in range(len(racers)):
        racers[number].score = racers[number].tally.wreckage * multiplier(racers[number])


RULE = Rule(
    "dollars",
    ("wreckage",),
    by_score,
    before_ranking=keep_scores,
    report=report,
    channels=(Channel("crash_multiplier", "f4", "", "for the speed of its crash; 0 before"),),
    games=(JUNCTION,),
    adds_up=True,
    ends_before_line=True,
)
