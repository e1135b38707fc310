"""What the games do to one vehicle, in a world that holds it alone."""

from collections.abc import Sequence

from sim.objects.state import Exposure
from sim.objects.step import expose
from sim.physics.state import Bodies, BodyDesigns
from sim.race.games.stunts import STEERS_AFTER_S, steer_in_air
from sim.track.course import Course


def play_alone(
    courses: Sequence[Course],
    designs: BodyDesigns,
    bodies: Bodies,
    exposures: Sequence[Exposure],
    has_stunts: int,
) -> None:
    """Boosts, punctures, landings and steering in the air, as the games have them."""
    body, slick = bodies[0], bodies[0].slick
    expose(courses[0], designs[0], body, exposures[0])
    body.slick = slick  # No channel tells of oil, so this is the caller's to set.
    if has_stunts and exposures[0].air_s > STEERS_AFTER_S:
        steer_in_air(body)
