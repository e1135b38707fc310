"""The hands-off routine: polarity, then minimum force, then friction, inertia and delay.

Every torque is sized from what the rim has just been seen to do, never from the base's rating,
so a strong base is moved as gently as a weak one.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from statistics import fmean, median
from typing import TypeVar

import numpy as np

from calibration.force.fit import Fit, NoFit, Trace, breakaway, fit_mechanics
from calibration.force.free_rim import KEPT_STALLING, LIGHTEST_RIM_KG_M2, Stalled, too_light
from calibration.force.measured_rim import MeasuredRim, MeasurementFailed, TooLively

COARSE_RAMP_NM_PER_S = 0.8
RAMP_TRAVEL_RAD = math.radians(1.0)
STROKE_END_RAD = math.radians(28.0)
STROKE_EVERY_S = 0.9  # any brisker, and the gate would rightly call it an oscillation
STROKE_PATIENCE_S = 2.5
SLOW_RAD_S, BRISK_RAD_S, PULSE_RAD_S = 1.2, 2.0, 1.5
GENTLE_RAD_S2 = 20.0
SHORTEST_PULSE_S, LONGEST_COAST_S, CRUISE_S = 0.017, 0.06, 0.045
BRAKING_PER_S = 15.0  # damping over inertia; stable with up to 100 ms of delay
MOST_TRIES = 5
MOST_UNEXPLAINED = 0.5
HELD = "Let go of the rim, turn off the base's own spring and damper, and check that it has power"

Result = TypeVar("Result")


@dataclass(frozen=True)
class Measurement:
    minimum_force_nm: float
    mechanics: Fit


@dataclass(frozen=True)
class _Ramp:
    trace: Trace
    moved_at_s: float
    inertia_kg_m2: float

    def torque_nm(self, delay_s: float) -> float:
        sent = np.interp(self.moved_at_s - delay_s, self.trace.sent_s, self.trace.sent_nm)
        return abs(float(sent))


def find_polarity(rim: MeasuredRim) -> int:
    """Wait out the gate's own probe, which runs before it passes any torque of ours."""
    rim.settle(0.0)
    assert rim.gate.polarity is not None
    return rim.gate.polarity


def measure(rim: MeasuredRim, announce: Callable[[str], None]) -> Measurement:
    """Follows `find_polarity`. `announce` is called with each stage's name, while slack."""
    routine = _Routine(rim)
    try:
        announce("minimum force")
        ramps = routine.find_breakaway()
        announce("friction, inertia and delay")
        mechanics = routine.find_mechanics()
    except NoFit as error:
        raise MeasurementFailed(f"the rim did not move as a free rim does. {HELD}") from error
    minimum_nm = fmean(ramp.torque_nm(mechanics.delay_s) for ramp in ramps)
    return Measurement(minimum_nm, mechanics)


