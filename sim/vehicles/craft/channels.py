"""Writing the channels that every craft has. Those of tyres stay 0."""

import math
from typing import Any

from sim.compiler.kernel import kernel
from sim.vehicles.craft.settings import CraftDesign
from sim.vehicles.craft.state import CraftState
from sim.vehicles.parts.settings import AIR_KG_M3

IDLE_SHARE, THRUST_SHARE = 0.2, 0.35  # of the redline; speed makes up the rest


@kernel
def craft_channels(craft: CraftDesign, state: CraftState, boost: float, row: Any) -> None:
    row.hover_height_m, row.side_grip_used = state.height_m, abs(state.side_used)
    row.boost_pads, row.gear = state.pads, state.direction
    top_mps = math.sqrt(craft.thrust_n / (0.5 * AIR_KG_M3 * craft.drag_area_m2))
    revs = IDLE_SHARE + THRUST_SHARE * state.spool * (1.0 + boost) + 0.3 * state.speed_mps / top_mps
    row.engine_running = 1 - state.damage.retired
    row.engine_rpm = craft.redline_rpm * min(revs, 1.0) * row.engine_running
    row.engine_load, row.tow_bonus = state.spool, state.tow_bonus
    row.power_bonus = boost + state.tow_bonus
    for index in range(4):
        row.surface[index] = state.ground.surface
