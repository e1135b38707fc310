"""The raw record of one check: the rim's reports, the torques sent, and other controls' events."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from calibration.force.fit import Array
from drivers.device import Event


@dataclass
class Series:
    """Values that each hold until the next. A soak has millions, hence the packed arrays."""

    times_s: "array[float]" = field(default_factory=lambda: array("d"))
    values: "array[float]" = field(default_factory=lambda: array("d"))

    def add(self, time_s: float, value: float) -> None:
        self.times_s.append(time_s)
        self.values.append(value)

    def between(self, start_s: float, end_s: float) -> tuple[Array, Array]:
        first, last = bisect_left(self.times_s, start_s), bisect_left(self.times_s, end_s)
        return np.array(self.times_s[first:last]), np.array(self.values[first:last])

    def held_at(self, times_s: Array) -> Array:
        """Return the value in force at each of these rising times."""
        first = max(bisect_left(self.times_s, times_s[0]) - 1, 0)
        known_s, values = np.array(self.times_s[first:]), np.array(self.values[first:])
        return values[np.maximum(np.searchsorted(known_s, times_s, side="right") - 1, 0)]


@dataclass
class RawTrace:
    angles_rad: Series = field(default_factory=Series)
    torques_nm: Series = field(default_factory=Series)
    events: list[tuple[float, str, Event]] = field(default_factory=list)  # time, device, event
    sensors: defaultdict[str, Series] = field(default_factory=lambda: defaultdict(Series))

    def clear(self) -> None:
        self.angles_rad, self.torques_nm = Series(), Series()
        self.events.clear()
        self.sensors.clear()
