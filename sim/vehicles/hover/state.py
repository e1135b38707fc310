"""Everything about a hover craft that can affect its next tick."""

from sim.vehicles.craft.state import CraftState


class HoverState(CraftState):
    used_s: float  # of its charge, which each boost pad tops up
    boost: float  # the share of extra thrust
    pads_seen: int
