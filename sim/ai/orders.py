"""What a race tells the AI before each frame, and the room that the AI then leaves itself."""

from sim.compiler.kernel import kernel
from sim.maths import clamp
from sim.vehicles.driving import Room

FAR = 1e9


class Orders:
    """They are given afresh for every frame, so they are no part of the state."""

    waits: int  # 1 to stand still
    fights: int  # 1 while places on the road matter
    yellow: int  # 1 under a yellow flag
    yields_to: int  # the vehicle that a blue flag is for; -1 without one
    ignores: int  # a bit for each vehicle that it does not keep clear of
    easing: float  # the share of its effort to use
    left_m: float  # to the finish
    low_m: float  # the offsets to keep between
    high_m: float
    most_mps: float
    falling_mps2: float  # how fast that is falling


@kernel
def set_free(orders: Orders) -> None:
    orders.waits, orders.fights, orders.yellow, orders.yields_to = 0, 0, 0, -1
    orders.ignores = 0
    orders.easing, orders.left_m, orders.falling_mps2 = 1.0, FAR, 0.0
    orders.low_m, orders.high_m, orders.most_mps = -FAR, FAR, FAR


@kernel
def limit_speed(orders: Orders, most_mps: float, falling_mps2: float) -> None:
    if most_mps < orders.most_mps:
        orders.most_mps, orders.falling_mps2 = most_mps, falling_mps2


@kernel
def keep_between(orders: Orders, low_m: float, high_m: float) -> None:
    """Narrow the offsets. Where these and the earlier ones disagree, these win."""
    orders.low_m = clamp(orders.low_m, low_m, high_m)
    orders.high_m = clamp(orders.high_m, low_m, high_m)


@kernel
def room_of(orders: Orders) -> Room:
    most_mps = 0.0 if orders.waits else orders.most_mps
    return orders.low_m, orders.high_m, most_mps, orders.falling_mps2
