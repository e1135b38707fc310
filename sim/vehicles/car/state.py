"""Everything about a car that can affect its next tick."""

from typing import Annotated

from sim.physics.vector import Stored
from sim.vehicles.parts.state import Rolling, WheeledState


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


class Wheel(Rolling):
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
    jacking_n: float
    force_n: Stored  # from the ground, in body axes
    brake_impulse: float
    pressure_kpa: float
    vertical_n_m: float
    rolling_resistance: float


class CarState(WheeledState):
    steer_rad: float  # of the road wheels
    counter_steer_rad: float
    twist_rad: float
    kingpin_nm: float  # from side force and aligning torque
    geometry_nm: float  # from load and force along, through the steering axis's tilt and offset
    steady_geometry_nm: float
    abs_steps: int  # of each dial in the cockpit, from where it began
    traction_steps: int
    bias_steps: int
    tyre_force_n: Stored
    wheels: Annotated[list[Wheel], 4]
