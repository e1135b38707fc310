"""Live for Speed's OutGauge and OutSim packets.

OutSim's world is ours, but a heading of 0 is along y. Its wheels run rear first.
"""

import math
import struct

from rig.telemetry.sample import Sample, whole, wrapped
from rig.text.times import format_time
from sim.maths import RAD_S_PER_RPM

COUNTS_PER_M = 65536
_INT32 = (1 << 31) - 1
_GAUGE = struct.Struct("<I4sH2B7f2I3f16s16s")
_MOTION = struct.Struct("<12f3i")
_DRIVE = struct.Struct("<5fB3x4f")
_WHEEL = struct.Struct("<7f3Bx2f")
_SHOW_TURBO, _PREFERS_KM, _PREFERS_BAR = 0x2000, 0x4000, 0x8000


def outgauge(sample: Sample, identifier: int) -> bytes:
    car = sample.car
    stalled = not car["engine_running"]
    lamps = {  # by bit
        0: sample.should_shift,
        2: car["handbrake"] > 0.1,
        4: sample.is_acting("traction"),
        8: stalled,  # oil
        9: stalled,  # battery
        10: sample.is_acting("abs"),
        11: car["damage"] >= 2,
        17: car["gear"] == 0,
    }
    flags = _PREFERS_KM | _PREFERS_BAR | (_SHOW_TURBO if sample.spec.engine.boost_kpa else 0)
    return _GAUGE.pack(
        sample.time_ms, b"RIG", flags, _gear(sample), 1,
        car["speed_mps"], car["engine_rpm"], car["boost_kpa"] / 100.0, car["engine_temperature_c"],
        sample.fuel_share, 0.0, 0.0,  # Oil is not simulated.
        sum(1 << bit for bit in lamps), sum(1 << bit for bit, lit in lamps.items() if lit),
        car["throttle"], car["brake"], car["clutch"],
        f"Lap {car['laps_done'] + 1}".encode(), format_time(float(car["lap_time_s"])).encode(),
    ) + _optional(identifier)  # fmt: skip


def outsim(sample: Sample, identifier: int) -> bytes:
    return struct.pack("<I", sample.time_ms) + _motion(sample) + _optional(identifier)


def outsim_extended(sample: Sample, identifier: int) -> bytes:
    """Every block: the packet that the game sends with its OutSim Opts at 1ff."""
    car = sample.car
    drive = _DRIVE.pack(
        car["throttle"], car["brake"], car["steer_rad"] / sample.spec.steering_ratio,
        car["clutch"], car["handbrake"], _gear(sample), car["engine_rpm"] * RAD_S_PER_RPM,
        sample.full_torque_nm, sample.lap_distance_m, car["station_m"],
    )  # fmt: skip
    head = struct.pack("<4siI", b"LFST", identifier, sample.time_ms)
    wheels = b"".join(_wheel(sample, wheel) for wheel in (2, 3, 0, 1))
    torque = struct.pack("<f4x", sample.rig["torque_asked_nm"] if sample.driving else 0.0)
    return head + _motion(sample) + drive + wheels + torque


def _motion(sample: Sample) -> bytes:
    car, to_world = sample.car, sample.to_world
    return _MOTION.pack(
        *to_world @ sample.spin_rad_s,
        wrapped(float(car["yaw_rad"]) - math.pi / 2), -sample.pitch_rad, sample.roll_rad,
        *to_world @ car["acceleration_mps2"],
        *to_world @ car["velocity_mps"],
        *(whole(COUNTS_PER_M * car[name], -_INT32, _INT32) for name in ("x_m", "y_m", "z_m")),
    )  # fmt: skip


def _wheel(sample: Sample, wheel: int) -> bytes:
    def of(name: str) -> float:
        return float(sample.car[name][wheel])

    return _WHEEL.pack(
        of("suspension_m"), of("road_wheel_rad"), -of("tyre_side_n"), of("tyre_long_n"),
        of("tyre_load_n"), of("wheel_speed_rad_s"),
        of("camber_rad") * (-1 if wheel % 2 else 1),  # anticlockwise, seen from behind
        whole(of("tyre_temperature_c"), 0, 255), whole(255 * of("slip"), 0, 255),
        of("tyre_load_n") > 0.0, of("slip_ratio"), math.tan(of("slip_angle_rad")),
    )  # fmt: skip


def _gear(sample: Sample) -> int:
    return int(sample.car["gear"]) + 1


def _optional(identifier: int) -> bytes:
    return struct.pack("<i", identifier) if identifier else b""
