"""What the solver reads of any craft, and never changes."""

from sim.vehicles.parts.settings import DrivenDesign


class CraftDesign(DrivenDesign):
    air_brake_area_m2: float
    pulls_down: int
    magnet_n_m: float
    damping_n_s_m: float
    side_grip: float
    side_rate_per_s: float
    lock_rad: float
    turn_rad_s2: float
    yaw_damping_per_s: float
    weathervane: float
    bank: float  # the tangent
    rim_torque_nm: float
    thrust_n: float
    reverse_n: float
    spool_s: float
    redline_rpm: float
    brake_reverses: int
