"""The records of a state that several kinds share."""

from collections.abc import Sequence
from typing import Annotated

from sim.physics.state import Body, Ground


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
    burnt_kg: float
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


class Driven(Body):
    assists_acting: int


class Rolling:
    ground: Ground
    spin_rad_s: float
    ground_speed_mps: float
    compression_m: float
    compression_mps: float
    load_n: float
    combined_slip: float
    aligning_nm: float
    brake_nm: float
    withheld: float  # the share of the brake that ABS holds back
    drag_nm: float
    sliding_j: float
    condition: float
    temperature_c: float
    wear: float
    brake_temperature_c: float


class WheeledState(Driven):
    wheels: Sequence[Rolling]
    engine: Engine
    driveline: Driveline
