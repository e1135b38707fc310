"""A pod racer's file."""

from typing import Annotated, ClassVar

from sim.formats.schema import Spec, within
from sim.vehicles.craft.spec import CraftSpec
from sim.vehicles.parts.look import Look


class Engines(Spec, frozen=True, kw_only=True):
    apart_m: Annotated[float, within(0.8, 3.5, "m", "between the two engines' centres")] = 2.2
    steering_share: Annotated[
        float, within(0, 0.5, "", "of its thrust that full lock moves to the outer engine")
    ] = 0.25
    boost_scale: Annotated[float, within(1, 1.38, "", "thrust on boost")] = 1.38
    overheats_in_s: Annotated[float, within(1, 60, "s", "on boost, from cool")] = 7.0
    cools_in_s: Annotated[float, within(1, 60, "s", "from overheated, at full throttle")] = 12.0


class Rails(Spec, frozen=True, kw_only=True):
    """The road's two edges."""

    attraction_n_m: Annotated[
        float, within(0, 5000, "N/m", "pull per metre that one rail is further than the other")
    ] = 250.0
    damping_n_s_m: Annotated[float, within(0, 1e4, "N s/m", "per speed across the road")] = 1000.0
    reach_m: Annotated[float, within(5, 50, "m", "beyond which a rail is not felt")] = 24.0


class PodSpec(CraftSpec, frozen=True, kw_only=True, tag_field="kind", tag="pod"):
    usual_handling: ClassVar[str] = "pod-racer"

    engines: Engines = Engines()
    rails: Rails = Rails()
    look: Look = Look(chassis="pod-racer")
