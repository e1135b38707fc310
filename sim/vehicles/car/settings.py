"""What the solver reads and never changes: the course, and each car's design."""

from collections.abc import Sequence
from typing import Annotated

from sim.channels import ASSISTS, FRAME_HZ, SURFACES, TICK_HZ
from sim.controls import MAX_GEARS
from sim.physics.vector import Stored

FRAME_S = 1.0 / FRAME_HZ
TICK_S = 1.0 / TICK_HZ
STEPS_PER_TICK = 2
STEP_S = TICK_S / STEPS_PER_TICK
AIR_KG_M3 = 1.2
STOPPED_MPS = 0.6
MAX_TORQUE_POINTS = 24
HULL_POINTS = 8

AUTOMATIC, SEQUENTIAL, H_PATTERN = range(3)
(
    ABS, TRACTION, STABILITY, STEERING, AUTO_BRAKE, RACING_LINE, CORNER_SUGGESTION, ANTI_SPIN,
    COUNTER_STEER,
) = (1 << bit for bit in range(len(ASSISTS)))  # fmt: skip

PerSurface = Annotated[list[float], len(SURFACES)]


class Sample:
    """One sample of a `Road`, whose fields these are, and the racing line's offset there."""

    x_m: float
    y_m: float
    z_m: float
    normal_x: float
    normal_y: float
    cross_slope: float
    left_m: float
    right_m: float
    kerb_left_m: float
    kerb_right_m: float
    barrier_left_m: float
    barrier_right_m: float
    surface: int
    verge_left: int
    verge_right: int
    line_offset_m: float


Samples = Sequence[Sample]


class Advice:
    """What the assists tell one car at one sample."""

    speed_mps: float
    corner_distance_m: float
    corner_speed_mps: float
    corner_turn: int


class Course:
    closed: int
    spacing_m: float
    first_station_m: float
    length_m: float
    sectors: int
    gates_per_sector: int
    pit_station_m: float
    pit_offset_m: float
    pit_length_m: float  # 0 without a pit
    pit_width_m: float
    kerb_slope: float
    ridge_m: float
    roughness_m: PerSurface
    seed: int
    air_c: float


class TyreDesign:
    """A `TyreSpec`, and the values of B times slip at which its two curves peak."""

    nominal_load_n: float
    vertical_n_m: float
    rolling_resistance: float
    long_peak: float
    long_peak_load: float
    long_shape: float
    long_curvature: float
    long_curvature_load: float
    long_curvature_load2: float
    long_curvature_drive: float
    long_stiffness: float
    long_stiffness_load: float
    long_stiffness_exponent: float
    long_relaxation_m: float
    side_peak: float
    side_peak_load: float
    side_shape: float
    side_curvature: float
    side_curvature_load: float
    side_curvature_sign: float
    side_stiffness: float
    side_stiffness_load: float
    side_stiffness_shape: float
    side_relaxation_m: float
    trail_m: float
    long_summit: float
    side_summit: float


class WheelDesign:
    tyre: TyreDesign
    hub_m: Stored  # the wheel's centre at rest, from the centre of mass
    scrub: float  # sideways movement per compression, which sets the roll centre
    radius_m: float
    half_width_m: float
    inertia_kg_m2: float
    static_load_n: float
    static_compression_m: float
    travel_m: float
    spring_n_m: float
    bump_n_s_m: float
    rebound_n_s_m: float
    anti_roll_n_m: float
    brake_nm: float
    handbrake_nm: float
    brake_j_k: float
    drive_share: float
    grip_scale: float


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


class DamageDesign:
    cosmetic: int
    most_visible: int
    harmless_mps: float
    totalling_mps: float
    thresholds: Annotated[list[float], 4]
    power_loss: Annotated[list[float], 5]


class CarDesign:
    mass_kg: float
    inertia_kg_m2: Stored
    inverse_inertia: Stored
    height_m: float  # of the centre of mass, at rest
    wheelbase_m: float
    drag_area_m2: float
    front_downforce_m2: float
    rear_downforce_m2: float
    hull_m: Annotated[list[Stored], HULL_POINTS]
    hull_radius_m: float
    steering_ratio: float
    lock_rad: float  # of the road wheels
    ackermann: float
    mechanical_trail_m: float
    column_gain: float  # torque at the rim per torque about the kingpins
    parking_nm: float
    grip: PerSurface  # of this compound in this weather
    stiffness: PerSurface
    rolling_drag: PerSurface
    best_tyre_c: float
    tyre_life_j_n: float
    wheels: Annotated[list[WheelDesign], 4]
    engine: EngineDesign
    driveline: DrivelineDesign
    handling: HandlingDesign
    damage: DamageDesign
