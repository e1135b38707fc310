"""A hover craft's file."""

from typing import ClassVar

from sim.vehicles.craft.spec import CraftSpec
from sim.vehicles.parts.look import Look
from sim.vehicles.parts.spec import Nitrous


class HoverSpec(CraftSpec, frozen=True, kw_only=True, tag_field="kind", tag="hover"):
    usual_handling: ClassVar[str] = "anti-grav"

    nitrous: Nitrous = Nitrous()
    look: Look = Look(chassis="hover-craft")
