"""The free rim as calibration moves it: its abort limits, and a trace of each movement."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from calibration.force.fit import Trace
from calibration.force.free_rim import PATIENCE_S, AbortLimits, FreeRim
from drivers.clock import Clock
from drivers.safety.force_loop import ForceLoop
from drivers.safety.gate import Gate, GateState

ABORTS = AbortLimits(
    farthest_rad=math.radians(70.0),
    fastest_rad_s=9.0,
    speed_over_s=0.03,
    blind_for_s=0.2,
    longest_tick_s=0.025,  # a pulse that overruns by more has thrown the rim off its course
    recovery_s=0.5,
)
MOST_OF_PEAK = 0.6  # above this a gear or belt motor's speed limit would bend the result
STILL_FOR_S = 0.25


class MeasurementFailed(Exception):
    """The message gives the cause and what to do."""


class TooLively(MeasurementFailed):
    """The rim did more than its torque explains, so the base's rating is in doubt."""


class AngleReport(NamedTuple):
    time_ns: int
    angle_rad: float


# Waits for the next tick. Returns its time, and the encoder's reports since the one before.
Sense = Callable[[], tuple[int, list[AngleReport]]]


class MeasuredRim(FreeRim):
    def __init__(
        self, gate: Gate, clock: Clock, sense: Sense, first: AngleReport, jitter_rad: float
    ) -> None:
        """`jitter_rad` is the most that the reading of a rim at rest may change by."""
        super().__init__(clock, ABORTS, None)
        self.loop, self.jitter_rad = ForceLoop(gate, self), jitter_rad
        self.most_nm = min(0.9 * gate.cap_nm, MOST_OF_PEAK * gate.base.peak_torque_nm)
        self.trace = Trace(0)
        self.has_angle, self.reported_s = True, 0.0
        self._reported_ns, self.angle_rad = first
        self._sense = sense
        self._reports: list[AngleReport] = []

    @property
    def prompt_rad_s(self) -> float:
        """The gate's estimate of the speed, which lags less than the one for aborting."""
        return self.gate.rim.speed_rad_s

    def record(self, direction: int) -> Trace:
        self.trace = Trace(direction, sent_s=[self.time_s], sent_nm=[self.gate.sent_nm])
        return self.trace

    def tick(self, torque_nm: float = 0.0) -> None:
        now_ns, self._reports = self._sense()
        if self._look(now_ns):
            raise TooLively(
                "the rim went farther or faster than it should have. Keep clear of it, and check "
                "the rated torque that was given"
            )
        self._offer(torque_nm)
        if not self.gate.armed:
            raise MeasurementFailed(self.gate.cause or "the motor was disarmed")
        if not self.trace.sent_nm or self.sent_nm != self.trace.sent_nm[-1]:
            self.trace.sent_s.append(self.time_s)
            self.trace.sent_nm.append(self.sent_nm)

    def settle(self, damping_nm_s_per_rad: float, until_s: float = 0.0) -> None:
        """Brake, then wait slack until the rim is still and the gate is live."""
        self.record(0)
        deadline_s = self.time_s + PATIENCE_S
        recent: deque[tuple[float, float]] = deque([(self.time_s, self.angle_rad)])
        while True:
            braking = abs(self.angle_rad - recent[0][1]) > 3.0 * self.jitter_rad
            brake_nm = -damping_nm_s_per_rad * self.prompt_rad_s if braking else 0.0
            self.tick(max(-self.most_nm, min(self.most_nm, brake_nm)))
            recent.append((self.time_s, self.angle_rad))
            if self.time_s - recent[0][0] < STILL_FOR_S:
                continue
            still = abs(self.angle_rad - recent.popleft()[1]) <= self.jitter_rad
            still = still and abs(self.angle_rad - recent[len(recent) // 2][1]) <= self.jitter_rad
            if still and self.gate.state is GateState.LIVE and self.time_s >= until_s:
                return
            if self.time_s > deadline_s:
                raise MeasurementFailed(self.why_not_at_rest())

    def _read(self, now_ns: int) -> None:
        for report in self._reports:
            self._reported_ns, self.angle_rad = report
            self.reported_s = self.time_s
            self.trace.times_s.append(self._seconds(self._reported_ns))
            self.trace.angles_rad.append(self.angle_rad)
        self._path.append((self.time_s, self.angle_rad))
