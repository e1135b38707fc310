"""Points for ground covered sideways, which count once the drift has ended well."""

from typing import Any

from sim.channels import FRAME_S, Channel
from sim.compiler.kernel import kernel
from sim.maths import atan2
from sim.physics.state import Body
from sim.race.scoring import Rule, by_score, score_less_penalties
from sim.race.state import HOME, Racer, Racers
from sim.track.course import Course

DRIFT_FROM_RAD, FULL_DRIFT_RAD, SPUN_RAD, DRIFT_MPS = 0.17, 0.8, 1.75, 8.0
DRIFT_POINTS_PER_M_RAD = 10.0
CHAIN_ENDS_S, MULTIPLIER_STEP_S, MOST_MULTIPLIER = 1.0, 2.0, 5


class Drifter(Racer):
    furthest_m: float
    chain: float
    chain_s: float
    straight_s: float


@kernel
def multiplier(racer: Drifter) -> int:
    return min(1 + int(racer.chain_s / MULTIPLIER_STEP_S), MOST_MULTIPLIER)


@kernel
def keep_score(course: Course, body: Body, racer: Drifter) -> None:
    angle_rad = abs(atan2(body.local_mps.y, body.local_mps.x)) * (body.speed_mps > 2.0)
    upset = body.damage.impacts != racer.impacts or body.recovery.resets != racer.resets
    # Only new ground scores, so circling on the spot earns nothing.
    fresh_m = max(body.lap.progress_m - racer.furthest_m, 0.0)
    racer.furthest_m += fresh_m
    racer.straight_s += FRAME_S
    if upset or angle_rad > SPUN_RAD or body.off_track:
        racer.chain = racer.chain_s = 0.0
    elif angle_rad > DRIFT_FROM_RAD and body.speed_mps > DRIFT_MPS and fresh_m > 0.0:
        points = DRIFT_POINTS_PER_M_RAD * min(angle_rad, FULL_DRIFT_RAD) * fresh_m
        racer.chain += points * multiplier(racer)
        racer.chain_s += FRAME_S
        racer.straight_s = 0.0
    if racer.status == HOME or racer.straight_s > CHAIN_ENDS_S:
        racer.score += racer.chain
        racer.chain = racer.chain_s = 0.0


@kernel
def report(racers: Racers, racer: Drifter, row: Any) -> None:
    row.drift_chain = racer.chain
    row.drift_multiplier = multiplier(racer) if racer.chain > 0.0 else 0


RULE = Rule(
    "points",
    ("drift-meter",),
    by_score,
    state=Drifter,
    keep_score=keep_score,
    net_score=score_less_penalties,
    report=report,
    channels=(
        Channel("drift_chain", "f4", "", "points of the drift under way, not yet in the score"),
        Channel("drift_multiplier", "f4", "", "of the drift under way"),
    ),
    ai_drifts=True,
    adds_up=True,
)
