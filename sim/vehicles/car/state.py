"""Everything about a car that can affect its next tick."""

from typing import Annotated

from sim.physics.state import Body, Ground
from sim.physics.vector import Stored
from sim.vehicles.parts.state import Driveline, Engine


class Curve:
    """One direction's Magic Formula at the present load and on the present ground."""

    friction: float
    stiffness_b: float
    shape_c: float
    curvature_e: float
    curvature_skew: float  # taken from it on the positive side, and added on the other
    slip_shift: float
    force_shift: float  # per load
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
    more_load: float  # the change over the nominal load
    more_pressure: float
    sharpness: float  # how much the ground shortens every slip of the fit
    grip: float
    steer_rad: float
    yield_rad: float  # the part of it that the linkage gives
    axle: Stored
    lean: float  # the sine of its tilt to the right, from the ground
    spin_rad_s: float
    ground_speed_mps: float
    compression_m: float
    compression_mps: float
    jacking_n: float
    force_n: Stored  # from the ground, in body axes
    load_n: float
    combined_slip: float
    aligning_nm: float
    brake_nm: float
    withheld: float  # the share of the brake that ABS holds back
    drag_nm: float
    brake_impulse: float
    sliding_j: float
    condition: float
    temperature_c: float
    pressure_kpa: float
    vertical_n_m: float
    rolling_resistance: float
    wear: float
    brake_temperature_c: float


class CarState(Body):
    steer_rad: float  # of the road wheels
    counter_steer_rad: float
    twist_rad: float
    kingpin_nm: float  # from side force and aligning torque
    geometry_nm: float  # from load and force along, through the steering axis's tilt and offset
    steady_geometry_nm: float
    assists_acting: int
    abs_steps: int  # of each dial in the cockpit, from where it began
    traction_steps: int
    bias_steps: int
    tyre_force_n: Stored
    wheels: Annotated[list[Wheel], 4]
    engine: Engine
    driveline: Driveline
