"""Writing a hover craft's channels."""

from typing import Any

from sim.compiler.kernel import kernel
from sim.vehicles.craft.channels import craft_channels
from sim.vehicles.craft.flight import engine_n
from sim.vehicles.hover.settings import HoverDesign
from sim.vehicles.hover.state import HoverState
from sim.vehicles.parts.engine import WARM_C


@kernel
def hover_channels(hover: HoverDesign, state: HoverState, row: Any) -> None:
    craft_channels(hover, state, state.boost, row)
    row.thrust_n = engine_n(hover, state)
    row.nitrous_left = (hover.charge_s - state.used_s) / max(hover.charge_s, 1e-9)
    row.engine_temperature_c = WARM_C