class _Routine:
    def __init__(self, rim: MeasuredRim) -> None:
        self._rim = rim
        self._most_nm = rim.most_nm
        # The probe has just moved the rim. If far more does not, it is held or cannot be seen.
        self._most_ramp_nm = min(1.5 * rim.most_sent_nm + 0.2, rim.most_nm)
        self._end_rad = min(STROKE_END_RAD, rim.gate.base.range_rad / 5.0)
        self._inertia_kg_m2 = 0.005  # rough, like the next; they only size the movements
        self._drag_nm = 0.0
        self._began_s = 0.0  # the stroke in hand

    def find_breakaway(self) -> list[_Ramp]:
        coarse = [self._attempt(partial(self._ramp, COARSE_RAMP_NM_PER_S)) for _ in range(2)]
        self._drag_nm = min(ramp.torque_nm(0.0) for ramp in coarse)
        rate_nm_per_s = max(0.2, 0.7 * self._drag_nm)
        ramps = [self._attempt(partial(self._ramp, rate_nm_per_s)) for _ in range(4)]
        self._drag_nm = fmean(ramp.torque_nm(0.0) for ramp in ramps)
        self._inertia_kg_m2 = median(ramp.inertia_kg_m2 for ramp in ramps)
        return ramps

    def find_mechanics(self) -> Fit:
        gentle_nm = self._drag_nm + GENTLE_RAD_S2 * self._inertia_kg_m2
        traces = [self._attempt(partial(self._stroke, gentle_nm)) for _ in range(3)]
        self._inertia_kg_m2 = self._fit(traces).inertia_kg_m2
        sharpest_nm = self._drag_nm + 1.7 * PULSE_RAD_S * self._inertia_kg_m2 / SHORTEST_PULSE_S
        for share in (0.4, 0.7, 1.0, 1.0):
            pulse_nm = self._drag_nm + share * (min(sharpest_nm, self._most_nm) - self._drag_nm)
            traces.append(self._attempt(partial(self._stroke, pulse_nm)))
        self._end_rad = -math.radians(8.0)  # Stopping short of the middle ends about on it.
        self._attempt(partial(self._stroke, gentle_nm))
        return self._fit(traces)

    def _fit(self, traces: list[Trace]) -> Fit:
        fit = fit_mechanics(traces, self._rim.tick)
        if fit.unexplained > MOST_UNEXPLAINED or fit.inertia_kg_m2 > 1.0:
            raise NoFit
        if fit.inertia_kg_m2 < LIGHTEST_RIM_KG_M2:
            raise TooLively(too_light(self._rim.gate.base.peak_torque_nm))
        self._rim.settle(0.0)
        return fit

    def _attempt(self, movement: Callable[[int], Result]) -> Result:
        """Make a movement towards the middle, again if the computer stalled in it."""
        rim = self._rim
        for _ in range(MOST_TRIES):
            began_s, began_rad, result = rim.time_s, rim.angle_rad, None
            with suppress(Stalled):
                result = movement(-1 if began_rad > 0.0 else 1)
            went_far = abs(rim.angle_rad - began_rad) > 5.0 * RAMP_TRAVEL_RAD
            rim.settle(BRAKING_PER_S * self._inertia_kg_m2, began_s + went_far * STROKE_EVERY_S)
            if result is not None:
                return result
        raise MeasurementFailed(KEPT_STALLING)

    def _ramp(self, rate_nm_per_s: float, direction: int) -> _Ramp:
        rim = self._rim
        trace, start_s, start_rad = rim.record(direction), rim.time_s, rim.angle_rad
        while direction * (rim.angle_rad - start_rad) < max(RAMP_TRAVEL_RAD, 6.0 * rim.jitter_rad):
            torque_nm = 0.5 * self._drag_nm + rate_nm_per_s * (rim.time_s - start_s)
            if torque_nm > self._most_ramp_nm:
                raise MeasurementFailed(f"{self._most_ramp_nm:.2g} Nm did not move the rim. {HELD}")
            rim.push(direction * torque_nm)
        moved_at_s, cubic = breakaway(trace, start_rad, 1.5 * rim.jitter_rad)
        return _Ramp(trace, moved_at_s, min(max(rate_nm_per_s / (6.0 * cubic), 0.005), 0.15))

    def _stroke(self, pulse_nm: float, direction: int) -> Trace:
        """Cross the middle without stopping, sped up and slowed down by pulses on the way."""
        rim, drag_nm, inertia = self._rim, self._drag_nm, self._inertia_kg_m2
        trace, self._began_s = rim.record(direction), rim.time_s
        pulse_nm = min(pulse_nm, self._most_nm)
        push_s = PULSE_RAD_S * inertia / max(pulse_nm - drag_nm, 0.01)
        while direction * rim.angle_rad < self._end_rad:
            if rim.time_s > self._began_s + STROKE_PATIENCE_S:
                raise NoFit
            speed_rad_s = direction * rim.prompt_rad_s
            if speed_rad_s < BRISK_RAD_S:
                self._hold(direction, pulse_nm, max(push_s, SHORTEST_PULSE_S))
            else:
                excess_nm_s = (speed_rad_s - SLOW_RAD_S) * inertia
                coast_s = min(excess_nm_s / max(drag_nm, 0.01), LONGEST_COAST_S)
                self._hold(direction, 0.0, coast_s)
                pull_s = (excess_nm_s - drag_nm * coast_s) / (pulse_nm + drag_nm)
                self._hold(direction, -pulse_nm, pull_s if pull_s > SHORTEST_PULSE_S / 2 else 0.0)
            self._hold(direction, drag_nm, CRUISE_S)
            if max(speed_rad_s, direction * rim.prompt_rad_s) < SLOW_RAD_S / 2.0:
                pulse_nm = min(1.4 * pulse_nm, self._most_nm)  # Backlash made it seem lighter.
        return trace

    def _hold(self, direction: int, torque_nm: float, duration_s: float) -> None:
        rim = self._rim
        until_s = rim.time_s + duration_s
        while rim.time_s < until_s and direction * rim.angle_rad < self._end_rad:
            if torque_nm > 0.0 and direction * rim.prompt_rad_s > 2.0 * BRISK_RAD_S:
                return
            if rim.is_blind(self._began_s):
                raise MeasurementFailed(f"the rim was driven but reported no movement. {HELD}")
            rim.push(direction * torque_nm)
