"""The AI in a hover craft."""

from collections.abc import Sequence
from typing import Any

from sim.track.course import Course, Samples
from sim.vehicles.craft.ai import pilot
from sim.vehicles.driving import Mind, Skill
from sim.vehicles.hover.settings import HoverDesign
from sim.vehicles.hover.state import HoverState


def drive(
    courses: Sequence[Course],
    road: Samples,
    lanes: Any,
    designs: Sequence[HoverDesign],
    states: Sequence[HoverState],
    skills: Sequence[Skill],
    minds: Sequence[Mind],
    rooms: Any,
    drifts: int,
) -> None:
    """Set every mind's wish for the next frame, within the `Room` that traffic leaves it."""
    for n in range(len(states)):
        hover, state, skill, mind = designs[n], states[n], skills[n], minds[n]
        own, room = lanes[skill.lane_set], (rooms[n, 0], rooms[n, 1], rooms[n, 2], rooms[n, 3])
        is_open = pilot(
            courses[0], road, own, hover, state, skill, mind, room, 0.0, hover.turn_rad_s2
        )
        mind.wish.nitrous = int(is_open)
