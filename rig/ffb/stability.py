"""How stiff a spring and how much damping a wheel can be given before it rings."""

from typing import NamedTuple

from drivers.safety.force_loop import LONGEST_WAIT_NS
from drivers.safety.gate import Base
from drivers.safety.rim_motion import SPEED_SPAN_NS


class Stability(NamedTuple):
    stiffest_nm_per_rad: float
    most_damping_nm_s_per_rad: float

    @classmethod
    def of(cls, base: Base, spring_damping_nm_s_per_rad: float) -> "Stability":
        """Return the limits with a margin of two, for a spring that comes with this damping.

        Behind a delay d, damping b on an inertia J rings above b = pi J / 2 d, and a spring k
        acts as a negative damping of k d.
        """
        holds_s = 0.5 / base.policy.updates_per_s + 0.5 * (LONGEST_WAIT_NS + SPEED_SPAN_NS) / 1e9
        delay_s = base.mechanics.delay_s + holds_s
        most_damping = 0.75 * base.mechanics.least_inertia_kg_m2 / delay_s
        return cls(0.5 * min(spring_damping_nm_s_per_rad, most_damping) / delay_s, most_damping)
