"""The driver's car at one frame, with what the formats want and no channel holds.

Everything here is in our own axes and units. Each format converts at its own edge.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.protocol.frame import Frame
from sim.channels import ASSISTS, FRAME_HZ
from sim.maths import RAD_S_PER_RPM
from sim.spec import WorldSpec
from sim.vehicles.parts.design import engine_of, full_torque_nm
from sim.vehicles.parts.spec import VehicleSpec

Floats = NDArray[np.float64]

SHIFT_SHARE = 0.95  # of the redline
MOST_SKIPPED_FRAMES = 15
JUMP_M = 0.2  # more than its speed explains: a seek or a flashback, whose turn is no motion
# A shaker or a platform would otherwise hold the last frame's force for as long as a pause lasts.
_STILL_WHEN_STOPPED = (
    "velocity_mps", "acceleration_mps2", "speed_mps", "yaw_rate_rad_s", "engine_rpm", "engine_load",
    "boost_kpa", "wheel_speed_rad_s", "slip", "slip_ratio", "slip_angle_rad", "assists_acting",
    "limiter",
)  # fmt: skip


class Sample(NamedTuple):
    spec: VehicleSpec
    rig: np.void
    car: np.void  # with every table's channels, since a dash's template may name any
    driving: bool  # False in a pause and at the end
    to_world: Floats  # turns a vector from the body's axes to the world's
    spin_rad_s: Floats  # about the body's x, y, z
    full_torque_nm: float  # at this engine speed; 0 for a craft, which has thrust instead
    lap_distance_m: float  # driven since the line
    position: int

    @property
    def time_ms(self) -> int:
        return round(float(self.rig["time_s"]) * 1000) % (1 << 32)

    @property
    def pitch_rad(self) -> float:
        """Positive with the nose down."""
        return math.asin(min(max(-self.to_world[2, 0], -1.0), 1.0))

    @property
    def roll_rad(self) -> float:
        """Positive with the right side down."""
        return math.atan2(self.to_world[2, 1], self.to_world[2, 2])

    @property
    def should_shift(self) -> bool:
        return bool(self.car["engine_rpm"] >= SHIFT_SHARE * self.spec.engine.redline_rpm)

    @property
    def fuel_share(self) -> float:
        """Full where there is no tank."""
        return float(self.car["fuel_kg"] / self.spec.tank_kg) if self.spec.tank_kg else 1.0

    def is_acting(self, assist: str) -> bool:
        return bool(int(self.car["assists_acting"]) >> ASSISTS.index(assist) & 1)


class Sampler:
    def __init__(self, world: WorldSpec, own: int = 0) -> None:
        self._spec = world.entries[own].car
        self._engine = engine_of(self._spec)
        self._last: Sample | None = None

    def take(self, frame: Frame, stopped: bool = False) -> Sample:
        car, driving = frame.rows[frame.own].copy(), not (stopped or frame.rig["paused"])
        if not driving:
            for name in _STILL_WHEN_STOPPED:
                car[name] = 0
        to_world = _rotation(car["attitude"])
        speed_rad_s = float(car["engine_rpm"]) * RAD_S_PER_RPM
        self._last = Sample(
            self._spec,
            frame.rig,
            car,
            driving,
            to_world,
            self._spin_rad_s(frame, to_world) if driving else np.zeros(3),
            full_torque_nm(self._engine, speed_rad_s) if self._engine else 0.0,
            self._lap_distance_m(car),
            whole(car["position"], 1, 255),  # The channel is 0 outside a race.
        )
        return self._last

    def _spin_rad_s(self, frame: Frame, to_world: Floats) -> Floats:
        """Yaw rate is a channel. The other two come from the turn since the last sample."""
        car, last = frame.bodies[frame.own], self._last
        spin_rad_s = np.array([0.0, 0.0, car["yaw_rate_rad_s"]])
        if last and last.car["resets"] == car["resets"]:
            frames = int(frame.rig["frame"]) - int(last.rig["frame"])
            moved_m = math.hypot(car["x_m"] - last.car["x_m"], car["y_m"] - last.car["y_m"])
            driven_m = JUMP_M + float(car["speed_mps"]) * frames / FRAME_HZ
            if 0 < frames <= MOST_SKIPPED_FRAMES and moved_m < driven_m:
                turn = last.to_world.T @ to_world
                angles_rad = 0.5 * (turn - turn.T)[(2, 0), (1, 2)]
                spin_rad_s[:2] = angles_rad * FRAME_HZ / frames
        return spin_rad_s

    def _lap_distance_m(self, car: np.void) -> float:
        last = self._last
        if not car["lap_time_s"]:
            return 0.0
        if last and 0.0 <= car["lap_time_s"] - last.car["lap_time_s"] < 1.0:
            return last.lap_distance_m + float(car["distance_m"] - last.car["distance_m"])
        return max(float(car["station_m"]), 0.0)  # a new lap, or one joined part of the way round


def wrapped(angle_rad: float) -> float:
    return math.remainder(angle_rad, math.tau)


def whole(value: Any, least: int, most: int) -> int:
    """Round to an integer that fits its field."""
    return round(min(max(float(value), least), most)) if math.isfinite(value) else 0


def _rotation(attitude: NDArray[np.float32]) -> Floats:
    w, x, y, z = attitude.tolist()
    cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    turned: Floats = np.eye(3) + 2.0 * (w * cross + cross @ cross)
    return turned
