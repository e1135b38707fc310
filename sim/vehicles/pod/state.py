"""Everything about a pod that can affect its next tick."""

from typing import Annotated

from sim.vehicles.craft.state import CraftState


class PodEngine:
    thrust_n: float
    heat: float  # from 0, cool, to 1
    overheated: int


class PodState(CraftState):
    engines: Annotated[list[PodEngine], 2]  # left, right
    boost: float  # the share of extra thrust
    rail_n: float  # to the road's left
