"""Everything about any craft that can affect its next tick."""

from sim.vehicles.parts.state import Driven


class CraftState(Driven):
    height_m: float  # along the road's normal
    lift_n: float
    field: float  # 1 near the road, and 0 out of its reach
    ahead_mps: float  # in the road's plane, as are the next two
    side_mps: float
    turn_rad_s: float
    side_used: float  # the share of its side grip, to the left
    spool: float  # the share of full thrust
    power_scale: float
    reversing_s: float
    pad_s: float  # for which a boost pad still pushes
    pads: int
    grasp: float  # the share of the steady force that reaches the rim: 0 in a crash
