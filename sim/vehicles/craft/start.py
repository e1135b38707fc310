"""A craft's state when a drive begins, after a placing, and after a restore."""

from typing import Any

from sim.compiler.kernel import kernel
from sim.compiler.views import Ranges
from sim.maths import GRAVITY_MPS2
from sim.vehicles.craft.settings import CraftDesign
from sim.vehicles.craft.state import CraftState


def prepare(state: CraftState, air_c: float) -> None:
    state.direction, state.power_scale = 1, 1.0


@kernel
def set_floating(craft: CraftDesign, state: CraftState) -> None:
    """Settle a craft that has just been placed."""
    pose = state.recovery.target
    state.height_m, state.field = craft.height_m + pose.height_m, 1.0
    state.lift_n = craft.mass_kg * GRAVITY_MPS2
    state.ahead_mps, state.side_mps = pose.speed_mps, pose.side_speed_mps
    state.turn_rad_s, state.direction, state.renewing = pose.yaw_rate_rad_s, 1, 0
    state.side_used = state.spool = state.pad_s = state.grasp = state.damage.jolt_nm = 0.0


def index_ranges(designs: Any, states: Any, last_sample: int) -> Ranges:
    return [(states.direction, -1, 1)]
