"""Standard tests of a car, driven on a level pad with the controls a person has."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from sim.channels import FRAME_HZ, TICK_HZ, TICKS_PER_FRAME
from sim.controls import Controls
from sim.maths import GRAVITY_MPS2, RAD_S_PER_RPM, clamp
from sim.spec import Entry, WorldSpec
from sim.track.spec import Point, TrackSpec
from sim.vehicles.car.limits import limits_of
from sim.vehicles.car.spec import CarSpec
from sim.vehicles.parts.spec import VehicleSpec, WheeledSpec
from sim.world import World

Floats = NDArray[np.float64]

KMH = 1.0 / 3.6
QUARTER_MILE_M = 402.336
CIRCLE_RADIUS_M = 50.0
LINEAR_RANGE_MPS2 = (1.5, 4.5)
STEP_SPEED_MPS = 80.0 * KMH
STEP_LATERAL_MPS2 = 4.0
STEP_RAMP_S = 0.1
BUMPS_SPEED_MPS, BUMPS_ROUGHNESS = 80.0 * KMH, 2.0  # asphalt of ISO 8608 class B
WALKING_MPS = 2.0
PAD = TrackSpec(
    version=1,
    name="Test pad",
    closed=False,
    points=(Point(x_m=-5000.0, y_m=0.0), Point(x_m=35000.0, y_m=0.0)),
    width_m=10000.0,
    roughness=0.0,
    spacing_m=50.0,
    lead_in_m=5000.0,
)


class Acceleration(NamedTuple):
    to_100_kmh_s: float | None
    to_200_kmh_s: float | None
    quarter_mile_s: float | None
    top_speed_mps: float
    time_s: Floats
    speed_mps: Floats


class Braking(NamedTuple):
    stop_m: float | None
    distance_m: Floats
    speed_mps: Floats


class Cornering(NamedTuple):
    most_lateral_mps2: float
    understeer_deg_per_g: float | None
    roll_deg_per_g: float | None
    lateral_mps2: Floats
    steer_rad: Floats  # at the road wheels
    column_nm: Floats


class StepSteer(NamedTuple):
    yaw_rate_rad_s: float  # once steady
    response_s: float | None  # from half of the steering to 90 % of that
    overshoot_share: float
    time_s: Floats
    yaw_rates_rad_s: Floats


class Bumps(NamedTuple):
    load_variation: float  # each tyre's RMS over its mean, averaged
    kick_nm: float  # RMS at the rim


def on_pad(
    car: VehicleSpec,
    weather: str = "clear",
    assists: tuple[str, ...] = (),
    roughness: float = 0.0,
    handling: str = "simulation",
) -> World:
    entry = Entry(
        car, handling, assists=assists, gearbox="sequential", tyre_wear=False, fuel_use=False
    )
    surface = PAD.surface if isinstance(car, WheeledSpec) else "hover-rail"
    return World(WorldSpec((entry,), replace(PAD, roughness=roughness, surface=surface), weather))


class Cruise:
    """Holds a speed with the pedals."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._speed_mps = world.cars["speed_mps"]
        self._held = 0.15

    def pedals(self, target_mps: float) -> tuple[float, float]:
        short_mps = target_mps - float(self._speed_mps[0])
        self._held = clamp(self._held + 0.6 * short_mps / FRAME_HZ, -0.3, 1.0)
        demand = self._held + 0.5 * short_mps
        return clamp(demand, 0.0, 1.0), clamp(-0.3 * demand, 0.0, 1.0)

    def step(self, target_mps: float, steer_rad: float) -> None:
        self._world.set_controls(0, Controls(steer_rad, *self.pedals(target_mps)))
        self._world.step()


def first_reaching(level: float, values: Floats, at: Floats) -> float | None:
    """Return `at` where the values first rise to a level, between samples."""
    index = int(np.argmax(values >= level))
    if index == 0:
        return None
    return float(np.interp(level, values[index - 1 : index + 1], at[index - 1 : index + 1]))


