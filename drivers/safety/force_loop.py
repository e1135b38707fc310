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


class Freshness:
    """The share of one source's force to pass. It falls quickly, and comes back as a ramp."""

    def __init__(self) -> None:
        self._share, self._now_ns = 1.0, 0

    def share(self, now_ns: int, force: Force) -> float:
        step_ns, self._now_ns = max(now_ns - self._now_ns, 0), now_ns
        most = 1.0 - (now_ns - force.made_ns - STALE_AFTER_NS) / STALE_FADE_NS
        self._share = max(min(most, self._share + step_ns / RAMP_NS, 1.0), 0.0)
        return self._share


class SummedSource:
    """Several sources as one. Each fades, and ramps in again, by its own age."""

    def __init__(self, sources: Sequence[ForceSource]) -> None:
        self._sources = [(source, Freshness()) for source in sources]

    def force(self, now_ns: int, rim: RimState) -> Force:
        steady_nm = impact_nm = 0.0
        made_ns = []
        for source, freshness in self._sources:
            force = source.force(now_ns, rim)
            share = freshness.share(now_ns, force)
            steady_nm += share * force.steady_nm(rim)
            impact_nm += share * force.impact_nm
            made_ns.append(force.made_ns)
        return Force(max(made_ns), steady_nm, impact_nm=impact_nm)


class ForceLoop:
    """A tick is `observe`, then `act`. Its owner reads the devices, and does the waiting."""

    def __init__(self, gate: Gate, source: ForceSource) -> None:
        self.gate, self.source = gate, source
        self.asked_nm = 0.0
        self.deadline_ns = 0  # of the next tick, if no report comes first
        self._reported_ns: int | None = None
        self._now_ns, self._freshness = 0, Freshness()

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
        self._now_ns = now_ns
        self._reported_ns, self.deadline_ns = reported_ns, now_ns + LONGEST_WAIT_NS
        self.gate.observe(now_ns, angle_rad, reported_ns)

    def act(self) -> float:
        """Return the torque that the motor has now."""
        gate, now_ns = self.gate, self._now_ns
        rim = RimState(gate.rim.angle_rad, gate.rim.speed_rad_s, gate.hands.hands_off)
        force = self.source.force(now_ns, rim)
        steady_nm = force.steady_nm(rim)
        self.asked_nm = steady_nm + force.impact_nm
        return gate.request(steady_nm, force.impact_nm, self._freshness.share(now_ns, force))
