"""A log's channels as MoTeC's i2 wants them: stock worksheets look theirs up by name."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.export.tables import columns_of
from rig.log.arrays import Log
from rig.log.columns import WHEELS
from sim.maths import GRAVITY_MPS2
from sim.vehicles.parts.spec import VehicleSpec, WheeledSpec

DEG_PER_RAD = 180 / math.pi


class MotecChannel(NamedTuple):
    name: str
    unit: str
    values: NDArray[Any]  # a row per frame, with a column per sample in that frame


# By our column: the stock name, its unit, and the scale to that unit.
_STOCK = {
    "speed_mps": ("Ground Speed", "km/h", 3.6),
    "engine_rpm": ("Engine RPM", "rpm", 1.0),
    "throttle": ("Throttle Pos", "%", 100.0),
    "brake": ("Brake Pos", "%", 100.0),
    "clutch": ("Clutch Pos", "%", 100.0),
    "gear": ("Gear", "", 1.0),
    "steer_rad": ("Steered Angle", "deg", DEG_PER_RAD),
    "acceleration_mps2_x": ("G Force Long", "G", 1 / GRAVITY_MPS2),
    "acceleration_mps2_y": ("G Force Lat", "G", 1 / GRAVITY_MPS2),
    "acceleration_mps2_z": ("G Force Vert", "G", 1 / GRAVITY_MPS2),
    "yaw_rate_rad_s": ("Gyro Yaw Velocity", "deg/s", DEG_PER_RAD),
    "lean_rad": ("Lean Angle", "deg", DEG_PER_RAD),
    "station_m": ("Lap Distance", "m", 1.0),
    "last_lap_s": ("Lap Time", "s", 1.0),
    "lap_time_s": ("Running Lap Time", "s", 1.0),
    "engine_temperature_c": ("Engine Temp", "C", 1.0),
} | {
    f"{channel}_{wheel}": (name.format(wheel.upper()), unit, scale)
    for channel, name, unit, scale in (
        ("suspension_m", "Susp Pos {}", "mm", 1000.0),
        ("tyre_temperature_c", "Tyre Temp {} Centre", "C", 1.0),
        ("brake_temperature_c", "Brake Temp {}", "C", 1.0),
    )
    for wheel in WHEELS
}
_UNITS = {"°C": "C", "m/s²": "m/s/s", "Nm": "N.m"}


def motec_channels(log: Log, rows: slice, car: VehicleSpec) -> Iterator[MotecChannel]:
    """Yield every channel once: under its stock name if it has one, or else under ours."""
    yield MotecChannel("Lap Number", "", log["laps_done"][rows] + 1)
    if "wheel_speed_rad_s" in log.channels and isinstance(car, WheeledSpec):
        for index, spin_rad_s in enumerate(log["wheel_speed_rad_s"][rows].T):
            speed_kmh = 3.6 * car.wheel_radius_m(index) * spin_rad_s
            yield MotecChannel(f"Wheel Speed {WHEELS[index].upper()}", "km/h", speed_kmh)
    for channel, (unit, _) in log.channels.items():
        unit = _UNITS.get(unit, unit)
        if channel.startswith("tick_"):
            yield MotecChannel(channel, unit, log[channel][rows])
            continue
        for column in columns_of(log, [channel], rows):
            name, its_unit, scale = _STOCK.get(column.name, (column.name, unit, 1.0))
            yield MotecChannel(name, its_unit, (column.values * scale).astype(np.float32))
