"""The track's corners, and how each lap took them."""

import math
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from rig.export.analysis.traces import Trace
from sim.track.road import Road

WIDEST_RADIUS_M = 300.0
LEAST_TURN_RAD = math.radians(15)
JOINED_WITHIN_M = 25.0
LEAD_IN_M = 15.0
BRAKING, FULL_THROTTLE, COASTING = 10.0, 90.0, 5.0  # % of the pedal


class Corner(NamedTuple):
    name: str
    side: str
    from_m: float
    to_m: float

    @property
    def middle_m(self) -> float:
        return 0.5 * (self.from_m + self.to_m)


class Pass(NamedTuple):
    """One lap's way through a corner, from before its braking to before the next one's."""

    time_s: float
    entry_kmh: float  # the most on the way to it
    brake_m: float | None  # along the lap
    least_kmh: float
    gear: int
    inside_m: float  # the furthest that it got from the centre line, towards the inside
    full_throttle_m: float | None
    exit_kmh: float
    coasting_s: float


def find_corners(road: Road) -> list[Corner]:
    on_lap = (road.station_m >= 0.0) & (road.station_m <= road.length_m)
    station_m, bend = road.station_m[on_lap], road.curvature_per_m[on_lap]
    sides = np.sign(bend) * (np.abs(bend) > 1 / WIDEST_RADIUS_M)
    runs: list[tuple[float, int, int]] = []
    for side, group in groupby(range(len(sides)), sides.__getitem__):
        samples = list(group)
        first, last = samples[0], samples[-1]
        if not side:
            continue
        near = runs and station_m[first] - station_m[runs[-1][2]] < JOINED_WITHIN_M
        runs.append((side, runs.pop()[1] if near and runs[-1][0] == side else first, last))
    runs = [
        run for run in runs if abs(bend[run[1] : run[2]].sum()) * road.spacing_m > LEAST_TURN_RAD
    ]
    return [
        Corner(f"T{number}", "left" if side > 0 else "right", station_m[first], station_m[last])
        for number, (side, first, last) in enumerate(runs, 1)
    ]


def passes(corners: list[Corner], traces: list[Trace]) -> list[list[Pass]]:
    """Share each whole lap out among the corners alike, so that their losses add up to its own."""
    if not corners:
        return [[] for _ in traces]
    starts = [_approach(traces, before, corner) for before, corner in pairwise(corners)]
    spans = list(pairwise([0, *starts, len(traces[0].distance_m) - 1]))
    return [
        [_pass(trace, corner, *span) for corner, span in zip(corners, spans, strict=True)]
        for trace in traces
    ]


def _approach(traces: list[Trace], before: Corner, corner: Corner) -> int:
    """Return a point just short of where nearly all the laps begin to slow for the corner."""
    distance_m = traces[0].distance_m
    first, last = np.searchsorted(distance_m, (before.to_m, corner.from_m))
    peaks = sorted(first + np.argmax(trace["speed"][first : last + 1]) for trace in traces)
    early_m = distance_m[peaks[len(peaks) // 10]]
    return int(max(np.searchsorted(distance_m, early_m - LEAD_IN_M), first))


def _pass(trace: Trace, corner: Corner, start: int, end: int) -> Pass:
    distance_m, speed_kmh = trace.distance_m, trace["speed"]
    turn_in, turn_out = np.clip(np.searchsorted(distance_m, corner[2:]), start, end)
    within, span = slice(turn_in, turn_out + 1), slice(start, end)
    slowest = turn_in + int(np.argmin(speed_kmh[within]))
    braking = np.flatnonzero(trace["brake"][start : slowest + 1] > BRAKING)
    flat_out = np.flatnonzero(trace["throttle"][slowest : end + 1] > FULL_THROTTLE)
    coasting = np.maximum(trace["throttle"][span], trace["brake"][span]) < COASTING
    return Pass(
        time_s=trace.time_s[end] - trace.time_s[start],
        entry_kmh=speed_kmh[start : turn_in + 1].max(),
        brake_m=distance_m[start + braking[0]] if len(braking) else None,
        least_kmh=speed_kmh[slowest],
        gear=round(trace["gear"][slowest]),
        inside_m=np.max(trace["line"][within] * (1 if corner.side == "left" else -1)),
        full_throttle_m=distance_m[slowest + flat_out[0]] if len(flat_out) else None,
        exit_kmh=speed_kmh[turn_out],
        coasting_s=np.diff(trace.time_s)[span][coasting].sum(),
    )
