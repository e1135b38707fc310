"""The one tick around the gate: the rim's newest angle in, a source's force out.

It knows no world, and runs at the wheel's pace rather than its source's. A force's stiffness and
damping are worked out here at the newest angle, so a slow source still feels continuous.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from drivers.safety.gate import RAMP_NS, Gate

LONGEST_WAIT_NS = 2_000_000
# Beating the guardian proves that this loop lives, not that its source does.
STALE_AFTER_NS, STALE_FADE_NS = 100_000_000, 50_000_000


class RimState(NamedTuple):
    angle_rad: float = 0.0
    speed_rad_s: float = 0.0
    hands_off: bool = False


class Force(NamedTuple):
    """Torques are in Nm at the rim, positive to the left."""

    made_ns: int
    torque_nm: float = 0.0
    centre_rad: float = 0.0
    stiffness_nm_per_rad: float = 0.0
    damping_nm_s_per_rad: float = 0.0
    impact_nm: float = 0.0  # kept apart, since the gate limits it by itself

    def steady_nm(self, rim: RimState) -> float:
        spring_nm = self.stiffness_nm_per_rad * (self.centre_rad - rim.angle_rad)
        return self.torque_nm + spring_nm - self.damping_nm_s_per_rad * rim.speed_rad_s


class ForceSource(Protocol):
    def force(self, now_ns: int, rim: RimState) -> Force:
        """Return the newest force, without ever waiting."""


class SummedSource:
    """Several sources as one. Each fades by its own age."""

    def __init__(self, sources: Sequence[ForceSource]) -> None:
        self._sources = sources

    def force(self, now_ns: int, rim: RimState) -> Force:
        forces = [source.force(now_ns, rim) for source in self._sources]
        shared = [(_freshness(now_ns - force.made_ns), force) for force in forces]
        return Force(
            max(force.made_ns for force in forces),
            sum(share * force.steady_nm(rim) for share, force in shared),
            impact_nm=sum(share * force.impact_nm for share, force in shared),
        )


class ForceLoop:
    """A tick is `observe`, then `act`. Its owner reads the devices, and does the waiting."""

    def __init__(self, gate: Gate, source: ForceSource) -> None:
        self.gate, self.source = gate, source
        self.deadline_ns = 0  # of the next tick, if no report comes first
        self._reported_ns: int | None = None
        self._now_ns = self._step_ns = 0
        self._freshness = 1.0

    def is_due(self, now_ns: int, reported_ns: int) -> bool:
        """Whether it is time, or there is a new report and the kernel driver would take an answer.

        It does not wake for the driver's turn alone, which would put its ticks out of step with the
        reports for good.
        """
        is_new = reported_ns != self._reported_ns
        return now_ns >= self.deadline_ns or (is_new and now_ns >= self.gate.next_turn_ns)

    def tick(self, now_ns: int, angle_rad: float | None, reported_ns: int) -> None:
        self.observe(now_ns, angle_rad, reported_ns)
        self.act()

    def observe(self, now_ns: int, angle_rad: float | None, reported_ns: int) -> None:
        self._step_ns, self._now_ns = now_ns - self._now_ns, now_ns
        self._reported_ns, self.deadline_ns = reported_ns, now_ns + LONGEST_WAIT_NS
        self.gate.observe(now_ns, angle_rad, reported_ns)

    def act(self) -> float:
        """Return the torque that the motor has now."""
        gate, now_ns = self.gate, self._now_ns
        rim = RimState(gate.rim.angle_rad, gate.rim.speed_rad_s, gate.hands.hands_off)
        force = self.source.force(now_ns, rim)
        share = self._follow_age(now_ns - force.made_ns)
        return gate.request(force.steady_nm(rim), force.impact_nm, share)

    def _follow_age(self, age_ns: int) -> float:
        """Return the share of the force to pass. It falls quickly, and comes back as a ramp."""
        self._freshness = min(_freshness(age_ns), self._freshness + max(self._step_ns, 0) / RAMP_NS)
        return self._freshness


def _freshness(age_ns: int) -> float:
    return min(max(1.0 - (age_ns - STALE_AFTER_NS) / STALE_FADE_NS, 0.0), 1.0)
