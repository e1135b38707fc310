"""The records of a state that several kinds share."""

from typing import Annotated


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
