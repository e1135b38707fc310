"""A rim that nobody holds, moved through the gate within tighter limits than the gate's own."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from calibration.force.fit import Trace
from drivers.safety.gate import Gate, GateState

FARTHEST_RAD = math.radians(70.0)
FASTEST_RAD_S = 9.0
MOST_OF_PEAK = 0.6  # above this a gear or belt motor's speed limit would bend the result
LONGEST_TICK_S = 0.025  # a pulse that overruns by more has thrown the rim off its course
RECOVERY_S = 0.5
SPEED_OVER_S = 0.03
STILL_FOR_S = 0.25
PATIENCE_S = 15.0
LIGHTEST_RIM_KG_M2 = 0.005  # an estimate: a rim that seems lighter has more torque than is thought


class MeasurementFailed(Exception):
    """The message gives the cause and what to do."""


class TooLively(MeasurementFailed):
    """The rim did more than its torque explains, so the base's rating is in doubt."""


class Stalled(Exception):
    """The gate dropped the torque, so the movement in hand proves nothing."""


class AngleReport(NamedTuple):
    time_ns: int
    angle_rad: float


# Waits for the next tick. Returns its time, and the encoder's reports since the one before.
Sense = Callable[[], tuple[int, list[AngleReport]]]


def too_light(peak_torque_nm: float) -> str:
    return (
        f"no rim is that light. Either none is fitted, or the base is stronger than "
        f"{peak_torque_nm:g} Nm and the torque cap would not hold. Check its rated torque"
    )


class FreeRim:
    def __init__(self, gate: Gate, sense: Sense, first: AngleReport, jitter_rad: float) -> None:
        """`jitter_rad` is the most that the reading of a rim at rest may change by."""
        self.gate, self.jitter_rad = gate, jitter_rad
        self.most_nm = min(0.9 * gate.cap_nm, MOST_OF_PEAK * gate.base.peak_torque_nm)
        self.time_s = self.reported_s = 0.0
        self.most_sent_nm = 0.0
        self.trace = Trace(0)
        self._sense, self._last = sense, first
        self._start_ns: int | None = None
        self._stalled_s = -RECOVERY_S
        self._path: deque[tuple[float, float]] = deque()

    @property
    def angle_rad(self) -> float:
        return self._last.angle_rad

    @property
    def speed_rad_s(self) -> float:
        return self.gate.rim.speed_rad_s

    def record(self, direction: int) -> Trace:
        self.trace = Trace(direction, sent_s=[self.time_s], sent_nm=[self.gate.sent_nm])
        return self.trace

    def push(self, torque_nm: float) -> None:
        """Spend one tick. Raises Stalled if the gate is not passing torque whole."""
        self.tick(torque_nm)
        if self.gate.state is not GateState.LIVE or self._stalled_s == self.time_s:
            raise Stalled

    def tick(self, torque_nm: float = 0.0) -> None:
        now_ns, reports = self._sense()
        start_ns = self._start_ns = now_ns if self._start_ns is None else self._start_ns
        before_s, self.time_s, trace = self.time_s, (now_ns - start_ns) / 1e9, self.trace
        if self.time_s - before_s > LONGEST_TICK_S:
            self._stalled_s = self.time_s
        for self._last in reports:
            self.reported_s = self.time_s
            trace.times_s.append((self._last.time_ns - start_ns) / 1e9)
            trace.angles_rad.append(self._last.angle_rad)
        self.gate.observe(now_ns, self.angle_rad, self._last.time_ns)
        if (too_fast := self._is_too_fast()) or abs(self.angle_rad) > FARTHEST_RAD:
            (self.gate.runaway if too_fast else self.gate.fault)(
                "the rim went farther or faster than it should have. Keep clear of it, and check "
                "the rated torque that was given"
            )
            raise TooLively(self.gate.cause)
        sent_nm = self.gate.request(torque_nm)
        self.most_sent_nm = max(self.most_sent_nm, abs(sent_nm))
        if not self.gate.armed:
            raise MeasurementFailed(self.gate.cause or "the motor was disarmed")
        if not trace.sent_nm or sent_nm != trace.sent_nm[-1]:
            trace.sent_s.append(self.time_s)
            trace.sent_nm.append(sent_nm)

    def settle(self, damping_nm_s_per_rad: float, until_s: float = 0.0) -> None:
        """Brake, then wait slack until the rim is still and the gate is live."""
        self.record(0)
        deadline_s = self.time_s + PATIENCE_S
        recent: deque[tuple[float, float]] = deque([(self.time_s, self.angle_rad)])
        while True:
            braking = abs(self.angle_rad - recent[0][1]) > 3.0 * self.jitter_rad
            brake_nm = -damping_nm_s_per_rad * self.speed_rad_s if braking else 0.0
            self.tick(max(-self.most_nm, min(self.most_nm, brake_nm)))
            recent.append((self.time_s, self.angle_rad))
            if self.time_s - recent[0][0] < STILL_FOR_S:
                continue
            still = abs(self.angle_rad - recent.popleft()[1]) <= self.jitter_rad
            still = still and abs(self.angle_rad - recent[len(recent) // 2][1]) <= self.jitter_rad
            if still and self.gate.state is GateState.LIVE and self.time_s >= until_s:
                return
            if self.time_s > deadline_s:
                raise MeasurementFailed(self._why_not_settled())

    def _is_too_fast(self) -> bool:
        """After a stall the speed has a known cause, and braking does more good than letting go."""
        path = self._path
        path.append((self.time_s, self.angle_rad))
        while len(path) > 2 and self.time_s - path[1][0] >= SPEED_OVER_S:
            path.popleft()
        speed_rad_s = abs(self.angle_rad - path[0][1]) / max(self.time_s - path[0][0], SPEED_OVER_S)
        return speed_rad_s > FASTEST_RAD_S and self.time_s - self._stalled_s >= RECOVERY_S

    def _why_not_settled(self) -> str:
        if self.gate.state is not GateState.LIVE:
            return "the computer kept stalling. Close other programs"
        return "the rim did not come to rest. Let go of it, and turn off the base's own spring"
