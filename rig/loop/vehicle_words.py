"""One vehicle's state as plain numbers: the few that a server and a client compare, by name.

It reads and writes memory views, because it runs in a tick.
"""

import math
import struct
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from sim.world import World

# These change slowly or come from the race, so a difference that was true a moment ago still is.
LEVELS = {
    "wake", "tow_offered", "bonus_s", "slick", "amount", "temperature_c", "wear",
    "brake_temperature_c", "burnt_kg", "nitrous_used_s", "used_s", "pad_s", "heat",
}  # fmt: skip
# These choose from tables, so they change only with a whole state, which is checked.
COUNTS = {
    "tier", "retired", "resets", "pit_stops", "gear", "running", "fallen", "overheated",
    "abs_steps", "traction_steps", "bias_steps",
}  # fmt: skip
MOST_FIGURE = 1e6


class Motion(NamedTuple):
    """A vehicle's, or the difference between two. Speeds are along its own axes."""

    x_m: float = 0.0
    y_m: float = 0.0
    yaw_rad: float = 0.0
    forward_mps: float = 0.0
    left_mps: float = 0.0
    yaw_rate_rad_s: float = 0.0
    z_m: float = 0.0
    upright: float = 0.0  # 1 on the level, and -1 on its roof


class StateSample(NamedTuple):
    motion: Motion
    levels: tuple[float, ...]
    counts: tuple[float, ...]


def _words(dtype: np.dtype[Any], name: str = "", at: int = 0) -> Iterator[tuple[str, int]]:
    """Yield the dotted name and the place of every number in a record."""
    if dtype.subdtype:
        item, (count,) = dtype.subdtype
        for index in range(count):
            yield from _words(item, name, at + index * item.itemsize)
    elif dtype.fields:
        for field, (kind, offset, *_) in dtype.fields.items():
            yield from _words(kind, f"{name}.{field}".lstrip("."), at + offset)
    else:
        yield name, at // 8


class VehicleWords:
    def __init__(self, world: World, index: int) -> None:
        fleet = world.fleet
        dtype, slots = np.asarray(fleet.states_as(fleet.kinds[index])).dtype, fleet.state_bytes
        start = index * (len(slots) // len(world.entries))
        self.bytes: Any = slots[start : start + dtype.itemsize]
        self._floats, self._wholes = self.bytes.cast("d"), self.bytes.cast("q")
        words = list(_words(dtype))
        self._at = dict(reversed(words))  # An array goes by its first.
        self._levels = [at for name, at in words if name.rpartition(".")[2] in LEVELS]
        counts = [at for name, at in words if name.rpartition(".")[2] in COUNTS]
        self._read_levels, self._read_counts = itemgetter(*self._levels), itemgetter(*counts)
        self._packing = struct.Struct(f"<{len(Motion._fields) + len(self._levels) + len(counts)}f")
        self.level_count = len(self._levels)

    def motion(self) -> Motion:
        words, at = self._floats, self._at
        return Motion(
            words[at["position_m.x"]],
            words[at["position_m.y"]],
            math.atan2(words[at["forward.y"]], words[at["forward.x"]]),
            words[at["local_mps.x"]],
            words[at["local_mps.y"]],
            words[at["spin_rad_s.z"]],
            words[at["position_m.z"]],
            words[at["up.z"]],
        )

    def packed(self) -> bytes:
        """Both ends round alike, so a prediction that is right needs no correction at all."""
        levels, counts = self._read_levels(self._floats), self._read_counts(self._wholes)
        return self._packing.pack(*self.motion(), *levels, *counts)

    def unpacked(self, data: bytes) -> StateSample:
        """Raise ValueError if no vehicle of this kind could have given it."""
        values = self._packing.unpack(data) if len(data) == self._packing.size else (math.nan,)
        if not all(abs(value) < MOST_FIGURE for value in values):
            raise ValueError("a vehicle's state is out of range")
        first, last = len(Motion._fields), len(Motion._fields) + self.level_count
        return StateSample(Motion(*values[:first]), values[first:last], values[last:])

    def checked_whole(self, state: bytes, ticks: int) -> bytes:
        """Return a whole state as that of a vehicle alone. Raise ValueError for a wild figure."""
        record = np.frombuffer(bytearray(state), np.int64)
        if record.nbytes != len(self.bytes):
            raise ValueError("a vehicle's state has the wrong size")
        # A small whole number is tiny as a float, or else, if negative, is all ones at the top.
        is_whole = np.abs(record >> 40) <= 1
        if not (is_whole | (np.abs(record.view(np.float64)) < 1e15)).all():
            raise ValueError("a vehicle's state is out of range")
        record[self._at["ticks"]], record[self._at["number"]] = ticks, 0
        return record.tobytes()

    def add_to_level(self, number: int, change: float) -> float:
        """Return how much it changed, since a level that is not negative stays so."""
        before = self._floats[self._levels[number]]
        self._floats[self._levels[number]] = after = max(before + change, min(before, 0.0))
        return float(after - before)

    def shift(self, by: Motion) -> None:
        """Move it along the ground. Moving and turning it whole changes no tyre's slip."""
        words, at = self._floats, self._at
        words[at["position_m.x"]] += by.x_m
        words[at["position_m.y"]] += by.y_m
        words[at["position_m.z"]] += (
            words[at["ground.slope_x"]] * by.x_m + words[at["ground.slope_y"]] * by.y_m
        )
        self._turn(by.yaw_rad)
        for axis in range(3):
            words[at["velocity_mps.x"] + axis] += (
                by.forward_mps * words[at["forward.x"] + axis]
                + by.left_mps * words[at["left.x"] + axis]
            )
        words[at["local_mps.x"]] += by.forward_mps
        words[at["local_mps.y"]] += by.left_mps
        words[at["spin_rad_s.z"]] += by.yaw_rate_rad_s

    def _turn(self, yaw_rad: float) -> None:
        words, cos, sin = self._floats, math.cos(yaw_rad), math.sin(yaw_rad)
        for vector in ("velocity_mps.x", "forward.x", "left.x", "up.x"):
            at = self._at[vector]
            x, y = words[at], words[at + 1]
            words[at], words[at + 1] = cos * x - sin * y, sin * x + cos * y
        at, cos, sin = self._at["attitude"], math.cos(yaw_rad / 2), math.sin(yaw_rad / 2)
        w, x, y, z = words[at : at + 4]
        words[at], words[at + 1] = cos * w - sin * z, cos * x - sin * y
        words[at + 2], words[at + 3] = cos * y + sin * x, cos * z + sin * w