def accelerate(car: VehicleSpec, weather: str = "clear") -> Acceleration:
    """Run flat out from rest, with traction control, until the speed stops rising."""
    world = on_pad(car, weather, ("traction",), handling=car.usual_handling or "simulation")
    row, has_gears = world.cars[0], isinstance(car, WheeledSpec)
    shifts_rad_s = world.designs[0].driveline.ideal_shift_rad_s if has_gears else [0.0] * 3
    shift_rpm = [speed / RAD_S_PER_RPM or math.inf for speed in shifts_rad_s]
    speeds, distances, shifted = [0.0], [0.0], 0
    while world.frame < 200 * FRAME_HZ:
        ready = world.frame > shifted + 0.7 * FRAME_HZ
        if shift := bool(ready and row["engine_rpm"] >= shift_rpm[row["gear"] + 1]):
            shifted = world.frame
        world.set_controls(0, Controls(throttle=1.0, shift_up=shift))
        world.step()
        speeds.append(float(row["speed_mps"]))
        distances.append(float(row["distance_m"]))
        if world.frame > 30 * FRAME_HZ and speeds[-1] - speeds[-5 * FRAME_HZ] < 0.02:
            break
    speed_mps, time_s = np.array(speeds), np.arange(len(speeds)) / FRAME_HZ
    return Acceleration(
        first_reaching(100.0 * KMH, speed_mps, time_s),
        first_reaching(200.0 * KMH, speed_mps, time_s),
        first_reaching(QUARTER_MILE_M, np.array(distances), time_s),
        float(speed_mps.max()),
        time_s,
        speed_mps,
    )


def brake(car: VehicleSpec, weather: str = "clear") -> Braking:
    """Stop from 100 km/h at full pedal, with ABS."""
    world = on_pad(car, weather, ("abs",), handling=car.usual_handling or "simulation")
    world.place(0, 0.0, speed_mps=100.0 * KMH)
    world.set_controls(0, Controls(brake=1.0))
    row, trace = world.cars[0], [(0.0, 100.0 * KMH)]
    while trace[-1][1] > 0.0 and world.frame < 60 * FRAME_HZ:
        world.step()
        trace.append((float(row["x_m"]), float(row["velocity_mps"][0]) - 0.01))
    distance_m, speed_mps = np.array(trace).T
    return Braking(first_reaching(0.0, -speed_mps, distance_m), distance_m, speed_mps)


def circle(car: CarSpec, weather: str = "clear") -> Cornering:
    """Hold a constant radius while the speed creeps up, until the car no longer can."""
    world = on_pad(car, weather)
    limits = limits_of(world.designs[0])
    top_mps2 = min(limits.grip[0] * limits.cornering_friction * GRAVITY_MPS2, limits.tipping_mps2)
    # Start fast, to get a gear that lasts to the limit, and then slow down in it.
    world.place(0, 0.0, speed_mps=math.sqrt(top_mps2 * CIRCLE_RADIUS_M))
    row, cruise, trace = world.cars[0], Cruise(world), []
    angle_rad, settling = car.body.wheelbase_m / CIRCLE_RADIUS_M, 16 * FRAME_HZ
    for frame in range(settling + 120 * FRAME_HZ):
        wanted_mps2 = 0.8 + 0.15 * max(frame - settling, 0) / FRAME_HZ
        speed_mps, yaw_rate_rad_s = max(float(row["speed_mps"]), 1.0), float(row["yaw_rate_rad_s"])
        wide = 1.0 - yaw_rate_rad_s * CIRCLE_RADIUS_M / speed_mps if frame > settling / 2 else 0.0
        angle_rad += 0.4 * wide / FRAME_HZ
        steer_rad = (angle_rad + 0.05 * wide) * (frame > settling / 2)
        cruise.step(math.sqrt(wanted_mps2 * CIRCLE_RADIUS_M), steer_rad * car.steering.ratio)
        if frame >= settling:
            w, x, y, z = row["attitude"].tolist()
            roll_rad = math.asin(clamp(2.0 * (y * z + w * x), -1.0, 1.0))
            trace.append((speed_mps * yaw_rate_rad_s, steer_rad, world.feel(0).tyre_nm, roll_rad))
            if abs(wide) > 0.03 or speed_mps * yaw_rate_rad_s < 0.75 * wanted_mps2:
                break
    lateral_mps2, steers_rad, column_nm, rolls_rad = np.array(trace).T
    linear = (lateral_mps2 > LINEAR_RANGE_MPS2[0]) & (lateral_mps2 < LINEAR_RANGE_MPS2[1])
    linear &= lateral_mps2 < 0.7 * lateral_mps2.max()

    def deg_per_g(angles_rad: Floats) -> float | None:
        if linear.sum() < FRAME_HZ:
            return None
        slope = np.polyfit(lateral_mps2[linear], angles_rad[linear], 1)[0]
        return math.degrees(slope) * GRAVITY_MPS2

    gradients = (deg_per_g(steers_rad), deg_per_g(rolls_rad))
    return Cornering(float(lateral_mps2.max()), *gradients, lateral_mps2, steers_rad, column_nm)


