"""What the solver reads and never changes: each car's design."""

from typing import Annotated

from sim.physics.vector import Stored
from sim.vehicles.parts.settings import RollingDesign, WheeledDesign
from sim.vehicles.parts.tyre_spec import TyreTerms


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
    nominal_pressure_kpa: float
    pressure_kpa: float  # at the compound's best temperature
    terms: TyreTerms
    is_formula_6: int
    has_combined_fit: int
    has_aligning_fit: int
    mirror: float  # 1 on the left, as its terms are, and -1 on the right
    long_summit: float
    side_summit: float


class WheelDesign(RollingDesign):
    tyre: TyreDesign
    hub_m: Stored  # the wheel's centre at rest, from the centre of mass
    scrub: float  # sideways movement per compression, which sets the roll centre
    unsprung_kg: float
    lean: float  # the sine of its tilt to the right, at rest
    lean_per_m: float  # of compression
    leaning_m: float  # how far that lowers it, which the ride height makes up for
    toe_rad: float  # to the left
    half_width_m: float
    static_compression_m: float
    travel_m: float
    spring_n_m: float
    bump_n_s_m: float
    rebound_n_s_m: float
    anti_roll_n_m: float
    handbrake_nm: float
    grip_scale: float


class CarDesign(WheeledDesign):
    wheelbase_m: float
    front_downforce_m2: float
    rear_downforce_m2: float
    steering_ratio: float
    lock_rad: float  # of the road wheels
    ackermann: float
    mechanical_trail_m: float
    caster_sin: float
    kingpin_sin: float
    scrub_radius_m: float
    compliance_rad_per_nm: float
    column_gain: float  # torque at the rim per torque about the kingpins
    bump_gain: float  # the same, for what changes quickly
    parking_nm: float
    wheels: Annotated[list[WheelDesign], 4]
