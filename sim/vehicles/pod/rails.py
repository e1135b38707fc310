"""The pull that centres a pod between the road's edges."""

from sim.compiler.kernel import kernel
from sim.physics.vector import Vec, dot, get, scale, unit
from sim.track.course import Samples
from sim.vehicles.pod.settings import PodDesign
from sim.vehicles.pod.state import PodState


@kernel
def centre(road: Samples, pod: PodDesign, state: PodState) -> Vec:
    """Return the rails' force in world axes. A pod that is parked is left where it is."""
    here, offset_m = road[state.ground.sample], state.ground.offset_m
    left_error_m = min(here.left_m - offset_m, pod.reach_m)
    right_error_m = min(here.right_m + offset_m, pod.reach_m)
    across = (here.normal_x, here.normal_y, 0.0)
    state.rail_n = (left_error_m - right_error_m) * pod.attraction_n_m
    if min(left_error_m, right_error_m) < pod.reach_m:
        state.rail_n -= dot(get(state.velocity_mps), across) * pod.rail_damping_n_s_m
    parked = max(state.brake, state.inputs.handbrake) * max(1.0 - 0.2 * state.speed_mps, 0.0)
    state.rail_n *= state.field * (1.0 - parked)
    return scale(unit((across[0], across[1], here.cross_slope)), state.rail_n)
