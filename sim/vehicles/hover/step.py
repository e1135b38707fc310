"""The order of work in a hover craft's frame and tick. `advance` is the solver's one entry."""

from collections.abc import Sequence
from typing import Any

from sim.channels import FRAME_S, TICKS_PER_FRAME
from sim.compiler.kernel import kernel
from sim.physics import recovery
from sim.physics.state import SolverInputs
from sim.track.course import Course, Samples
from sim.vehicles.craft import flight
from sim.vehicles.craft.start import set_floating
from sim.vehicles.hover.channels import hover_channels
from sim.vehicles.hover.settings import HoverDesign
from sim.vehicles.hover.state import HoverState
from sim.vehicles.parts.channels import shared_channels
from sim.vehicles.parts.frame import begin_frame, count_tick

PAD_CHARGES_S = 1.0


@kernel
def _boost(hover: HoverDesign, state: HoverState) -> None:
    state.used_s = max(state.used_s - PAD_CHARGES_S * (state.pads - state.pads_seen), 0.0)
    state.pads_seen = state.pads
    if state.inputs.nitrous and state.throttle > 0.5 and state.used_s < hover.charge_s:
        state.used_s = min(state.used_s + FRAME_S, hover.charge_s)
        state.boost = min(state.boost + hover.most_boost * FRAME_S / hover.rise_s, hover.most_boost)
    else:
        state.boost = 0.0


def advance(
    courses: Sequence[Course],
    road: Samples,
    designs: Sequence[HoverDesign],
    advice: Any,
    inputs: Sequence[SolverInputs],
    states: Sequence[HoverState],
    forces: Any,
    rows: Any,
    ticks: int,
) -> None:
    """Advance every craft by some ticks; by none, to carry out placings and refresh the outputs."""
    course, moving = courses[0], ticks > 0
    for number in range(len(states)):
        hover, state = designs[number], states[number]
        for _ in range(max(ticks, 1)):
            if moving and state.ticks % TICKS_PER_FRAME == 0:
                begin_frame(course, road, state, inputs[number])
                _boost(hover, state)
                flight.take_controls(hover, state, state.boost)
            free = moving and state.recovery.frozen_ticks == 0
            if moving:
                count_tick(state, inputs[number])
            if free:
                thrust_n, none = flight.engine_n(hover, state), (0.0, 0.0, 0.0)
                flight.fly(course, road, hover, state, advice[number], thrust_n, 0.0, none)
            if moving and state.ticks % TICKS_PER_FRAME == 0 and not state.recovery.placing:
                flight.end_craft_frame(course, road, state)
            if state.recovery.placing:
                state.used_s *= 1 - state.renewing
                recovery.place(course, road, hover, state)
                set_floating(hover, state)
        flight.column_forces(hover, state, 0.0, forces[number])
        if state.ticks % TICKS_PER_FRAME == 0 or not moving:
            shared_channels(course, road, hover, state, advice[number], rows[number])
            hover_channels(hover, state, rows[number])
