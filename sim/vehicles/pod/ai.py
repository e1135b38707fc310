"""The AI in a pod. It boosts in bursts, and lets the engines cool between them."""

from collections.abc import Sequence
from typing import Any

from sim.track.course import Course, Samples
from sim.vehicles.craft.ai import pilot
from sim.vehicles.craft.flight import engine_n
from sim.vehicles.driving import Mind, Skill
from sim.vehicles.pod.engines import heat
from sim.vehicles.pod.settings import PodDesign
from sim.vehicles.pod.state import PodState

BOOSTS_BELOW_HEAT, LIFTS_AT_HEAT = 0.45, 0.88


def drive(
    courses: Sequence[Course],
    road: Samples,
    lanes: Any,
    designs: Sequence[PodDesign],
    states: Sequence[PodState],
    skills: Sequence[Skill],
    minds: Sequence[Mind],
    rooms: Any,
    drifts: int,
) -> None:
    """Set every mind's wish for the next frame, within the `Room` that traffic leaves it."""
    for n in range(len(states)):
        pod, state, skill, mind = designs[n], states[n], skills[n], minds[n]
        own, room = lanes[skill.lane_set], (rooms[n, 0], rooms[n, 1], rooms[n, 2], rooms[n, 3])
        engines_nm = 0.5 * pod.apart_m * pod.steering_share * engine_n(pod, state)
        turn_rad_s2 = pod.turn_rad_s2 + abs(engines_nm) / pod.inertia_kg_m2.z
        is_open = pilot(
            courses[0], road, own, pod, state, skill, mind, room, state.rail_n, turn_rad_s2
        )
        most_heat = LIFTS_AT_HEAT if state.inputs.nitrous else BOOSTS_BELOW_HEAT
        mind.wish.nitrous = int(is_open and heat(state) < most_heat)
