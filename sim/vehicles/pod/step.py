"""The order of work in a pod's frame and tick. `advance` is the solver's one entry."""

from collections.abc import Sequence
from typing import Any

from sim.channels import TICKS_PER_FRAME
from sim.physics import recovery
from sim.physics.state import SolverInputs
from sim.track.course import Course, Samples
from sim.vehicles.craft import flight
from sim.vehicles.craft.start import set_floating
from sim.vehicles.parts.channels import shared_channels
from sim.vehicles.parts.frame import begin_frame, count_tick
from sim.vehicles.pod import engines, rails
from sim.vehicles.pod.channels import pod_channels
from sim.vehicles.pod.settings import PodDesign
from sim.vehicles.pod.state import PodState


def advance(
    courses: Sequence[Course],
    road: Samples,
    designs: Sequence[PodDesign],
    advice: Any,
    inputs: Sequence[SolverInputs],
    states: Sequence[PodState],
    forces: Any,
    rows: Any,
    ticks: int,
) -> None:
    """Advance every pod by some ticks; by none, to carry out placings and refresh the outputs."""
    course, moving = courses[0], ticks > 0
    for number in range(len(states)):
        pod, state = designs[number], states[number]
        for _ in range(max(ticks, 1)):
            if moving and state.ticks % TICKS_PER_FRAME == 0:
                begin_frame(course, road, state, inputs[number])
                engines.tend_engines(pod, state)
                flight.take_controls(pod, state, state.boost)
            free = moving and state.recovery.frozen_ticks == 0
            if moving:
                count_tick(state, inputs[number])
            if free:
                (thrust_n, yaw_nm), rail_n = (
                    engines.pull(pod, state),
                    rails.centre(road, pod, state),
                )
                flight.fly(course, road, pod, state, advice[number], thrust_n, yaw_nm, rail_n)
            if moving and state.ticks % TICKS_PER_FRAME == 0 and not state.recovery.placing:
                flight.end_craft_frame(course, road, state)
            if state.recovery.placing:
                for index in range(2 * state.renewing):
                    state.engines[index].heat, state.engines[index].overheated = 0.0, 0
                recovery.place(course, road, pod, state)
                set_floating(pod, state)
                state.rail_n = 0.0
        flight.column_forces(pod, state, state.rail_n, forces[number])
        if state.ticks % TICKS_PER_FRAME == 0 or not moving:
            shared_channels(course, road, pod, state, advice[number], rows[number])
            pod_channels(pod, state, rows[number])
