"""A pod's two engines: they steer it by pulling unequally, and boost heats them."""

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.physics import collision
from sim.vehicles.craft import flight
from sim.vehicles.pod.settings import PodDesign
from sim.vehicles.pod.state import PodState

BOOST_RISES_S = 0.3
CRIPPLED = 0.5  # of its thrust, while an engine is overheated
RECOVERS_AT = 0.4  # of the heat
OVERHEATING_HARM = 0.04  # of the damage that totals it


@kernel
def is_overheated(state: PodState) -> bool:
    return state.engines[0].overheated + state.engines[1].overheated > 0


@kernel
def heat(state: PodState) -> float:
    return max(state.engines[0].heat, state.engines[1].heat)


@kernel
def tend_engines(pod: PodDesign, state: PodState) -> None:
    """Once a frame: boost, heat and cooling. The engine that pulls harder heats sooner."""
    most = pod.boost_scale - 1.0
    boosts = state.inputs.nitrous and state.throttle > 0.5 and not is_overheated(state)
    state.boost = min(state.boost + most * FRAME_S / BOOST_RISES_S, most) if boosts else 0.0
    for index in range(2):
        engine = state.engines[index]
        if boosts:
            share = 1.0 + (2.0 * index - 1.0) * pod.steering_share * flight.steering(pod, state)
            engine.heat = min(engine.heat + share * FRAME_S / pod.overheats_in_s, 1.0)
        else:
            engine.heat = max(engine.heat - (2.0 - state.spool) * FRAME_S / pod.cools_in_s, 0.0)
        if engine.heat == 1.0 and not engine.overheated:
            engine.overheated = 1
            collision.harm(pod, state, OVERHEATING_HARM)
        elif engine.heat < RECOVERS_AT:
            engine.overheated = 0


@kernel
def pull(pod: PodDesign, state: PodState) -> tuple[float, float]:
    """Set each engine's thrust for a tick, and return their sum and their torque to the left."""
    left, right = state.engines[0], state.engines[1]
    half_n = 0.5 * flight.engine_n(pod, state)
    moved_n = abs(half_n) * pod.steering_share * flight.steering(pod, state)
    left.thrust_n = (half_n - moved_n) * (CRIPPLED if left.overheated else 1.0)
    right.thrust_n = (half_n + moved_n) * (CRIPPLED if right.overheated else 1.0)
    return left.thrust_n + right.thrust_n, 0.5 * pod.apart_m * (right.thrust_n - left.thrust_n)