def step_steer(
    car: CarSpec,
    weather: str = "clear",
    speed_mps: float = STEP_SPEED_MPS,
    road_wheel_rad: float | None = None,
    seconds: float = 4.0,
) -> StepSteer:
    """Turn the wheels in 0.1 s at a held speed; by default, far enough for about 4 m/s²."""
    world = on_pad(car, weather)
    if road_wheel_rad is None:
        limits = limits_of(world.designs[0])
        per_mps2 = car.body.wheelbase_m / speed_mps / speed_mps + limits.understeer_rad_per_mps2
        road_wheel_rad = min(STEP_LATERAL_MPS2, 5.0 * limits.grip[0]) * max(per_mps2, 1e-3)
    world.place(0, 0.0, speed_mps=speed_mps)
    cruise, rim_rad, rates = Cruise(world), road_wheel_rad * car.steering.ratio, [0.0]
    for _ in range(3 * FRAME_HZ):
        cruise.step(speed_mps, 0.0)
    for frame in range(round(seconds * FRAME_HZ)):
        world.set_controls(0, Controls(0.0, *cruise.pedals(speed_mps)))
        for tick in range(frame * TICKS_PER_FRAME, (frame + 1) * TICKS_PER_FRAME):
            world.set_steer(0, rim_rad * min((tick + 0.5) / (STEP_RAMP_S * TICK_HZ), 1.0))
            world.tick()
        rates.append(float(world.cars["yaw_rate_rad_s"][0]))
    rate_rad_s, time_s = np.array(rates), np.arange(len(rates)) / FRAME_HZ
    steady_rad_s = float(rate_rad_s[-FRAME_HZ // 2 :].mean())
    shares = rate_rad_s / (steady_rad_s or 1.0)
    response_s = first_reaching(0.9, shares, time_s - 0.5 * STEP_RAMP_S)
    return StepSteer(steady_rad_s, response_s, float(shares.max()) - 1.0, time_s, rate_rad_s)


def bumps(car: CarSpec, weather: str = "clear") -> Bumps:
    """Run straight over worn asphalt at a held speed."""
    world = on_pad(car, weather, roughness=BUMPS_ROUGHNESS)
    world.place(0, 0.0, speed_mps=BUMPS_SPEED_MPS)
    cruise, loads_n, kicks_nm = Cruise(world), [], []
    for _ in range(20 * FRAME_HZ):
        cruise.step(BUMPS_SPEED_MPS, 0.0)
        loads_n.append(world.cars["tyre_load_n"][0].tolist())
        kicks_nm.append(world.feel(0).road_nm)
    settled_n = np.array(loads_n[FRAME_HZ:])
    variation = (settled_n.std(axis=0) / np.maximum(settled_n.mean(axis=0), 1.0)).mean()
    return Bumps(float(variation), float(np.std(kicks_nm[FRAME_HZ:])))


def full_lock_slip_rad(car: CarSpec, weather: str = "clear") -> float:
    """Creep round on full lock, and return how far the front tyres' slip angles disagree."""
    world = on_pad(car, weather)
    world.place(0, 0.0, speed_mps=WALKING_MPS)
    cruise = Cruise(world)
    for frame in range(6 * FRAME_HZ):
        cruise.step(WALKING_MPS, car.lock_rad * min(frame / FRAME_HZ, 1.0))
    left_rad, right_rad = world.cars["slip_angle_rad"][0, :2].tolist()
    return float(abs(left_rad - right_rad))
