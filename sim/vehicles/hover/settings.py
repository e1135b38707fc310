"""What the solver reads and never changes: each hover craft's design."""

from sim.vehicles.craft.settings import CraftDesign


class HoverDesign(CraftDesign):
    charge_s: float
    most_boost: float
    rise_s: float
