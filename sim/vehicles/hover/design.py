"""From a hover craft's spec and tune to the figures that the solver works with."""

from typing import cast

from sim.compiler.kernel import records
from sim.vehicles.craft.design import fit_craft
from sim.vehicles.craft.limits import craft_abilities
from sim.vehicles.driving import Abilities
from sim.vehicles.hover.settings import HoverDesign
from sim.vehicles.hover.spec import HoverSpec
from sim.vehicles.parts.design import made_once
from sim.vehicles.parts.entry import Entry


@made_once
def design_hover(entry: Entry, weather: str) -> HoverDesign:
    design: HoverDesign = records(HoverDesign, 1)[0]
    hover = cast(HoverSpec, entry.car)
    fit_craft(design, entry, hover)
    design.charge_s, design.rise_s = hover.nitrous.charge_s, hover.nitrous.rise_s
    design.most_boost = hover.nitrous.power_scale - 1.0
    return design


def abilities_of(entry: Entry, weather: str) -> Abilities:
    return craft_abilities(design_hover(entry, weather))
