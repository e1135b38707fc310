"""What makes the force of a drive. A new source is a file of its own and one line of SOURCES."""

from collections.abc import Callable

from drivers.safety.force_loop import ForceSource, SummedSource
from rig.ffb.feedback import Feedback

# Each is given a player's own feedback, which knows the car, and returns that player's source.
SOURCES: dict[str, Callable[[Feedback], ForceSource]] = {
    "vehicle": lambda feedback: feedback,
}


def summed_sources(feedback: Feedback, other: ForceSource | None = None) -> ForceSource:
    sources = [make(feedback) for make in SOURCES.values()] + ([other] if other else [])
    return sources[0] if len(sources) == 1 else SummedSource(sources)
