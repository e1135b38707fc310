"""Air, rolls, spins and near misses chain into a combo, which counts if it ends well."""

from typing import Any

from sim.channels import FRAME_S, TRICKS, Channel, numbered
from sim.compiler.kernel import kernel
from sim.maths import PI
from sim.physics.body import to_world
from sim.physics.state import Body
from sim.physics.vector import get
from sim.race.game_channels import STUNTS
from sim.race.scoring import Rule, by_score
from sim.race.state import HOME, Racer, Racers
from sim.track.course import Course

NO_TRICK, JUMP, ROLL, SPIN, NEAR_MISS, BANKED, CRASHED = range(len(TRICKS))
JUMPS_FROM_S, POINTS_PER_M = 0.5, 3.0  # of new ground flown over
ROLL_POINTS, SPIN_POINTS, NEAR_MISS_POINTS = 400.0, 300.0, 150.0
FULL_TURN_RAD = 1.75 * PI  # The landing does the rest.
SETTLES_IN_S, UPRIGHT, SLIDES_AT_MOST = 0.5, 0.7, 0.7  # the last is sideways over forward speed
CRASH_MPS = 9.0
CHAIN_ENDS_S, MOST_MULTIPLIER = 7.0, 8


class Stunter(Racer):
    chain: float
    links: int
    chain_left_s: float
    flight_s: float
    flown_m: float
    rolled_rad: float
    spun_rad: float
    landed_s: float
    near_misses_seen: int
    trick: int
    tricks: int


@kernel
def multiplier(racer: Stunter) -> int:
    return min(racer.links, MOST_MULTIPLIER)


@kernel
def _call(racer: Stunter, trick: int) -> None:
    racer.trick, racer.tricks = trick, racer.tricks + 1


@kernel
def _link(racer: Stunter, trick: int, points: float, count: int) -> None:
    if count:
        racer.chain, racer.links = racer.chain + points * count, racer.links + count
        racer.chain_left_s = CHAIN_ENDS_S
        _call(racer, trick)


@kernel
def _forget_flight(racer: Stunter) -> None:
    racer.flight_s = racer.flown_m = racer.rolled_rad = racer.spun_rad = racer.landed_s = 0.0


@kernel
def _end_chain(racer: Stunter, trick: int) -> None:
    if racer.links or racer.flight_s >= JUMPS_FROM_S:
        _call(racer, trick)
    racer.score += racer.chain * multiplier(racer) * (trick == BANKED)
    racer.chain, racer.links, racer.chain_left_s = 0.0, 0, 0.0
    _forget_flight(racer)


@kernel
def _turns(angle_rad: float) -> int:
    return int((abs(angle_rad) + 2.0 * PI - FULL_TURN_RAD) / (2.0 * PI))


@kernel
def _land(body: Body, racer: Stunter) -> None:
    """A flight over ground that was covered before is worth nothing, whatever was done in it."""
    is_straight = abs(body.local_mps.y) <= SLIDES_AT_MOST * body.local_mps.x
    if racer.flight_s >= JUMPS_FROM_S and not (body.up.z >= UPRIGHT and is_straight):
        _end_chain(racer, CRASHED)
    elif racer.flight_s >= JUMPS_FROM_S and racer.flown_m > 0.0:
        _link(racer, JUMP, POINTS_PER_M * racer.flown_m, 1)
        _link(racer, SPIN, SPIN_POINTS, _turns(racer.spun_rad))
        _link(racer, ROLL, ROLL_POINTS, _turns(racer.rolled_rad))
    _forget_flight(racer)


@kernel
def keep_score(course: Course, body: Body, racer: Stunter) -> None:
    tally = racer.tally
    _link(racer, NEAR_MISS, NEAR_MISS_POINTS, tally.near_misses - racer.near_misses_seen)
    racer.near_misses_seen = tally.near_misses
    # A hard landing is an impact too, and is judged by how the vehicle stands afterwards.
    is_hit = body.damage.impacts != racer.impacts and body.damage.impact_mps > CRASH_MPS
    if body.recovery.resets != racer.resets or (is_hit and racer.flight_s == 0.0):
        _end_chain(racer, CRASHED)
    elif tally.air_s > 0.0:
        racer.flight_s, racer.landed_s = max(racer.flight_s, tally.air_s), 0.0
        racer.flown_m += tally.fresh_m
        racer.rolled_rad += body.spin_rad_s.x * FRAME_S
        racer.spun_rad += to_world(body, get(body.spin_rad_s))[2] * FRAME_S
    elif racer.flight_s > 0.0:
        racer.landed_s += FRAME_S
        if racer.landed_s >= SETTLES_IN_S:
            _land(body, racer)
    else:
        racer.chain_left_s = max(racer.chain_left_s - FRAME_S, 0.0)
    if racer.links and (racer.chain_left_s == 0.0 or racer.status == HOME):
        _end_chain(racer, BANKED)


@kernel
def report(racers: Racers, racer: Stunter, row: Any) -> None:
    row.combo_points, row.combo_multiplier = racer.chain, multiplier(racer)
    row.combo_left = racer.chain_left_s / CHAIN_ENDS_S
    row.trick, row.tricks = racer.trick, racer.tricks


RULE = Rule(
    "points",
    ("score", "combo"),
    by_score,
    state=Stunter,
    keep_score=keep_score,
    report=report,
    channels=(
        Channel("combo_points", "f4", "", "of the combo under way, before its multiplier"),
        Channel("combo_multiplier", "i4", "", "of the combo under way"),
        Channel("combo_left", "f4", "", "share of the time left in which to add to it"),
        Channel("tricks", "i4", "", "count of tricks, and of combos that have ended"),
        Channel("trick", "i4", "", f"the last of them: {numbered(TRICKS)}"),
    ),
    games=(STUNTS,),
    scores_tricks=True,
    adds_up=True,
)
