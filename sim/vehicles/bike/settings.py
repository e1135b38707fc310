"""What the solver reads and never changes: each bike's design."""

from typing import Annotated

from sim.physics.vector import Stored
from sim.vehicles.parts.settings import RollingDesign, WheeledDesign


class BikeWheelDesign(RollingDesign):
    hub_m: Stored  # from the centre of mass, at rest
    strut: Stored  # the way that it travels
    unsprung_kg: float
    spring_n_m: float
    bump_n_s_m: float
    rebound_n_s_m: float
    travel_m: float
    sag_m: float
    jacking: float  # the push along its travel per force along the road, from the chain
    # The rest are the fields of a `BikeTyre`.
    friction: float
    crown_radius_m: float
    vertical_n_m: float
    long_stiffness: float
    side_stiffness: float
    camber_stiffness: float
    relaxation_m: float
    trail_m: float
    twist_m: float
    rolling_resistance: float


class BikeDesign(WheeledDesign):
    wheels: Annotated[list[BikeWheelDesign], 2]
    wheelbase_m: float
    trail_m: float
    fork_offset_m: float  # from the steering axis forward to the hub
    fork_shift_m: float  # how far steering moves the centre of mass from the frame, per radian
    roll_yaw_kg_m2: float
    steer_kg_m2: Stored  # angular momentum per steering speed
    # The rows of the inverse mass matrix of roll, yaw and steer.
    yields: Annotated[list[Stored], 3]
    lock_rad: float  # of the handlebar
    damper_nm_s_per_rad: float
    most_lean_rad: float
    chain_nm_per_rad: float
    chain_slack_rad: float  # to either side
    steering_ratio: float
    arm_nm_per_rad: float
    rim_torque_nm: float
    feet_down_mps: float
    has_rider: int  # 0 when the rim is the handlebar
