"""An emulated wheel's firmware and motor: from the effects that are playing to one torque.

No standard fixes the scale of a damper or of inertia, so those below are our choice.
"""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass

from drivers.emulated.model import WheelModel
from drivers.emulated.rim import Rim
from drivers.motor.protocol import FULL_LEVEL, WAVE_PERIOD_NS, condition_slope

FULL_SPEED_RAD_S = 10.0
FULL_ACCELERATION_RAD_S2 = 400.0
SLIPPING_RAD_S = 0.5  # friction builds up to this speed, or it would chatter
ACCELERATION_FILTER_S = 0.004
WARMING_STEP_NS = 100_000_000

WAVEFORMS: dict[str, Callable[[float], float]] = {
    "sine": lambda phase: math.sin(math.tau * phase),
    "square": lambda phase: 1.0 if phase < 0.5 else -1.0,
    "triangle": lambda phase: 1.0 - 4.0 * abs(phase - 0.5),
    "saw-up": lambda phase: 2.0 * phase - 1.0,
    "saw-down": lambda phase: 1.0 - 2.0 * phase,
}


@dataclass
class Effect:
    kind: str = "constant"  # with a leading minus, it acts the wrong way round
    level: int = 0
    started_ns: int = 0
    ends_ns: float = 0.0


class Firmware:
    def __init__(self, model: WheelModel, rim: Rim) -> None:
        self.effects: list[Effect] = []
        self.own_spring = self.warmed_k = 0.0
        self.gain: float = model.driver.gain
        self.polarity: int = model.polarity
        self._model, self._rim = model, rim
        self._steps: int = (1 << model.force_bits - 1) - 1
        self._time_ns: int | None = None
        self._torque_nm = self._driven_s = 0.0
        self._speed_rad_s = self._acceleration_rad_s2 = 0.0

    def torque_nm(self, now_ns: int) -> tuple[float, float]:
        """Return the torque, and until when it holds if no command comes."""
        model = self._model
        step_s = 0.0 if self._time_ns is None else (now_ns - self._time_ns) / 1e9
        self._time_ns = now_ns
        share, until_ns = 0.0, math.inf
        for effect in self.effects:
            if effect.ends_ns <= now_ns:
                continue
            if effect.kind == "constant":
                share += self.polarity * effect.level / FULL_LEVEL
                until_ns = min(until_ns, effect.ends_ns)
            else:
                share += self._own_effect(effect, now_ns, step_s)
                until_ns = 0.0
        self._speed_rad_s = self._rim.speed_rad_s
        if self.own_spring:
            share -= self.own_spring * self._rim.angle_rad / self._rim.stop_rad
            until_ns = 0.0
        share = int(max(-1.0, min(1.0, share)) * self._steps) / self._steps
        if model.force_curve:
            share = _interpolate(model.force_curve, share)
        if model.fade:
            self._driven_s += step_s if self._torque_nm else 0.0
            share *= 1.0 - model.fade * min(self._driven_s / model.warming_s, 1.0)
            until_ns = min(until_ns, float(now_ns + WARMING_STEP_NS))
        if model.heating_k:
            settled_k = model.heating_k * (self._torque_nm / model.peak_torque_nm) ** 2
            self.warmed_k += (self.warmed_k - settled_k) * math.expm1(-step_s / model.cooling_s)
            share *= max(1.0 - model.fade_per_k * self.warmed_k, 0.0)
            until_ns = min(until_ns, float(now_ns + WARMING_STEP_NS))
        torque_nm: float = share * self.gain * model.peak_torque_nm * model.strength
        if model.smoothing_s:
            torque_nm += (self._torque_nm - torque_nm) * math.exp(-step_s / model.smoothing_s)
            until_ns = 0.0
        self._torque_nm = torque_nm
        return torque_nm, until_ns

    def _own_effect(self, effect: Effect, now_ns: int, step_s: float) -> float:
        kind, most = effect.kind.lstrip("-"), abs(effect.level) / FULL_LEVEL
        if kind in WAVEFORMS:
            return most * WAVEFORMS[kind]((now_ns - effect.started_ns) / WAVE_PERIOD_NS % 1.0)
        share = condition_slope(effect.level) / FULL_LEVEL * self._movement(kind, step_s)
        most = most if self._model.driver.limits_conditions else 1.0
        return max(-most, min(most, share if effect.kind.startswith("-") else -share))

    def _movement(self, kind: str, step_s: float) -> float:
        """Return what a condition answers, as a share of its full scale."""
        rim = self._rim
        if kind == "spring":
            return rim.angle_rad / rim.stop_rad
        if kind == "damper":
            return rim.speed_rad_s / FULL_SPEED_RAD_S
        if kind == "friction":
            return max(-1.0, min(1.0, rim.speed_rad_s / SLIPPING_RAD_S))
        if kind == "inertia":
            gained_rad_s = rim.speed_rad_s - self._speed_rad_s - self._acceleration_rad_s2 * step_s
            self._acceleration_rad_s2 += gained_rad_s / (ACCELERATION_FILTER_S + step_s)
            return self._acceleration_rad_s2 / FULL_ACCELERATION_RAD_S2
        return 0.0


def _interpolate(points: tuple[tuple[float, float], ...], x: float) -> float:
    index = min(max(bisect_right(points, (x, 0.0)), 1), len(points) - 1)
    (x0, y0), (x1, y1) = points[index - 1], points[index]
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)
