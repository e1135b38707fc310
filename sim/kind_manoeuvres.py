"""Standard tests of bikes and craft, beside the run and the stop that they share with cars."""

import math
from typing import NamedTuple

import numpy as np

from sim.channels import FRAME_HZ, TICK_HZ, TICKS_PER_FRAME
from sim.controls import Controls
from sim.manoeuvres import KMH, Cruise, Floats, first_reaching, on_pad
from sim.maths import GRAVITY_MPS2
from sim.vehicles.parts.spec import VehicleSpec
from sim.world import World

RAMP_S = 24.0
DROP_M = 0.3


class Turning(NamedTuple):
    rim_rad: Floats
    lateral_mps2: Floats
    lean_rad: Floats
    column_nm: Floats


class Response(NamedTuple):
    time_s: Floats
    values: Floats


class Heave(NamedTuple):
    height_m: float
    frequency_hz: float | None  # None if it is too well damped to ring
    damping_ratio: float | None
    trace: Response


def _moving(vehicle: VehicleSpec, weather: str, speed_mps: float) -> World:
    world = on_pad(vehicle, weather, ("traction",), handling=vehicle.usual_handling)
    world.place(0, 0.0, speed_mps=speed_mps)
    return world


def _response(values: list[float]) -> Response:
    return Response(np.arange(len(values)) / FRAME_HZ, np.array(values))


def wind_on_lock(vehicle: VehicleSpec, weather: str, speed_mps: float) -> Turning:
    """Turn the rim slowly to full lock at a held speed, or until a bike falls."""
    world = _moving(vehicle, weather, speed_mps)
    cruise, row, state, trace = Cruise(world), world.cars[0], world.states[0], []
    for frame in range(round((RAMP_S + 2.0) * FRAME_HZ)):
        rim_rad = vehicle.lock_rad * min(frame / (RAMP_S * FRAME_HZ), 1.0)
        before = complex(state.velocity_mps.x, state.velocity_mps.y)
        cruise.step(speed_mps, rim_rad)
        if row["fallen"]:
            break
        change_mps = complex(state.velocity_mps.x, state.velocity_mps.y) - before
        lateral_mps2 = (change_mps * abs(before) / before).imag * FRAME_HZ
        trace.append((rim_rad, lateral_mps2, row["lean_rad"], world.feel(0).tyre_nm))
    return Turning(*np.array(trace).T)


def flick(bike: VehicleSpec, weather: str) -> tuple[float | None, Response]:
    """Ask for half lock at once at 100 km/h. Return the time to 90 % of the lean, and the lean."""
    world = _moving(bike, weather, 100.0 * KMH)
    cruise, leans_rad = Cruise(world), [0.0]
    for _ in range(4 * FRAME_HZ):
        cruise.step(100.0 * KMH, 0.5 * bike.lock_rad)
        leans_rad.append(float(world.cars["lean_rad"][0]))
    lean = _response(leans_rad)
    return first_reaching(0.9 * leans_rad[-1], lean.values, lean.time_s), lean


def drop(craft: VehicleSpec, weather: str) -> Heave:
    """Let it go from above its height, and read its ringing from the first dip."""
    world, heights_m = _moving(craft, weather, 0.0), []
    lifted_m = min(DROP_M, 0.5 * GRAVITY_MPS2 * craft.body.mass_kg / world.designs[0].magnet_n_m)
    world.place(0, 0.0, height_m=lifted_m)
    for _ in range(8 * TICK_HZ):
        heights_m.append(float(world.states[0].position_m.z))
        world.tick()
    settled_m, lowest = heights_m[-1], int(np.argmin(heights_m))
    trace = _response(heights_m[: 3 * TICK_HZ : TICKS_PER_FRAME])
    dip = (settled_m - heights_m[lowest]) / lifted_m
    if dip < 1e-3:
        return Heave(settled_m, None, None, trace)
    ratio = -math.log(dip) / math.hypot(math.pi, math.log(dip))
    return Heave(settled_m, 0.5 * TICK_HZ / lowest / math.sqrt(1.0 - ratio * ratio), ratio, trace)


def boost(craft: VehicleSpec, weather: str) -> tuple[float | None, Response]:
    """Hold the boost from 200 km/h. Return how long it lasted, and the speed."""
    world = _moving(craft, weather, 200.0 * KMH)
    world.set_controls(0, Controls(throttle=1.0, nitrous=True))
    row, speeds_mps, lasted_s = world.cars[0], [200.0 * KMH], None
    for frame in range(30 * FRAME_HZ):
        world.step()
        speeds_mps.append(float(row["speed_mps"]))
        if lasted_s is None and frame > 1 and not row["power_bonus"]:
            lasted_s = frame / FRAME_HZ if frame > 2 else 0.0
    return lasted_s, _response(speeds_mps)
