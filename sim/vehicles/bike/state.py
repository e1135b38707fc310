"""Everything about a bike that can affect its next tick."""

from typing import Annotated

from sim.vehicles.parts.state import Rolling, WheeledState


class BikeWheel(Rolling):
    lean: float  # the sine of its tilt to the left, from the ground
    friction: float
    sharpness: float  # how much the ground shortens every slip
    along_m: float  # the tread's deflections
    across_m: float
    along_n: float
    across_n: float
    strut_n: float  # the part of these that pushes it along its travel
    rolling_radius_m: float


class BikeState(WheeledState):
    wheels: Annotated[list[BikeWheel], 2]
    steer_rad: float  # of the handlebar
    steer_rad_s: float
    bar_nm: float  # from the rider's arms
    trim_nm: float  # the part of it that the rider has learnt this turn needs
    sway_rad_s: float  # the yaw rate of the rider's body
    bump_nm: float  # from the tyre's load, about the steering axis
    steady_bump_nm: float
    lean_rad: float  # from the road's normal, to the left
    wheelie_rad: float
    aim_rad: float  # the lean from the vertical that the rider is after
    chain_rad: float  # how far the sprocket has turned ahead of the wheel
    scraping_rad_s: float  # the roll that the foot pegs have lately stopped
    fallen: int  # the side that it lies on: 1 left, -1 right
    lying_s: float
    grasp: float  # the share of the steady force that reaches the rim: 0 in a crash or a fall
