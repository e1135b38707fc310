"""The movements of a free rim that checks are made of. Each begins and ends at rest."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import wraps
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np

from calibration.cert import uncertainty
from calibration.cert.bench import Bench
from calibration.cert.fits import Start, fit_start
from calibration.cert.results import CheckError, Unsafe
from calibration.cert.trace import RawTrace
from calibration.force.fit import Array, NoFit, Trace, breakaway
from calibration.force.free_rim import KEPT_STALLING, PATIENCE_S, Stalled
from drivers.safety.gate import GateState

LEFT, RIGHT = 1, -1
SIDES = {LEFT: "left", RIGHT: "right"}
SERVO_PER_S = 12.0  # gain over inertia; stable with up to 130 ms of delay
STILL_FOR_S = 0.12
ATTEMPTS = 5
RAMP_TRAVEL_RAD = math.radians(0.8)
PULSE_TRAVEL_RAD, PULSE_RAD_S, LONGEST_PULSE_S = math.radians(3.0), 3.0, 0.3
SWEEP_END_RAD, SWEEP_RAD_S = math.radians(70.0), 3.0
MOVE_RAD_S = 2.5
ONE_TICK_NM = 2.0  # the largest step that the gate's slew limit passes whole at any driver's pace

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Pulse(NamedTuple):
    torque_nm: float  # as sent, without its sign
    sent_s: float
    start: Start
    times_s: Array
    travel_rad: Array

    @property
    def latency_s(self) -> float:
        return self.start.time_s - self.sent_s


class Breakaway(NamedTuple):
    torque_nm: float
    inertia_kg_m2: float  # rough


@dataclass
class Figures:
    """What the direction check learns of the rim. They size movements, and judge nothing."""

    breakaway_nm: dict[int, float]
    inertia_kg_m2: float = 0.0
    cold_rad_s2: float = 0.0  # under the reference pulse, before the motor has worked

    @property
    def drag_nm(self) -> float:
        return max(self.breakaway_nm.values())


def unstalled(
    movement: Callable[Concatenate["Rim", Arguments], Result],
) -> Callable[Concatenate["Rim", Arguments], Result]:
    """Start a movement from rest, and again if the computer stalled in it and the gate let go."""

    @wraps(movement)
    def attempt(rim: "Rim", /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        for _ in range(ATTEMPTS):
            rim.stop()
            try:
                result = movement(rim, *arguments, **options)
            except Stalled:
                continue
            rim.stop()
            return result
        raise CheckError(KEPT_STALLING)

    return attempt


class Rim:
    def __init__(self, bench: Bench) -> None:
        bench.open_motor()
        self._bench, self._gate = bench, bench.gate
        self.count_rad, self.ticks_per_s = bench.count_rad, bench.ticks_per_s
        self.base = bench.gate.base
        self.peak_nm = self.base.peak_torque_nm
        self.span_nm = min(self._gate.cap_nm, bench.limits.span_percent / 100.0 * self.peak_nm)
        self.figures = Figures({LEFT: self.span_nm, RIGHT: self.span_nm})

    @property
    def time_s(self) -> float:
        return self._bench.time_s

    @property
    def trace(self) -> RawTrace:
        return self._bench.trace

    @property
    def speed_rad_s(self) -> float:
        return self._bench.speed_rad_s

    @property
    def angle_rad(self) -> float:
        return self._bench.angle_rad

    @property
    def inward(self) -> int:
        return RIGHT if self.angle_rad > 0.0 else LEFT

    @property
    def step_nm(self) -> float:
        return min(self.span_nm, max(ONE_TICK_NM, 2.0 * self.figures.drag_nm))

    def now_s(self) -> float:
        return self._bench.now_s()

    def silence_allowed(self) -> AbstractContextManager[None]:
        return self._bench.silence_allowed()

    def percent(self, torque_nm: float) -> float:
        return 100.0 * torque_nm / self.peak_nm

    def push(self, torque_nm: float) -> None:
        """Spend one tick under a torque, which must reach the motor."""
        self._bench.push(max(-self.span_nm, min(self.span_nm, torque_nm)))

    def servo_nm(self, speed_rad_s: float, per_s: float = SERVO_PER_S) -> float:
        """Return the torque that brings the rim to a speed."""
        side = LEFT if speed_rad_s > 0.0 else RIGHT
        drag_nm = side * self.figures.breakaway_nm[side] if speed_rad_s else 0.0
        short_rad_s = speed_rad_s - self._bench.speed_rad_s
        torque_nm = drag_nm + per_s * self.figures.inertia_kg_m2 * short_rad_s
        return max(-self.span_nm, min(self.span_nm, torque_nm))

    def stop(self) -> None:
        """Brake, and wait slack until the rim is still and the gate passes torque whole."""
        bench = self._bench
        end_s = bench.time_s + PATIENCE_S
        while True:
            if bench.time_s - bench.moved_s < 0.025 and abs(bench.speed_rad_s) > 0.3:
                bench.tick(self.servo_nm(0.0))
                quiet_s = 0.0
            else:
                quiet_s = bench.time_s - max(bench.moved_s, bench.driven_s)
                (bench.rest if quiet_s < STILL_FOR_S / 2.0 else bench.tick)()
            if quiet_s >= STILL_FOR_S and self._gate.state is GateState.LIVE:
                return
            if bench.time_s > end_s:
                raise Unsafe(bench.why_not_at_rest())

    def move_to(self, goal_rad: float) -> None:
        bench = self._bench
        end_s, side = bench.time_s + PATIENCE_S, math.copysign(1.0, goal_rad - self.angle_rad)
        while (left_rad := side * (goal_rad - self.angle_rad)) > math.radians(4.0):
            bench.tick(self.servo_nm(side * min(0.4 + 5.0 * left_rad, MOVE_RAD_S)))
            if bench.time_s > end_s:
                raise Unsafe("the rim could not be moved. Let go of it")
        self.stop()
        bench.allow_angle(self.angle_rad)

    def travel(self, side: int, origin_rad: float, since_s: float) -> tuple[Array, Array]:
        times_s, angles_rad = self._bench.trace.angles_rad.between(since_s, math.inf)
        return times_s, side * (angles_rad - origin_rad)

    def resting_rad(self) -> float:
        """Return the angle of a rim at rest, with its noise averaged out."""
        now_s = self._bench.time_s
        _, angles_rad = self._bench.trace.angles_rad.between(now_s - 0.05, math.inf)
        return float(angles_rad.mean()) if len(angles_rad) > 2 else self.angle_rad

    @unstalled
    def ramp(self, side: int, from_nm: float, rate_nm_per_s: float) -> Breakaway:
        """Raise a torque until the rim gives."""
        bench, origin_rad, start_s = self._bench, self.resting_rad(), self._bench.time_s
        most_nm = min(self.span_nm, 3.0 * self.figures.drag_nm)
        with bench.silence_allowed():
            while abs(self.angle_rad - origin_rad) < RAMP_TRAVEL_RAD:
                elapsed_s = bench.time_s - start_s
                torque_nm = from_nm * min(elapsed_s / 0.15, 1.0) + rate_nm_per_s * elapsed_s
                if torque_nm > most_nm + 0.2 * rate_nm_per_s:
                    raise Unsafe(f"{most_nm:.3g} Nm did not move the rim {SIDES[side]}")
                self.push(side * min(torque_nm, most_nm))
        if side * (self.angle_rad - origin_rad) < 0.0:
            self._gate.fault(f"a push to the {SIDES[side]} turned the rim the other way")
            bench.tick()
        times_s, angles_rad = bench.trace.angles_rad.between(start_s, math.inf)
        trace = Trace(side, times_s.tolist(), angles_rad.tolist())
        moved_s, rad_per_s3 = breakaway(trace, origin_rad, RAMP_TRAVEL_RAD / 10.0)
        sent_s, sent_nm = bench.trace.torques_nm.between(start_s, math.inf)
        torque_nm = abs(float(np.interp(moved_s, sent_s, sent_nm)))
        return Breakaway(torque_nm, rate_nm_per_s / (6.0 * rad_per_s3))

    @unstalled
    def pulse(self, side: int, torque_nm: float) -> Pulse:
        return self.step(side, torque_nm, self.resting_rad())

    def step(self, side: int, torque_nm: float, origin_rad: float) -> Pulse:
        """Push a still rim with a steady torque until it has moved a little. It is left moving."""
        bench, start_s = self._bench, self._bench.now_s()
        while bench.time_s - start_s < LONGEST_PULSE_S:
            self.push(side * torque_nm)
            moved_rad = abs(self.angle_rad - origin_rad)
            fast = abs(bench.speed_rad_s) > PULSE_RAD_S and moved_rad > PULSE_TRAVEL_RAD / 2.0
            if moved_rad > PULSE_TRAVEL_RAD or fast:
                break
        sent_s, sent_nm = bench.trace.torques_nm.between(start_s, math.inf)
        times_s, travel_rad = self.travel(side, origin_rad, start_s)
        self.push(0.0)
        if not len(sent_s):
            raise NoFit
        start = fit_start(times_s, travel_rad)
        return Pulse(abs(float(sent_nm[-1])), float(sent_s[0]), start, times_s, travel_rad)

    def pulses(self, torques_nm: list[float]) -> dict[int, list[Pulse]]:
        """Give each torque both ways.

        They go in runs of one direction: quick alternation is what the gate calls an oscillation.
        """
        found: dict[int, list[Pulse]] = {LEFT: [], RIGHT: []}
        for first in range(0, len(torques_nm), 4):
            inward = self.inward
            for side in (inward, -inward):
                for torque_nm in torques_nm[first : first + 4]:
                    if side * self.angle_rad > SWEEP_END_RAD:
                        self.move_to(-side * SWEEP_END_RAD / 2.0)
                    found[side].append(self.pulse(side, torque_nm))
        return found

    @unstalled
    def sweep(self) -> Array:
        """Cross to the other side briskly. Return the gaps between reports on the way."""
        bench, side = self._bench, self.inward
        end_s, brisk_s = bench.time_s + PATIENCE_S, math.inf
        while side * self.angle_rad < SWEEP_END_RAD:
            if side * bench.speed_rad_s > SWEEP_RAD_S / 2.0:
                brisk_s = min(brisk_s, bench.time_s)
            self.push(self.servo_nm(side * SWEEP_RAD_S) if brisk_s < end_s else side * self.step_nm)
            if bench.time_s > end_s:
                raise Unsafe("the rim could not be moved briskly. Let go of it")
        return np.diff(bench.trace.angles_rad.between(brisk_s, math.inf)[0])

    def reference_rad_s2(self) -> tuple[float, float]:
        """Return the acceleration under a standard pulse, and its uncertainty.

        It shows a change of strength.
        """
        both = self.pulses([self.step_nm] * 2).values()
        found = np.array([[one.start.acceleration_rad_s2 for one in side] for side in both])
        deviation = math.sqrt(found.var(axis=1, ddof=1).mean() / found.size)
        return float(found.mean()), uncertainty.expanded(deviation, found.size - 2)

    def strength_percent(self) -> tuple[float, float]:
        """Return the motor's strength against that when it was cold, and its uncertainty."""
        figures, (now_rad_s2, doubt_rad_s2) = self.figures, self.reference_rad_s2()
        friction_rad_s2 = figures.drag_nm / figures.inertia_kg_m2
        each = 100.0 / (figures.cold_rad_s2 + friction_rad_s2)
        return each * (now_rad_s2 + friction_rad_s2), each * math.sqrt(2.0) * doubt_rad_s2
