"""The track's corners, how each was driven, and what a coach would say of the difference."""

import math
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from rig.export.analysis.traces import Trace, Traces
from sim.track.road import Road

WIDEST_RADIUS_M = 300.0
LEAST_TURN_RAD = math.radians(15)
JOINED_WITHIN_M = 25.0
LEAD_IN_M = 15.0
BRAKING, FULL_THROTTLE, COASTING = 0.1, 0.9, 0.05
# Smaller differences are not worth a driver's attention.
NOTABLE_S, NOTABLE_M, NOTABLE_KMH, NOTABLE_COAST_S, NOTABLE_LINE_M = 0.02, 4.0, 1.5, 0.2, 1.0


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
    entry_kmh: float
    brake_m: float | None  # along the lap
    least_kmh: float
    gear: int
    inside_m: float  # the furthest that it got from the centre line, towards the inside
    full_throttle_m: float | None
    exit_kmh: float
    coasting_s: float


class Comparison(NamedTuple):
    corner: Corner
    studied: Pass
    reference: Pass | None

    @property
    def lost_s(self) -> float:
        return self.studied.time_s - self.reference.time_s if self.reference else 0.0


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


def compare(corners: list[Corner], traces: Traces) -> list[Comparison]:
    """Share the whole lap out among the corners, so that their losses add up to the lap's."""
    studied, reference = traces
    if not corners:
        return []
    starts = [_approach(traces, before, corner) for before, corner in pairwise(corners)]
    spans = pairwise([0, *starts, len(studied.distance_m) - 1])
    return [
        Comparison(
            corner,
            _pass(studied, corner, *span),
            _pass(reference, corner, *span) if reference else None,
        )
        for corner, span in zip(corners, spans, strict=True)
    ]


def reasons(comparison: Comparison) -> list[str]:
    """Say how the studied lap differed, in the order in which it happened."""
    mine, theirs = comparison.studied, comparison.reference
    if theirs is None:
        return []
    found = [
        _differs("arrived {:.0f} km/h", mine.entry_kmh - theirs.entry_kmh, NOTABLE_KMH),
        _moved("braked", mine.brake_m, theirs.brake_m, "did not brake"),
        _differs("was {:.0f} km/h", mine.least_kmh - theirs.least_kmh, NOTABLE_KMH, "at the apex"),
    ]
    if (wider_m := theirs.inside_m - mine.inside_m) > NOTABLE_LINE_M:
        found.append(f"stayed {wider_m:.1f} m further from the inside")
    if mine.gear != theirs.gear:
        found.append(f"used gear {mine.gear}, not {theirs.gear}")
    if (coasted_s := mine.coasting_s - theirs.coasting_s) > NOTABLE_COAST_S:
        found.append(f"coasted {coasted_s:.1f} s longer")
    found += [
        _moved(
            "reached full throttle",
            mine.full_throttle_m,
            theirs.full_throttle_m,
            "never reached full throttle",
        ),
        _differs("left {:.0f} km/h", mine.exit_kmh - theirs.exit_kmh, NOTABLE_KMH),
    ]
    return list(filter(None, found))


def _differs(words: str, change_kmh: float, least_kmh: float, where: str = "") -> str:
    if abs(change_kmh) < least_kmh:
        return ""
    way = "faster" if change_kmh > 0 else "slower"
    return f"{words.format(abs(change_kmh))} {way} {where}".strip()


def _moved(did: str, mine_m: float | None, theirs_m: float | None, did_not: str) -> str:
    if mine_m is None:
        return "" if theirs_m is None else did_not
    if theirs_m is None:
        return f"{did} where the reference did not"
    if abs(mine_m - theirs_m) < NOTABLE_M:
        return ""
    return f"{did} {abs(mine_m - theirs_m):.0f} m {'later' if mine_m > theirs_m else 'earlier'}"


def _approach(traces: Traces, before: Corner, corner: Corner) -> int:
    """Return a point just short of where either lap begins to slow for the corner."""
    distance_m = traces.studied.distance_m
    first, last = np.searchsorted(distance_m, (before.to_m, corner.from_m))
    peak = min(first + np.argmax(one["speed_mps"][first : last + 1]) for one in traces if one)
    return int(max(np.searchsorted(distance_m, distance_m[peak] - LEAD_IN_M), first))


def _pass(trace: Trace, corner: Corner, start: int, end: int) -> Pass:
    distance_m, speed_kmh = trace.distance_m, 3.6 * trace["speed_mps"]
    turn_in, turn_out = np.clip(np.searchsorted(distance_m, corner[2:]), start, end)
    within, span = slice(turn_in, turn_out + 1), slice(start, end)
    slowest = turn_in + int(np.argmin(speed_kmh[within]))
    braking = np.flatnonzero(trace["brake"][start : slowest + 1] > BRAKING)
    flat_out = np.flatnonzero(trace["throttle"][slowest : end + 1] > FULL_THROTTLE)
    coasting = np.maximum(trace["throttle"][span], trace["brake"][span]) < COASTING
    return Pass(
        time_s=trace.time_s[end] - trace.time_s[start],
        entry_kmh=speed_kmh[start],
        brake_m=distance_m[start + braking[0]] if len(braking) else None,
        least_kmh=speed_kmh[slowest],
        gear=round(trace["gear"][slowest]),
        inside_m=np.max(trace["offset_m"][within] * (1 if corner.side == "left" else -1)),
        full_throttle_m=distance_m[slowest + flat_out[0]] if len(flat_out) else None,
        exit_kmh=speed_kmh[turn_out],
        coasting_s=np.diff(trace.time_s)[span][coasting].sum(),
    )
