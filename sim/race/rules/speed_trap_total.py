"""The sum of the speeds at the end of each sector."""

from typing import Any

from sim.channels import Channel
from sim.compiler.kernel import kernel
from sim.physics.state import Body
from sim.race.scoring import Rule, by_score, score_less_penalties
from sim.race.state import Racer, Racers
from sim.track.course import Course


class TrapRacer(Racer):
    traps: int
    trap_mps: float


@kernel
def keep_score(course: Course, body: Body, racer: TrapRacer) -> None:
    if (body.lap.gates - 1) // course.gates_per_sector > racer.traps:
        racer.traps, racer.trap_mps = racer.traps + 1, body.speed_mps
        racer.score += racer.trap_mps


@kernel
def report(racers: Racers, racer: TrapRacer, row: Any) -> None:
    row.trap_speed_mps = racer.trap_mps


RULE = Rule(
    "m/s",
    ("speed-trap",),
    by_score,
    state=TrapRacer,
    keep_score=keep_score,
    net_score=score_less_penalties,
    report=report,
    channels=(Channel("trap_speed_mps", "f4", "m/s", "through the last speed trap"),),
    adds_up=True,
)
