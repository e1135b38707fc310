"""A rim that nobody holds, moved by the force loop within tighter limits than the gate's own.

Calibration and cert each bring their own devices and figures. Angles and torques are positive to
the left, and times are in seconds since the start.
"""

import math
from abc import ABC, abstractmethod
from collections import deque
from typing import NamedTuple

from drivers.clock import Clock
from drivers.safety.force_loop import Force, ForceLoop, RimState
from drivers.safety.gate import Gate, GateState

# Even where the driver takes more: the gate's slew limit then passes a step of 2 Nm in one piece.
TICKS_PER_S = 480
PATIENCE_S = 15.0
LIGHTEST_RIM_KG_M2 = 0.005  # an estimate: a rim that seems lighter has more torque than is thought
KEPT_STALLING = "the computer kept stalling. Close other programs"


class Stalled(Exception):
    """The torque was not what a movement asked for, so the movement proves nothing."""


class AbortLimits(NamedTuple):
    farthest_rad: float
    fastest_rad_s: float
    speed_over_s: float
    blind_for_s: float  # of driving the rim without a report
    longest_tick_s: float  # a longer one is a stall
    # After a stall the speed has a known cause, and braking does more good than letting go.
    recovery_s: float = 0.0


class FreeRim(ABC):
    """A tick is one `_look` and one `_offer`."""

    def __init__(self, clock: Clock, aborts: AbortLimits, start_ns: int | None) -> None:
        """Without `start_ns`, time starts at the first tick."""
        self.aborts = aborts
        self.loop: ForceLoop | None = None  # while the motor is open
        self.has_angle = False
        self.time_s = self.angle_rad = self.speed_rad_s = 0.0
        self.reported_s = -math.inf  # when the rim last reported
        self.sent_nm = self.most_sent_nm = 0.0
        self.must_move_nm = math.inf  # more than this with no report means that we are blind
        self._clock, self._start_ns = clock, start_ns
        self._reported_ns = 0
        self._asked_nm = self._weak_s = 0.0
        self._stalled_s = -math.inf
        self._path: deque[tuple[float, float]] = deque()

    @property
    def gate(self) -> Gate:
        assert self.loop is not None
        return self.loop.gate

    @abstractmethod
    def tick(self, torque_nm: float = 0.0) -> None:
        """Spend one tick under a torque, and raise if the motor was stopped."""

    @abstractmethod
    def _read(self, now_ns: int) -> None:
        """Take the angle and its time from the devices, and add it to the path."""

    def push(self, torque_nm: float) -> None:
        """Spend one tick. Raises Stalled if the gate is not passing torque whole."""
        self.tick(torque_nm)
        if self.gate.state is not GateState.LIVE or self._stalled_s == self.time_s:
            raise Stalled

    def force(self, now_ns: int, rim: RimState) -> Force:
        return Force(now_ns, self._asked_nm)

    def is_blind(self, driven_since_s: float) -> bool:
        return self.time_s - max(self.reported_s, driven_since_s) > self.aborts.blind_for_s

    def why_not_at_rest(self) -> str:
        if self.gate.waiting_for == "guardian":
            return "the guardian did not start. `rig doctor` may say why"
        if self.gate.state is not GateState.LIVE:
            return KEPT_STALLING
        return "the rim did not come to rest. Let go of it, and turn off the base's own spring"

    def _seconds(self, time_ns: int) -> float:
        if self._start_ns is None:
            self._start_ns = time_ns
        return (time_ns - self._start_ns) / 1e9

    def _offer(self, torque_nm: float) -> None:
        assert self.loop is not None
        self._asked_nm = torque_nm
        self.sent_nm = self.loop.act()
        self.most_sent_nm = max(self.most_sent_nm, abs(self.sent_nm))
        if abs(self.sent_nm) <= self.must_move_nm:
            self._weak_s = self.time_s

    def _look(self, now_ns: int) -> bool:
        """Fault the gate at any abort limit. Return whether the rim went too far or too fast."""
        before_s, self.time_s = self.time_s, self._seconds(now_ns)
        if self.time_s - before_s > self.aborts.longest_tick_s:
            self._stalled_s = self.time_s
        self._read(now_ns)
        self._estimate_speed()
        if self.loop is None:
            return False
        was_armed = self.gate.armed
        self.loop.observe(now_ns, self.angle_rad if self.has_angle else None, self._reported_ns)
        return was_armed and self._enforce_aborts()

    def _estimate_speed(self) -> None:
        path, over_s = self._path, self.aborts.speed_over_s
        if self.time_s - self.reported_s > 3.0 * over_s:
            self.speed_rad_s = 0.0
        elif len(path) > 1:
            while len(path) > 2 and path[-1][0] - path[1][0] >= over_s:
                path.popleft()
            self.speed_rad_s = (path[-1][1] - path[0][1]) / max(path[-1][0] - path[0][0], over_s)

    def _enforce_aborts(self) -> bool:
        gate, aborts = self.gate, self.aborts
        recovered = self.time_s - self._stalled_s >= aborts.recovery_s
        if self._clock.was_suspended():
            gate.fault("the computer slept")
        elif recovered and abs(self.speed_rad_s) > aborts.fastest_rad_s:
            most_deg_s = math.degrees(aborts.fastest_rad_s)
            gate.runaway(f"the rim went over {most_deg_s:g} degrees a second")
            return True
        elif abs(self.angle_rad) > aborts.farthest_rad:
            gate.fault(f"the rim went past {math.degrees(aborts.farthest_rad):.0f} degrees")
            return True
        elif recovered and self.sent_nm and self.is_blind(self._weak_s):
            gate.fault(
                "the rim was driven but reported no movement. It is held, or has gone silent"
            )
        return False


def too_light(peak_torque_nm: float) -> str:
    return (
        f"no rim is that light. Either none is fitted, or the base is stronger than "
        f"{peak_torque_nm:g} Nm and the torque cap would not hold. Check its rated torque"
    )
