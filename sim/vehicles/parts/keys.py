"""Steering for keys and pads, which have no feel to tell a driver how much lock is too much."""

import math

from sim.maths import clamp
from sim.vehicles.parts.handling import resolve
from sim.vehicles.parts.spec import VehicleSpec


class KeySteering:
    """Turns a demand from -1 (right) to 1 (left) into a rim angle. Faster means less and slower."""

    def __init__(
        self, car: VehicleSpec, handling: str = "simcade", dial: float | None = None
    ) -> None:
        resolved = resolve(handling, dial)
        self._lock_rad = car.lock_rad
        self._sensitivity_s_m = resolved.coefficients.steering_sensitivity_s_m
        self._rate_per_s = resolved.coefficients.steering_rate_per_s * resolved.steering_response
        self._angle_rad = 0.0

    def steer_rad(self, demand: float, speed_mps: float, dt_s: float) -> float:
        limit_rad = self._lock_rad / (1.0 + abs(speed_mps) * self._sensitivity_s_m)
        target_rad = limit_rad * clamp(demand, -1.0, 1.0) if math.isfinite(demand) else 0.0
        most_rad = limit_rad * self._rate_per_s * dt_s
        self._angle_rad += clamp(target_rad - self._angle_rad, -most_rad, most_rad)
        self._angle_rad = clamp(self._angle_rad, -limit_rad, limit_rad)
        return self._angle_rad
