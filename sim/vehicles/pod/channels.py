"""Writing a pod's channels."""

from typing import Any

from sim.compiler.kernel import kernel
from sim.maths import blend
from sim.vehicles.craft.channels import craft_channels
from sim.vehicles.parts.engine import OVERHEATED_C, WARM_C
from sim.vehicles.pod import engines
from sim.vehicles.pod.settings import PodDesign
from sim.vehicles.pod.state import PodState


@kernel
def pod_channels(pod: PodDesign, state: PodState, row: Any) -> None:
    craft_channels(pod, state, state.boost, row)
    for index in range(2):
        engine = state.engines[index]
        row.pod_thrust_n[index], row.pod_heat[index] = engine.thrust_n, engine.heat
    row.rail_force_n, row.overheated = state.rail_n, int(engines.is_overheated(state))
    row.nitrous_left = (1.0 - engines.heat(state)) * (1 - row.overheated)
    row.engine_temperature_c = blend(WARM_C, OVERHEATED_C + 5.0, engines.heat(state))
