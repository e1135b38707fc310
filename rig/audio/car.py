"""What the sound needs to know of a car, and the events that it finds between frames."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from rig.audio.blocks import clamp
from rig.protocol.engine_characters import BACKFIRE_DROP, BACKFIRE_RPM, BACKFIRE_WINDOW_S
from sim.channels import SURFACES
from sim.spec import WorldSpec

BLOW_OFF_KPA = 25.0
_FASTEST_MPS = 300.0
_SCALARS = (
    "x_m", "y_m", "z_m", "yaw_rad", "speed_mps",
    "engine_rpm", "engine_load", "throttle", "boost_kpa", "impact_mps",
)  # fmt: skip
_VECTORS = ("attitude", "velocity_mps", "tyre_load_n", "slip", "wheel_speed_rad_s")

Vector = tuple[float, float, float]


class Engine(NamedTuple):
    character: str
    idle_rpm: float
    redline_rpm: float


def engines_of(world: WorldSpec) -> list[Engine]:
    specs = [entry.car.engine for entry in world.entries]
    return [Engine(spec.character, spec.idle_rpm, spec.redline_rpm) for spec in specs]


class Tyre(NamedTuple):
    surface: str
    contact: float  # 0 in the air, 1 at an even share of the car's load, at most 1.5
    slip: float
    speed_mps: float  # of the tread or of the car, whichever is faster


class Car(NamedTuple):
    """Plain numbers within sane bounds, so that no frame can poison a filter for good."""

    position_m: Vector = (0.0, 0.0, 0.0)
    velocity_mps: Vector = (0.0, 0.0, 0.0)  # in world axes
    yaw_rad: float = 0.0
    speed_mps: float = 0.0
    rpm: float = 0.0
    running: bool = False
    load: float = 0.0
    throttle: float = 0.0
    limiter: bool = False
    gear: int = 0
    boost_kpa: float = 0.0
    impacts: int = 0
    impact_mps: float = 0.0
    tyres: tuple[Tyre, ...] = ()


def read_car(record: np.void) -> Car:
    """A record that holds an absurd number reads as a silent car."""
    scalars = [float(record[name]) for name in _SCALARS]
    attitude, velocity, loads_n, slips, spins = (record[name].tolist() for name in _VECTORS)
    if not math.hypot(*scalars, *attitude, *velocity, *loads_n, *slips, *spins) < 1e8:
        return Car()
    x_m, y_m, z_m, yaw_rad, speed_mps, rpm, load, throttle, boost_kpa, impact_mps = scalars
    speed_mps, even_load_n = clamp(speed_mps, 0, _FASTEST_MPS), max(sum(loads_n) / 4, 500.0)
    tyres = [
        Tyre(
            SURFACES[surface if 0 <= surface < len(SURFACES) else 0],
            clamp(load_n / even_load_n, 0, 1.5),
            slip,
            max(speed_mps, 0.32 * abs(spin_rad_s)),  # A typical radius is near enough for a level.
        )
        for surface, load_n, slip, spin_rad_s in zip(
            record["surface"].tolist(), loads_n, slips, spins, strict=True
        )
    ]
    return Car(
        (x_m, y_m, z_m),
        _rotate(attitude, velocity),
        yaw_rad,
        speed_mps,
        clamp(rpm, 0, 30_000),
        bool(record["engine_running"]),
        clamp(load),
        clamp(throttle),
        bool(record["limiter"]),
        int(record["gear"]),
        clamp(boost_kpa, 0, 400),
        int(record["impacts"]),
        impact_mps,
        tuple(tyres),
    )


def _rotate(quaternion: list[float], vector: list[float]) -> Vector:
    (w, i, j, k), (x, y, z) = quaternion, vector
    a, b, c = 2 * (j * z - k * y), 2 * (k * x - i * z), 2 * (i * y - j * x)
    return x + w * a + j * c - k * b, y + w * b + k * a - i * c, z + w * c + i * b - j * a


class Events(NamedTuple):
    backfire: bool = False
    blow_off: bool = False
    shift: bool = False
    stall: bool = False
    impact_mps: float = 0.0


class Watcher:
    """Compares each frame of one car with the ones before."""

    def __init__(self, engine: Engine) -> None:
        self._idle_rpm = engine.idle_rpm
        self._throttles: deque[tuple[float, float]] = deque(maxlen=64)
        self._before: Car | None = None
        self._charged = False
        self.cranking = False

    def watch(self, car: Car, time_s: float) -> Events:
        before, self._before = self._before or car, car
        shift = car.gear != before.gear
        # Judged by the crank, since the starter also works unasked with an automatic clutch.
        if car.running or not 0 < car.rpm < self._idle_rpm or car.rpm < 0.97 * before.rpm:
            self.cranking = False
        elif car.rpm > before.rpm:
            self.cranking = True
        blow_off = self._charged and car.boost_kpa > BLOW_OFF_KPA and (shift or car.throttle < 0.2)
        if blow_off or car.boost_kpa <= BLOW_OFF_KPA:
            self._charged = False
        elif car.throttle > 0.5:
            self._charged = True
        return Events(
            backfire=self._lifted(car, time_s) and car.running,
            blow_off=blow_off,
            shift=shift and car.gear != 0,
            stall=before.running and not car.running,
            impact_mps=car.impact_mps if car.impacts > before.impacts else 0.0,
        )

    def _lifted(self, car: Car, time_s: float) -> bool:
        throttles = self._throttles
        while throttles and not 0 <= time_s - throttles[0][0] <= BACKFIRE_WINDOW_S + 1e-6:
            throttles.popleft()
        throttles.append((time_s, car.throttle))
        drop = max(throttle for _, throttle in throttles) - car.throttle
        # The margin keeps a drop of exactly the threshold from passing by float32 rounding.
        if drop > BACKFIRE_DROP + 1e-6 and car.rpm > BACKFIRE_RPM:
            throttles.clear()  # One lift, one backfire.
            return True
        return False
