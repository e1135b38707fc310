"""A recorded lap, run alongside the driver's."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rig.protocol.drive_config import SAMPLE_COLUMNS, GhostLap


class GhostPose(NamedTuple):
    shown: bool = False
    delta_s: float = 0.0
    position_m: tuple[float, ...] = (0.0, 0.0, 0.0)
    attitude: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)


class Ghost:
    def __init__(self, lap: GhostLap, lap_length_m: float) -> None:
        rows = np.frombuffer(lap.samples).reshape(-1, SAMPLE_COLUMNS)
        self._rows: list[list[float]] = rows.tolist()
        self._times_s, self._distances_m = rows[:, 0].tolist(), rows[:, 1].tolist()
        self._lap_length_m = lap_length_m

    def pose(self, car: Mapping[str, Sequence[float]]) -> GhostPose:
        """Return where the ghost was at the car's lap time, and how much later the car is."""
        time_s = car["lap_time_s"][0]
        if not time_s:
            return GhostPose()
        # Progress starts again in each round of a tournament, and the count of laps does not.
        laps = car["race_lap"][0] - 1 if car["race_round"][0] > 1 else car["laps_done"][0]
        along_m = car["progress_m"][0] - laps * self._lap_length_m
        delta_s = time_s - self._at(self._distances_m, along_m)[0]
        row = self._at(self._times_s, time_s)
        return GhostPose(True, delta_s, tuple(row[2:5]), tuple(row[5:]))

    def _at(self, keys: list[float], key: float) -> list[float]:
        after = min(max(bisect_left(keys, key), 1), len(keys) - 1)
        span = keys[after] - keys[after - 1]
        share = min(max((key - keys[after - 1]) / span, 0.0), 1.0) if span else 1.0
        pairs = zip(self._rows[after - 1], self._rows[after], strict=True)
        return [before * (1.0 - share) + later * share for before, later in pairs]
