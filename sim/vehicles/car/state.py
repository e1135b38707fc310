"""Everything about a car that can affect its next tick."""

from typing import Annotated

from sim.physics.state import Body, Ground
from sim.physics.vector import Stored


class Curve:
    """One direction's Magic Formula at the present load and on the present ground."""

    friction: float
    stiffness_b: float
    shape_c: float
    curvature_e: float
    asymmetry: float
    peak_slip: float
    relaxation_m: float
    damping_s: float
    deflection_m: float
    slip: float
    force_n: float


class Wheel:
    ground: Ground
    along: Curve
    across: Curve
    steer_rad: float
    steer_sin: float
    steer_cos: float
    spin_rad_s: float
    ground_speed_mps: float
    compression_m: float
    jacking_n: float
    load_n: float
    combined_slip: float
    rest_trail_m: float
    trail_m: float
    brake_nm: float
    drag_nm: float
    brake_impulse: float
    sliding_j: float
    condition: float
    temperature_c: float
    wear: float
    brake_temperature_c: float


class Engine:
    speed_rad_s: float
    running: int
    cranked_s: float
    limiter: int
    boost_kpa: float
    torque_nm: float
    load: float
    power_scale: float
    temperature_c: float
    nitrous_used_s: float
    nitrous_bonus: float


class Driveline:
    gear: int
    shifting_s: float
    since_shift_s: float
    matching: int
    engagement: float
    clutch_impulse: float
    lock_impulses: Annotated[list[float], 3]
    last_engine_rad_s: float
    past_ideal_s: float
    perfect_shifts: int
    reversing_s: float
    since_tap_s: float
    brake_lifted: int


class CarState(Body):
    steer_rad: float  # of the road wheels
    counter_steer_rad: float
    twist_rad: float
    assists_acting: int
    tyre_force_n: Stored
    wheels: Annotated[list[Wheel], 4]
    engine: Engine
    driveline: Driveline


# Logs hold checksums of snapshots, so this order stands for as long as physics version 1 does.
SAVED_ORDER = """
    ticks inputs last_inputs throttle brake steer_rad counter_steer_rad twist_rad assists_acting
    distance_m tunes position_m velocity_mps spin_rad_s attitude forward left up local_mps
    speed_mps wake tick_force_n tick_torque_nm force_n torque_nm tyre_force_n frame_change_mps
    yaw_acceleration_rad_s2 ground probe hull_shear_n wheels engine tow_offered tow_bonus bonus_s
    driveline lap damage recovery
"""
