"""The endurance run: days of reversals in a fixed amount of memory, saved as it goes."""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta

from calibration.cert import uncertainty
from calibration.cert.context import BuiltInContext
from calibration.cert.limits import CheckLimits, Milliseconds, Percent
from calibration.cert.results import Curve, Finding, Measure
from calibration.cert.sensors import TEMPERATURE

MOST_POINTS = 500


class EnduranceLimits(CheckLimits, frozen=True):
    endurance_hours: Annotated[float, Meta(ge=0.001, le=1000.0)]
    endurance_save_seconds: Annotated[float, Meta(ge=2.0, le=600.0)]
    fade_percent: Percent
    dropout_ms: Milliseconds


class History:
    """A curve that halves its detail when it is full, and keeps the worst of what it merges."""

    def __init__(self, name: str, unit: str, worse_sign: int) -> None:
        self._name, self._unit, self._sign = name, unit, worse_sign
        self._points: list[tuple[float, float]] = []  # how bad, and when
        self._each, self._room = 1, 0  # readings in a point, and how many more the last takes

    def add(self, hours: float, value: float) -> None:
        points, point = self._points, (self._sign * value, hours)
        if self._room:
            points[-1], self._room = max(points[-1], point), self._room - 1
            return
        if len(points) == MOST_POINTS:
            points[:] = map(max, points[::2], points[1::2])
            self._each *= 2
        points.append(point)
        self._room = self._each - 1

    @property
    def worst(self) -> float:
        return self._sign * max(self._points)[0]

    def curve(self) -> Curve:
        hours = [hours for _, hours in self._points]
        return Curve(self._name, "h", self._unit, hours, [self._sign * x for x, _ in self._points])


def endurance(context: BuiltInContext[EnduranceLimits]) -> Finding:
    limits, start_s = context.limits, context.time_s
    end_s = start_s + 3600.0 * limits.endurance_hours
    strength, heat = History("strength", "%", -1), History("temperature", "°C", 1)
    strength.add(0.0, 100.0)
    reversals = rounds = 0
    longest_ms = jitter_ms = doubts = 0.0
    while True:
        rim = context.rim
        save_s = min(context.time_s + limits.endurance_save_seconds, end_s)
        gaps = [1e3 * rim.sweep()]
        while context.time_s < save_s:
            gaps.append(1e3 * rim.sweep())
        percent, doubt = rim.strength_percent()
        hours, gaps_ms = (context.time_s - start_s) / 3600.0, np.concatenate(gaps)
        strength.add(hours, percent)
        reversals, rounds, doubts = reversals + len(gaps), rounds + 1, doubts + doubt**2
        longest_ms = float(gaps_ms.max(initial=longest_ms))
        jitter_ms = max(jitter_ms, uncertainty.of_one(gaps_ms))
        fade, doubt = 100.0 - strength.worst, math.sqrt(doubts / rounds)
        measures = [
            Measure("fade", fade, "%", most=limits.fade_percent, uncertainty=doubt),
            Measure("longest gap", longest_ms, "ms", most=limits.dropout_ms, uncertainty=jitter_ms),
            Measure("reversals", reversals, "count"),
            Measure("time run", hours, "h", uncertainty=0.0),
        ]
        curves = [strength.curve()]
        if TEMPERATURE in context.sensors:
            heat.add(hours, context.sensor(TEMPERATURE))
            doubt_c = context.sensor_uncertainty(TEMPERATURE, heat.worst)
            measures.append(Measure("highest temperature", heat.worst, "°C", uncertainty=doubt_c))
            curves.append(heat.curve())
        if context.time_s >= end_s:
            return Finding(measures, curves)
        context.trace.clear()
        context.save(Finding(measures, curves))
