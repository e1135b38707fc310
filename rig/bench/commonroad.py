"""The solver's peer: CommonRoad's multi-body model, integrated by RK4 at 1 ms."""

import math
import time
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec

STEP_S = 0.001
SPEED_MPS = 80 / 3.6
MISSING = "CommonRoad is not installed. In rig's folder, run: .venv/bin/pip install '.[bench]'"

Slope = Callable[[float, list[float]], list[float]]


def rk4_step(slope: Slope, time_s: float, state: list[float], step_s: float) -> list[float]:
    """On plain lists, which CommonRoad's scalar code reads faster than arrays."""
    half_s = 0.5 * step_s
    first = slope(time_s, state)
    second = slope(time_s + half_s, [x + half_s * k for x, k in zip(state, first, strict=True)])
    third = slope(time_s + half_s, [x + half_s * k for x, k in zip(state, second, strict=True)])
    last = slope(time_s + step_s, [x + step_s * k for x, k in zip(state, third, strict=True)])
    return [
        x + step_s / 6.0 * (a + 2.0 * (b + c) + d)
        for x, a, b, c, d in zip(state, first, second, third, last, strict=True)
    ]


def is_installed() -> bool:
    return find_spec("vehiclemodels") is not None


def describe() -> str:
    return (
        f"commonroad-vehicle-models {version('commonroad-vehicle-models')}, multi-body model of "
        "its vehicle 2, weaving at 80 km/h on a flat plane, RK4 at 1 ms."
    )


def times_real_time(seconds: float) -> float:
    """Return simulated seconds per CPU second."""
    car = import_module("vehiclemodels.parameters_vehicle2").parameters_vehicle2()
    dynamics = import_module("vehiclemodels.vehicle_dynamics_mb").vehicle_dynamics_mb
    start = import_module("vehiclemodels.init_mb").init_mb([0, 0, 0, SPEED_MPS, 0, 0, 0], car)

    def slope(time_s: float, state: list[float]) -> list[float]:
        rates: list[float] = dynamics(state, [0.05 * math.cos(math.pi * time_s), 0.0], car)
        return rates

    state, began_s = [float(value) for value in start], time.process_time()
    for step in range(round(seconds / STEP_S)):
        state = rk4_step(slope, step * STEP_S, state, STEP_S)
    return seconds / (time.process_time() - began_s)
