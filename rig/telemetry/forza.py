"""Forza's "Data Out" packets: Horizon's 324 bytes and Motorsport's 331.

The axes are left-handed: X right, Y up, Z forward. In the world, X is our x and Z is our y.
"""

import math
import struct

import numpy as np

from rig.protocol.engine_characters import Combustion, characters
from rig.telemetry.sample import Sample, whole, wrapped
from sim.channels import SURFACES
from sim.maths import RAD_S_PER_RPM
from sim.vehicles.parts.spec import WheeledSpec

PSI_PER_KPA = 0.145038
NEUTRAL_GEAR = 11
_SLED = struct.Struct("<iI3f12f12f4i20f5i")
_DASH = struct.Struct("<17fH6B3b")
_DRIVETRAINS = {"front": 0, "rear": 1, "chain": 1, "all": 2, "locked-4x4": 2}
# Receivers want a car's id, class and rating, and ours have none: these are the lowest allowed.
_ORDINAL, _CLASS, _PERFORMANCE_INDEX = 1, 0, 100
# A judgement of how rough each surface feels, from 0 to 1; it is reached at RUMBLE_FULL_MPS.
_RUMBLE = {"kerb": 1.0, "grass": 0.5, "dirt": 0.4, "mud": 0.4, "sand": 0.3, "snow": 0.2}
RUMBLE_FULL_MPS = 15.0


def horizon(sample: Sample) -> bytes:
    return _sled(sample) + bytes(12) + _dash(sample) + bytes(1)


def motorsport(sample: Sample) -> bytes:
    return _sled(sample) + _dash(sample) + struct.pack("<4fi", *sample.car["tyre_wear"], _ORDINAL)


def _sled(sample: Sample) -> bytes:
    car, spec = sample.car, sample.spec
    roll_rad_s, pitch_rad_s, yaw_rad_s = sample.spin_rad_s
    travel_m = (
        [spec.travel_m(wheel) for wheel in range(4)] if isinstance(spec, WheeledSpec) else 1.0
    )
    surfaces = [
        SURFACES[surface] if load_n > 0.0 else ""
        for surface, load_n in zip(car["surface"], car["tyre_load_n"], strict=True)
    ]
    rolling = min(car["speed_mps"] / RUMBLE_FULL_MPS, 1.0)
    # Forza scales slips so that grip peaks at 1, as our combined slip is. The force's direction
    # tells how much of that is along the tyre and how much across.
    slip_per_n = car["slip"] / np.maximum(np.hypot(car["tyre_long_n"], car["tyre_side_n"]), 1.0)
    character = characters()[spec.engine.character]
    return _SLED.pack(
        sample.driving, sample.time_ms,
        spec.engine.redline_rpm, spec.engine.idle_rpm, car["engine_rpm"],
        *_in_car_axes(*car["acceleration_mps2"]),
        *_in_car_axes(*car["velocity_mps"]),
        pitch_rad_s, -yaw_rad_s, -roll_rad_s,
        wrapped(math.pi / 2 - float(car["yaw_rad"])), sample.pitch_rad, -sample.roll_rad,
        *np.clip(car["suspension_m"] / travel_m, 0.0, 1.0),
        *slip_per_n * car["tyre_long_n"],
        *car["wheel_speed_rad_s"],
        *(surface == "kerb" for surface in surfaces),
        0.0, 0.0, 0.0, 0.0,  # puddles
        *(rolling * _RUMBLE.get(surface, 0.0) for surface in surfaces),
        *slip_per_n * car["tyre_side_n"],
        *car["slip"],
        *car["suspension_m"],
        _ORDINAL, _CLASS, _PERFORMANCE_INDEX, _DRIVETRAINS.get(spec.layout, _DRIVETRAINS["all"]),
        len(character.firing_order) if isinstance(character, Combustion) else 0,
    )  # fmt: skip


def _dash(sample: Sample) -> bytes:
    car, gear = sample.car, int(sample.car["gear"])
    torque_nm = sample.full_torque_nm * car["engine_load"]
    return _DASH.pack(
        car["x_m"], car["z_m"], car["y_m"],
        car["speed_mps"], torque_nm * car["engine_rpm"] * RAD_S_PER_RPM, torque_nm,
        *car["tyre_temperature_c"] * 1.8 + 32.0,
        car["boost_kpa"] * PSI_PER_KPA, sample.fuel_share, car["distance_m"],
        car["best_lap_s"], car["last_lap_s"], car["lap_time_s"], sample.rig["time_s"],
        whole(car["laps_done"], 0, 0xFFFF), sample.position,
        *(whole(255 * car[name], 0, 255) for name in ("throttle", "brake", "clutch", "handbrake")),
        max(gear, 0) if gear else NEUTRAL_GEAR,
        whole(-127 * car["steer_rad"] / sample.spec.lock_rad, -127, 127), 0, 0,
    )  # fmt: skip


def _in_car_axes(forward: float, left: float, up: float) -> tuple[float, float, float]:
    return -left, up, forward
