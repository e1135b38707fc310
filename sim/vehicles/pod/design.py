"""From a pod's spec and tune to the figures that the solver works with."""

from typing import cast

import msgspec

from sim.compiler.kernel import records
from sim.vehicles.craft.design import fit_craft
from sim.vehicles.craft.limits import craft_abilities
from sim.vehicles.driving import Abilities
from sim.vehicles.parts.design import made_once
from sim.vehicles.parts.entry import Entry
from sim.vehicles.pod.settings import PodDesign
from sim.vehicles.pod.spec import PodSpec


@made_once
def design_pod(entry: Entry, weather: str) -> PodDesign:
    design: PodDesign = records(PodDesign, 1)[0]
    pod = cast(PodSpec, entry.car)
    fit_craft(design, entry, pod)
    for name, value in msgspec.structs.asdict(pod.engines).items():
        setattr(design, name, value)
    design.attraction_n_m, design.reach_m = pod.rails.attraction_n_m, pod.rails.reach_m
    design.rail_damping_n_s_m = pod.rails.damping_n_s_m
    return design


def abilities_of(entry: Entry, weather: str) -> Abilities:
    return craft_abilities(design_pod(entry, weather))
