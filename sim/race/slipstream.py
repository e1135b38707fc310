"""The wake, which takes drag from every car, and the arcade tow, which gives a human power."""

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.maths import clamp
from sim.physics.body import to_body
from sim.physics.state import Bodies, Body
from sim.physics.vector import Vec, add, dot, get
from sim.race.state import RUNNING, Racer, Racers

WAKE_BEGINS_M, WAKE_STRONGEST_M, MOST_WAKE = 42.0, 7.5, 0.24
WAKE_CLOSES_M = 2.5
WAKE_HALF_WIDTH_M, WAKE_HEIGHT_M = 3.0, 2.3
FULL_WAKE_MPS = 10.0

MOST_TOW = 0.06
OWN_MPS, RIVAL_MPS, CLOSING_MPS = 12.0, 10.0, 10.0
NEAREST_M, FURTHEST_M, SIDEWAYS_M, VERTICAL_M = 7.0, 38.0, 3.8, 2.3
ALIGNMENT, THROTTLE, HELD_S = 0.94, 0.30, 0.18


@kernel
def _seen_m(own: Body, other: Body) -> Vec:
    return to_body(own, add(get(other.position_m), get(own.position_m), -1.0))


@kernel
def wake(own: Body, other: Body) -> float:
    ahead_m, left_m, up_m = _seen_m(own, other)
    if not (WAKE_CLOSES_M < ahead_m < WAKE_BEGINS_M and abs(up_m) < WAKE_HEIGHT_M):
        return 0.0
    along = min(
        (WAKE_BEGINS_M - ahead_m) / (WAKE_BEGINS_M - WAKE_STRONGEST_M),
        (ahead_m - WAKE_CLOSES_M) / (WAKE_STRONGEST_M - WAKE_CLOSES_M),
    )
    across = max(1.0 - left_m * left_m / (WAKE_HALF_WIDTH_M * WAKE_HALF_WIDTH_M), 0.0)
    onward_mps = dot(get(other.velocity_mps), get(own.forward))
    return MOST_WAKE * along * across * clamp(onward_mps / FULL_WAKE_MPS, 0.0, 1.0)


@kernel
def _is_driving_on(body: Body, least_mps: float) -> bool:
    braking = body.brake > 0.0 or body.inputs.handbrake > 0.0
    broken = body.direction < 0 or body.recovery.frozen_ticks > 0
    return body.local_mps.x >= least_mps and not (braking or broken)


@kernel
def tow(own: Body, other: Body) -> float:
    """Return the tow that is on offer. Each test is one that a bad sample fails."""
    ahead_m, left_m, up_m = _seen_m(own, other)
    if not (
        NEAREST_M <= ahead_m <= FURTHEST_M
        and abs(left_m) < SIDEWAYS_M
        and abs(up_m) < VERTICAL_M
        and dot(get(own.forward), get(other.forward)) > ALIGNMENT
        and own.throttle >= THROTTLE
        and own.local_mps.x - other.local_mps.x <= CLOSING_MPS
        and _is_driving_on(own, OWN_MPS)
        and _is_driving_on(other, RIVAL_MPS)
    ):
        return 0.0
    near = 1.0 - 0.8 * (ahead_m - NEAREST_M) / (FURTHEST_M - NEAREST_M)
    return MOST_TOW * near * (1.0 - 0.8 * abs(left_m) / SIDEWAYS_M)


@kernel
def follow(bodies: Bodies, racers: Racers, number: int, may_tow: bool) -> None:
    """Once a frame: set one car's wake and tow."""
    own, shelter, offered, source = bodies[number], 0.0, 0.0, 0
    for index in range(len(bodies)):
        if index != number:
            shelter = max(shelter, wake(own, bodies[index]))
            if may_tow and racers[index].status == RUNNING:
                pull = tow(own, bodies[index])
                if pull > offered:
                    offered, source = pull, index
    own.wake = shelter
    _hold(own, racers[number], offered, source)


@kernel
def _hold(own: Body, racer: Racer, offered: float, source: int) -> None:
    if offered == 0.0 or source != racer.tow_from:
        racer.tow_s = 0.0
    racer.tow_s += FRAME_S if offered > 0.0 else 0.0
    racer.tow_from = source
    own.tow_offered = offered if racer.tow_s >= HELD_S else 0.0
