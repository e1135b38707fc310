"""The records of a design that several kinds share."""

from collections.abc import Sequence
from typing import Annotated

from sim.channels import ASSISTS
from sim.controls import MAX_GEARS
from sim.physics.state import BodyDesign
from sim.track.course import PerSurface

AIR_KG_M3 = 1.2
MAX_TORQUE_POINTS = 24
AUTOMATIC, SEQUENTIAL, H_PATTERN = range(3)
(
    ABS, TRACTION, STABILITY, STEERING, AUTO_BRAKE, RACING_LINE, CORNER_SUGGESTION, ANTI_SPIN,
    COUNTER_STEER,
) = (1 << bit for bit in range(len(ASSISTS)))  # fmt: skip
ADVISED = AUTO_BRAKE | RACING_LINE | CORNER_SUGGESTION
USES_LINE = ADVISED | STEERING


class EngineDesign:
    is_motor: int
    idle_rad_s: float
    peak_rad_s: float
    redline_rad_s: float
    curve_points: int
    curve_rad_s: Annotated[list[float], MAX_TORQUE_POINTS]
    curve_nm: Annotated[list[float], MAX_TORQUE_POINTS]
    most_nm: float
    braking_nm: float
    boost_kpa: float
    turbo_lag_s: float
    inertia_kg_m2: float
    cooling: float
    governor_mps: float  # 0 without one
    efficiency: float
    tank_kg: float
    fuel_kg: float  # at the start, and after a pit stop
    fuel_kg_per_j: float
    nitrous_s: float
    nitrous_scale: float
    nitrous_rise_s: float


class Lock:
    """The torque with which a differential resists its two outputs turning apart."""

    preload_nm: float
    share: float  # of the torque through the gearbox


class DrivelineDesign:
    mode: int
    auto_clutch: int
    brake_reverses: int
    top_gear: int
    ratios: Annotated[list[float], MAX_GEARS + 2]  # overall, from reverse, which is negative
    ideal_shift_rad_s: Annotated[list[float], MAX_GEARS + 2]
    shift_time_s: float
    clutch_nm: float
    locks: Annotated[list[Lock], 3]  # front, rear, centre


class HandlingDesign:
    assists: int
    helper_share: float
    steering_response: float
    steering_sensitivity_s_m: float
    yaw_damping: float
    slide_scale: float
    slide_limit_mps2: float
    slide_envelope_mps2: float
    wear_effect: float  # 0 keeps the tyres as new


class DrivenDesign(BodyDesign):
    drag_area_m2: float
    handling: HandlingDesign


class RollingDesign:
    radius_m: float
    inertia_kg_m2: float
    static_load_n: float
    brake_nm: float
    brake_j_k: float
    drive_share: float


class WheeledDesign(DrivenDesign):
    """A vehicle with an engine and a gearbox. Its kind says how many wheels, front ones first."""

    wheels: Sequence[RollingDesign]
    stiffness: PerSurface
    rolling_drag: PerSurface
    best_tyre_c: float
    tyre_life_j_n: float
    engine: EngineDesign
    driveline: DrivelineDesign
