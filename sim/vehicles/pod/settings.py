"""What the solver reads and never changes: each pod's design."""

from sim.vehicles.craft.settings import CraftDesign


class PodDesign(CraftDesign):
    """Its own fields are those of `Engines` and `Rails`."""

    apart_m: float
    steering_share: float
    boost_scale: float
    overheats_in_s: float
    cools_in_s: float
    attraction_n_m: float
    rail_damping_n_s_m: float
    reach_m: float
