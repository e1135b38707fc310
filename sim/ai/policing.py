"""Driving in a pursuit. Each of the police takes a post about its suspect, who dodges them."""

from sim.ai.orders import Orders, keep_between, limit_speed
from sim.compiler.kernel import kernel
from sim.maths import clamp
from sim.physics.state import Body
from sim.physics.vector import Vec, add, get, length
from sim.track.course import Sample

TAKES_POST_WITHIN_M = 45.0
FLANK_M, SQUEEZE_M, NUDGE_M = 2.9, 1.7, 0.9
CUTS_IN_AT_M = 6.0  # ahead of the suspect
BLOCKS_BY_MPS, RAMS_BY_MPS = 5.0, 5.0  # slower than the suspect, and faster
JOINS_IN_S = 7.0  # One that lies in wait pulls out this long before the suspect is due.
COMMITS_WITHIN_S = 2.0  # A blocker then holds its line, as a person would have to.
DODGES_BY_M, DODGES_WITHIN_M, DODGES_WITHIN_S = 3.2, 16.0, 3.0
BOXES_UNDER_MPS, BOXES_WITHIN_M = 7.0, 40.0


@kernel
def keep_post(
    at: Sample, own: Body, suspect: Body, ahead_m: float, rank: int, orders: Orders
) -> None:
    """Those ahead block and slow it, the first behind turns its tail, and the rest take a flank."""
    their_m, their_mps = suspect.ground.offset_m, suspect.speed_mps
    roomy = -1.0 if their_m > 0.0 else 1.0
    if ahead_m > CUTS_IN_AT_M:
        offset_m = their_m + roomy * FLANK_M * (rank % 2)
        if ahead_m < COMMITS_WITHIN_S * (their_mps - own.speed_mps):
            offset_m = own.ground.offset_m
        most_mps = their_mps - BLOCKS_BY_MPS - 0.12 * max(ahead_m - 20.0, 0.0)
        limit_speed(orders, max(most_mps, 0.0), 0.0)
        orders.waits |= int(ahead_m > 25.0 + JOINS_IN_S * their_mps or most_mps < 1.0)
    elif rank == 0 and ahead_m < -3.5:
        offset_m = their_m + roomy * NUDGE_M
        limit_speed(orders, their_mps + RAMS_BY_MPS - 0.4 * (ahead_m + 5.0), 0.0)
    else:
        side = -roomy if rank % 2 == 0 and abs(their_m) < 2.0 else roomy
        offset_m = their_m + side * (SQUEEZE_M if ahead_m > 0.0 else FLANK_M)
    if abs(ahead_m) < TAKES_POST_WITHIN_M:
        offset_m = clamp(offset_m, 1.2 - at.right_m, at.left_m - 1.2)
        keep_between(orders, offset_m - 0.4, offset_m + 0.4)


@kernel
def dodge(at: Sample, own: Body, blocker: Body, ahead_m: float, orders: Orders) -> None:
    """Take a suspect round a police car, unless a road block has already decided its way."""
    closing_mps, their_m = own.speed_mps - blocker.speed_mps, blocker.ground.offset_m
    if ahead_m > DODGES_WITHIN_M + DODGES_WITHIN_S * closing_mps:
        return
    left_m, right_m = min(at.left_m - 0.5, orders.high_m), max(0.5 - at.right_m, orders.low_m)
    fits_left, fits_right = their_m + DODGES_BY_M < left_m, their_m - DODGES_BY_M > right_m
    if fits_left and (own.ground.offset_m > their_m or not fits_right):
        keep_between(orders, their_m + DODGES_BY_M, left_m)
    elif fits_right:
        keep_between(orders, right_m, their_m - DODGES_BY_M)


@kernel
def can_box(own: Body, suspect: Body) -> bool:
    apart_m = length(add(get(suspect.position_m), get(own.position_m), -1.0))
    return suspect.speed_mps < BOXES_UNDER_MPS and apart_m < BOXES_WITHIN_M


@kernel
def boxing_aim(own: Body, suspect: Body, rank: int) -> Vec:
    """Return where to drive, and how fast, to close on a slow suspect from one of its sides."""
    post_m = add(get(suspect.position_m), get(suspect.velocity_mps), 0.6)
    if rank > 0:
        post_m = add(post_m, get(suspect.left), FLANK_M if rank % 2 else -FLANK_M)
    away_m = length(add(post_m, get(own.position_m), -1.0))
    return post_m[0], post_m[1], clamp(suspect.speed_mps + 0.6 * (away_m - 4.0), 0.0, 18.0)
