"""The assist that lifts and brakes for corners."""

from collections.abc import Sequence

from sim.compiler.kernel import kernel
from sim.maths import clamp
from sim.vehicles.driving import Advice
from sim.vehicles.parts.settings import AUTO_BRAKE, DrivenDesign
from sim.vehicles.parts.state import Driven


@kernel
def auto_brake(
    design: DrivenDesign, state: Driven, advice: Sequence[Advice]
) -> tuple[float, float]:
    """Return the throttle and the brake that it leaves."""
    if design.handling.assists & AUTO_BRAKE and state.local_mps.x > 4.0:
        excess_mps = state.speed_mps - advice[state.ground.sample].speed_mps
        if excess_mps > -1.0:
            state.assists_acting |= AUTO_BRAKE
            brake = max(state.brake, min(0.6 * excess_mps, 1.0))
            return state.throttle * clamp(-excess_mps, 0.0, 1.0), brake
    return state.throttle, state.brake
