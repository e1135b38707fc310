"""Everything about a car that can affect its next tick. A snapshot is these records' bytes."""

from typing import Annotated

from sim.physics.vector import Stored
from sim.vehicles.car.settings import HULL_POINTS


class SolverInputs:
    """`Controls`, quantised."""

    steer_rad: float
    throttle: float
    brake: float
    clutch: float
    handbrake: float
    shift_up: int
    shift_down: int
    gear_lever: int
    nitrous: int
    starter: int
    reset: int


class Ground:
    """The ground under one point."""

    sample: int  # where the next search starts, so a track may cross itself
    station_m: float
    offset_m: float
    height_m: float
    normal: Stored
    plane_m: float  # the normal times any point of the plane
    surface: int
    off_road: int
    gap_m: float  # to the nearest barrier; negative beyond it
    inward_x: float  # that barrier's normal
    inward_y: float
    texture_x: float  # the slope of kerb and roughness alone
    texture_y: float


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


class Body:
    position_m: Stored
    velocity_mps: Stored  # in world axes
    spin_rad_s: Stored  # in body axes, as is all below the attitude
    attitude: Annotated[list[float], 4]
    forward: Stored
    left: Stored
    up: Stored
    local_mps: Stored
    speed_mps: float
    wake: float  # the share of drag that a car ahead takes away
    tick_force_n: Stored  # from air, hull and helpers; held through a tick
    tick_torque_nm: Stored
    force_n: Stored
    torque_nm: Stored
    tyre_force_n: Stored
    frame_change_mps: Stored  # in velocity, since the frame began
    yaw_acceleration_rad_s2: float
    ground: Ground
    probe: Ground
    hull_shear_n: Annotated[list[Stored], HULL_POINTS]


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
    tow_offered: float
    tow_bonus: float  # what nitrous leaves room for
    shift_bonus_s: float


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


class Lap:
    progress_m: float
    station_m: float
    gates: int
    start_s: float
    sector_start_s: float
    last_sector_s: float
    done: int
    valid: int
    last_valid: int
    last_s: float
    best_s: float
    wheels_off: int


class Damage:
    amount: float
    tier: int
    retired: int
    impacts: int
    impact_mps: float
    impact_age_s: float
    jolt_nm: float
    pit_elapsed_s: float
    pit_left_s: float
    pit_served: int
    pit_stops: int


class Pose:
    station_m: float
    offset_m: float
    heading_rad: float  # from the track's direction
    height_m: float  # above where the car would rest
    roll_rad: float
    speed_mps: float


class Recovery:
    placing: int  # 1 asks the solver to move the car to `target`
    target: Pose
    safe: Pose
    safe_position_m: Stored
    safe_age_s: float
    frozen_ticks: int
    cooldown_s: float
    resets: int


class CarState:
    ticks: int
    inputs: SolverInputs
    last_inputs: SolverInputs
    throttle: float  # the pedals as the car takes them
    brake: float
    steer_rad: float  # of the road wheels
    counter_steer_rad: float
    twist_rad: float
    assists_acting: int
    distance_m: float
    tunes: int
    body: Body
    wheels: Annotated[list[Wheel], 4]
    engine: Engine
    driveline: Driveline
    lap: Lap
    damage: Damage
    recovery: Recovery
