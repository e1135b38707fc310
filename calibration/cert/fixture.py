"""A shaft that is locked through a torque sensor: the only way that cert passes 3 Nm.

The torque still goes through the gate, whose rule holds here too: above 3 Nm only while something
is seen to resist it. A locked encoder has nothing to report, so the sensor's readings stand in as
the sign of life, and without them the gate itself lets the torque sag.
"""

import math
from typing import NamedTuple, NoReturn

import numpy as np

from calibration.cert import uncertainty
from calibration.cert.bench import Bench
from calibration.cert.lock_watch import SENSOR_SILENT_S, LockWatch
from calibration.cert.results import CheckError, Interrupted
from calibration.cert.sensors import TORQUE
from calibration.force.fit import Array
from calibration.force.free_rim import KEPT_STALLING, PATIENCE_S
from drivers.safety.gate import GateState

PROOF_NM_PER_S, RAMP_NM_PER_S = 3.0, 15.0
SETTLE_S, AVERAGE_S = 0.3, 0.4
LEAST_GAIN, MOST_GAIN = 0.5, 1.5


class Held(NamedTuple):
    """What the sensor read under one steady torque."""

    sent_nm: float
    times_s: Array
    readings_nm: Array

    @property
    def true_nm(self) -> float:
        return float(self.readings_nm.mean())

    @property
    def scatter_nm(self) -> float:
        return uncertainty.of_mean(self.readings_nm)


class Fixture:
    def __init__(self, bench: Bench, rating_nm: float, polarity: int) -> None:
        """Arm, and prove at low torque that the shaft is locked and that the sensor feels it."""
        self._bench, self._sensor = bench, bench.sensors[TORQUE]
        self.accuracy = self._sensor.settings.accuracy_percent / 100.0
        self._asked_nm, self._sign = 0.0, 1.0
        start_s = bench.time_s
        bench.wait(SETTLE_S + AVERAGE_S)
        self._zero_nm, self._locked_rad = 0.0, bench.angle_rad
        rest = self._since(start_s + SETTLE_S)
        self._zero_nm, self.noise_nm = rest.true_nm, float(rest.readings_nm.std(ddof=1))
        self.moved_rad = 0.0  # at most, so far
        most_rad = math.radians(bench.limits.fixture_movement_deg)
        self._watch = LockWatch(bench.angle_rad, most_rad, rating_nm)
        bench.open_locked_motor(rating_nm, polarity, self._sensor)
        self.peak_nm = bench.gate.base.peak_torque_nm
        self.top_nm = self.proof_nm = bench.gate.safe_nm
        bench.tick()
        bench.gate.arm()
        self.gain = self._prove()
        self._watch.gain = self.gain
        self.top_nm = min(bench.gate.cap_nm, rating_nm / self.gain)

    def hold(
        self, torque_nm: float, seconds: float = AVERAGE_S, settle_s: float = SETTLE_S
    ) -> Held:
        bench = self._bench
        self.ramp_to(torque_nm)
        start_s = bench.time_s + settle_s
        while bench.time_s < start_s + seconds:
            self._push()
        if abs(bench.sent_nm - self._asked_nm) > 0.02 * self.top_nm:
            raise CheckError(f"the gate passed only {bench.sent_nm:.3g} of {torque_nm:.3g} Nm")
        return self._since(start_s)

    def ramp_to(self, torque_nm: float) -> None:
        bench, goal_nm = self._bench, max(-self.top_nm, min(self.top_nm, torque_nm))
        end_s = bench.time_s + PATIENCE_S
        while bench.gate.state is not GateState.LIVE:
            self._asked_nm = 0.0
            bench.tick()
            self._mind_the_lock()
            if bench.time_s > end_s:
                self._stop(KEPT_STALLING)
        rate_nm_per_s = PROOF_NM_PER_S if self._watch.gain is None else RAMP_NM_PER_S
        step_nm = rate_nm_per_s / bench.ticks_per_s
        while self._asked_nm != goal_nm:
            self._asked_nm = max(self._asked_nm - step_nm, min(self._asked_nm + step_nm, goal_nm))
            self._push()

    def unload(self) -> None:
        self.hold(0.0, settle_s=0.0)

    def _prove(self) -> float:
        left, right = (self.hold(side * self.proof_nm) for side in (1, -1))
        self.unload()
        gains = [held.true_nm / held.sent_nm for held in (left, right)]
        self._sign = math.copysign(1.0, gains[0])  # The sensor may be mounted either way round.
        if not all(LEAST_GAIN <= self._sign * gain <= MOST_GAIN for gain in gains):
            self._stop(
                f"the sensor read {left.true_nm:.3g} and {right.true_nm:.3g} Nm for "
                f"{self.proof_nm:.3g} Nm each way. Check its coupling, its `scale` in the plan, "
                "and the base's rated torque"
            )
        return abs(sum(gains)) / 2.0

    def _push(self) -> None:
        self._bench.push(self._asked_nm)
        self._mind_the_lock()

    def _mind_the_lock(self) -> None:
        bench, sensor = self._bench, self._sensor
        if sensor.is_silent(bench.unit.clock.now_ns(), SENSOR_SILENT_S):
            self._stop(sensor.why_silent())
        read_nm = self._sign * (sensor.value - self._zero_nm)
        seen = bench.time_s, bench.angle_rad, bench.speed_rad_s, bench.sent_nm, read_nm
        if cause := self._watch.check(*seen):
            self._stop(cause)
        self.moved_rad = max(self.moved_rad, abs(bench.angle_rad - self._locked_rad))

    def _stop(self, cause: str) -> NoReturn:
        self._bench.close_motor()
        raise Interrupted(cause)

    def _since(self, start_s: float) -> Held:
        times_s, readings_nm = self._bench.trace.sensors[TORQUE].between(start_s, math.inf)
        if len(times_s) < 3:
            self._stop(f"{self._sensor.why_silent()}. A fixture needs 20 readings a second")
        true_nm = self._sign * (np.asarray(readings_nm) - self._zero_nm)
        return Held(self._bench.sent_nm, times_s, true_nm)
