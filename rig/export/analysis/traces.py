"""A lap against distance along the track, so that two laps can be laid over each other."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.errors import UsageError
from rig.export.analysis.conditions import conditions_of, driver_of
from rig.export.laps import find_lap
from rig.log.arrays import Lap, Log
from sim.maths import GRAVITY_MPS2
from sim.track.road import build_road

Floats = NDArray[np.float64]

STEP_M = 2.0
MOST_POINTS = 4000
MOST_LAPS = 200  # of one driver on a page: the quickest, and any that is asked for


class Shown(NamedTuple):
    label: str
    unit: str
    channel: str
    scale: float = 1.0
    part: int | None = None  # of a channel with several values; without one, their mean
    at_first: bool = False


SHOWN = {
    "speed": Shown("Speed", "km/h", "speed_mps", 3.6, at_first=True),
    "throttle": Shown("Throttle", "%", "throttle", 100.0, at_first=True),
    "brake": Shown("Brake", "%", "brake", 100.0, at_first=True),
    "steering": Shown("Steering", "° left", "steer_rad", 180 / np.pi, at_first=True),
    "gear": Shown("Gear", "", "gear", at_first=True),
    "line": Shown("Line", "m left", "offset_m"),
    "rpm": Shown("Engine", "rpm", "engine_rpm"),
    "side": Shown("Cornering", "g left", "acceleration_mps2", 1 / GRAVITY_MPS2, 1),
    "along": Shown("Acceleration", "g", "acceleration_mps2", 1 / GRAVITY_MPS2, 0),
    "yaw": Shown("Yaw rate", "°/s", "yaw_rate_rad_s", 180 / np.pi),
    "grip": Shown("Grip used", "%", "tyre_grip_used", 100.0),
    "tyres": Shown("Tyres", "°C", "tyre_temperature_c"),
    "brakes": Shown("Discs", "°C", "brake_temperature_c"),
}
PLACE = {"x": Shown("x", "m", "x_m"), "y": Shown("y", "m", "y_m")}


@dataclass(frozen=True)
class Trace:
    driver: str
    file: str
    lap: Lap | None  # None for a whole drive in which no lap was finished
    distance_m: Floats
    time_s: Floats
    channels: Mapping[str, Floats]  # in the units that are shown
    conditions: dict[str, str]

    def __getitem__(self, name: str) -> Floats:
        return self.channels[name]


class Traces(NamedTuple):
    studied: Trace
    reference: Trace | None
    others: tuple[Trace, ...] = ()  # that the reader may choose in their place


class LapTimer:
    """Gives the time at which a lap first reached each place."""

    def __init__(self, log: Log) -> None:
        self.length_m = build_road(log.world.track).length_m
        self._progress_m, self._running_s = log["progress_m"], log["lap_time_s"]
        self._frames = log["frame"]

    def is_whole(self, lap: Lap) -> bool:
        """Whether every frame of it is in the log, from line to line."""
        frames = self._frames[lap.rows.start : lap.rows.stop + 1]
        from_line = len(frames) > 2 and self._running_s[lap.rows.start] < 0.1
        return bool(from_line and np.diff(frames).max() <= 1)

    def first_arrivals(self, lap: Lap) -> tuple[NDArray[np.int64], Floats]:
        """Return the rows that broke new ground, and how far round the lap each was."""
        running_s = self._running_s[lap.rows]
        # Rows that the lap's clock later went back over were undone.
        kept = np.flatnonzero(running_s <= np.minimum.accumulate(running_s[::-1])[::-1])
        rows = lap.rows.start + kept
        # Progress starts again with each round of a tournament, so the lap's number is no guide.
        laps_before = round(self._progress_m[lap.rows.start] / self.length_m)
        along_m = self._progress_m[rows] - laps_before * self.length_m
        new = along_m > np.maximum.accumulate(np.append(0.0, along_m[:-1]))
        new &= along_m < self.length_m
        return rows[new], along_m[new]

    def times_s(self, lap: Lap, distance_m: Floats) -> Floats:
        rows, along_m = self.first_arrivals(lap)
        known_m = np.concatenate([[0.0], along_m, [self.length_m]])
        known_s = np.concatenate([[0.0], self._running_s[rows], [lap.time_s]])
        return np.asarray(np.interp(distance_m, known_m, known_s))


def choose_traces(log: Log, number: int | None, other: Log | None, against: int | None) -> Traces:
    """By default, set the latest lap against the best; with two logs or cars, best against best.

    The others are the rest of both drivers' laps, and the best of everyone else in `log`.
    """
    if other and not _is_same_track(log, other):
        raise UsageError(
            f"{log.path} ({log.world.track.name}) and {other.path} ({other.world.track.name}) are "
            "not on the same track in the same direction, so their laps cannot be compared."
        )
    studied, reference = _named(log, number), _named(other or log, against)
    if other:
        studied, reference = studied or _best(log), reference or _best(other)
        if not (studied and reference):
            raise UsageError(f"{(other if studied else log).path} has no whole lap to compare.")
    else:
        reference = reference or _best(log, but=studied)
        rest = [lap for lap in _whole_laps(log) if lap != reference]
        studied = studied or max(rest, key=lambda lap: (lap.valid, lap.number), default=None)
        if not studied:
            studied, reference = reference, None
    if not studied:
        return Traces(_whole_drive(log), None)
    chosen = [(log, studied), *([(other or log, reference)] if reference else [])]
    drivers = [log, *([other] if other else [])]
    more = [(each, lap) for each in drivers for lap in _quickest(each, MOST_LAPS)]
    taken = {each.car_index for each in drivers if each.path == log.path}
    rivals = (log.car(index) for index in range(log.car_count) if index not in taken)
    traces = _laps([*chosen, *(each for each in more if each not in chosen)])
    for rival in rivals:  # One at a time, since each takes as much memory as the driver's.
        traces += _laps([(rival, lap) for lap in _quickest(rival, 1)])
    return Traces(traces[0], traces[1] if reference else None, tuple(traces[len(chosen) :]))


def _is_same_track(log: Log, other: Log) -> bool:
    one, two = build_road(log.world.track), build_road(other.world.track)
    same_line = np.array_equal(one.x_m, two.x_m) and np.array_equal(one.y_m, two.y_m)
    return same_line and one.length_m == two.length_m


def _whole_laps(log: Log) -> list[Lap]:
    return list(filter(LapTimer(log).is_whole, log.laps))


def _best(log: Log, but: Lap | None = None) -> Lap | None:
    laps = (lap for lap in _whole_laps(log) if lap != but)
    return min(laps, key=lambda lap: (not lap.valid, lap.time_s), default=None)


def _quickest(log: Log, count: int) -> list[Lap]:
    return sorted(sorted(_whole_laps(log), key=lambda lap: (not lap.valid, lap.time_s))[:count])


def _named(log: Log, number: int | None) -> Lap | None:
    lap = find_lap(log, number) if number else None
    if lap and lap not in _whole_laps(log):
        raise UsageError(f"Part of lap {number} is missing from {log.path}. Choose another lap.")
    return lap


def _columns(log: Log) -> dict[str, Floats]:
    columns = {}
    for name, shown in (SHOWN | PLACE).items():
        values = log[shown.channel]
        if values.ndim > 1:
            values = values.mean(axis=1) if shown.part is None else values[:, shown.part]
        columns[name] = shown.scale * values
    return columns


def _laps(laps: list[tuple[Log, Lap]]) -> list[Trace]:
    read = {log: (LapTimer(log), _columns(log)) for log in dict.fromkeys(log for log, _ in laps)}
    traces = []
    for log, lap in laps:
        timer, columns = read[log]
        distance_m, (rows, along_m) = _grid(timer.length_m), timer.first_arrivals(lap)
        channels = {
            name: np.interp(distance_m, along_m, each[rows]) for name, each in columns.items()
        }
        channels["gear"] = np.rint(channels["gear"])
        traces.append(
            Trace(
                driver_of(log), log.path.name, lap, distance_m, timer.times_s(lap, distance_m),
                channels, conditions_of(log, lap.rows),
            )
        )  # fmt: skip
    return traces


def _whole_drive(log: Log) -> Trace:
    along_m = np.maximum.accumulate(log["distance_m"] - log["distance_m"][0])
    distance_m = _grid(max(float(along_m[-1]), STEP_M))
    columns = _columns(log) | {"time": log["time_s"]}
    channels = {name: np.interp(distance_m, along_m, each) for name, each in columns.items()}
    time_s, conditions = channels.pop("time"), conditions_of(log, slice(0, len(log)))
    return Trace(driver_of(log), log.path.name, None, distance_m, time_s, channels, conditions)


def _grid(length_m: float) -> Floats:
    return np.linspace(0.0, length_m, min(round(length_m / STEP_M) + 1, MOST_POINTS))
