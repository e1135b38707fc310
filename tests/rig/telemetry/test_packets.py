"""Packets made from a real drive, read by a peer's decoder or at literal offsets."""

import math
import struct
from functools import cache

import numpy as np
import pytest
from lfs_insim.packets import OutGaugePack, OutSimPack, OutSimPack2
from pytest import approx

from rig.telemetry import forza, lfs
from rig.telemetry.sample import Sampler
from tests.rig.export.recorded import two_laps


@cache
def samples():
    log = two_laps()
    sampler = Sampler(log.world)
    return [sampler.take(frame) for frame in log.frames()]


def at(packet, offset, layout):
    values = struct.unpack_from("<" + layout, packet, offset)
    return values if len(values) > 1 else values[0]


def xyz(vector):
    return np.array([vector.X, vector.Y, vector.Z])


def test_outgauge_equals_the_log():
    for sample in samples()[::97]:
        car, gauge = sample.car, OutGaugePack.unpack(lfs.outgauge(sample, 2))
        assert (gauge.Time, gauge.ID) == (round(1000 * sample.rig["time_s"]), 2)
        assert (gauge.Speed, gauge.RPM) == (car["speed_mps"], car["engine_rpm"])
        assert (gauge.Throttle, gauge.Brake) == (car["throttle"], car["brake"])
        assert (gauge.Gear, gauge.EngTemp) == (car["gear"] + 1, car["engine_temperature_c"])
    assert (len(lfs.outgauge(sample, 0)), len(lfs.outsim(sample, 0))) == (92, 64)


def test_fuel_and_camber_are_sent():
    sample = samples()[500]._replace(car=samples()[500].car.copy())
    sample.car["fuel_kg"], sample.car["camber_rad"] = sample.spec.tank_kg / 4, -0.03

    assert OutGaugePack.unpack(lfs.outgauge(sample, 0)).Fuel == approx(0.25)
    assert at(forza.horizon(sample), 288, "f") == approx(0.25)
    left, right = OutSimPack2.unpack(lfs.outsim_extended(sample, 1), 0x1FF).OSWheels[:2]
    assert (left.LeanRelToRoad, right.LeanRelToRoad) == approx((-0.03, 0.03))  # tops leaning in


def test_outsim_equals_the_log_and_its_motion_agrees_with_its_positions():
    for row in range(300, len(samples()) - 1, 97):
        before, now, after = (
            OutSimPack.unpack(lfs.outsim(sample, 1)) for sample in samples()[row - 1 : row + 2]
        )
        car, moved_mps = samples()[row].car, (xyz(after.Pos) - xyz(before.Pos)) / 65536 * 30
        assert xyz(now.Pos) / 65536 == approx([car["x_m"], car["y_m"], car["z_m"]], abs=1e-4)
        assert xyz(now.Vel) == approx(moved_mps, abs=0.1)
        assert xyz(now.Accel) == approx((xyz(now.Vel) - xyz(before.Vel)) * 60, abs=0.3)
        ahead = (-math.sin(now.Heading), math.cos(now.Heading))
        assert ahead == approx((math.cos(car["yaw_rad"]), math.sin(car["yaw_rad"])), abs=1e-5)
        right = np.array([ahead[1], -ahead[0], 0.0])
        assert xyz(now.AngVel) @ right == approx((now.Pitch - before.Pitch) * 60, abs=0.02)


def test_extended_outsim_equals_the_log():
    for sample in samples()[::97]:
        car, packet = sample.car, OutSimPack2.unpack(lfs.outsim_extended(sample, 1), 0x1FF)
        assert (packet.ID, packet.Gear) == (1, car["gear"] + 1)
        assert packet.OSMain.Vel == OutSimPack.unpack(lfs.outsim(sample, 0)).Vel
        assert (packet.OSInputs.Throttle, packet.OSInputs.Brake) == (car["throttle"], car["brake"])
        assert packet.EngineAngVel == approx(car["engine_rpm"] * math.tau / 60)
        assert packet.IndexedDistance == car["station_m"]
        assert packet.SteerTorque == sample.rig["torque_asked_nm"]
        for wheel, ours in zip(packet.OSWheels, (2, 3, 0, 1), strict=True):
            assert wheel.VerticalLoad == car["tyre_load_n"][ours]
            assert wheel.XForce == -car["tyre_side_n"][ours]
            assert wheel.SlipRatio == car["slip_ratio"][ours]


@pytest.mark.parametrize(
    ("encode", "size", "dash"), [(forza.horizon, 324, 244), (forza.motorsport, 331, 232)]
)
def test_forza_at_literal_offsets(encode, size, dash):
    for sample in samples()[::97]:
        car, packet = sample.car, encode(sample)
        assert len(packet) == size
        assert at(packet, 0, "iI") == (1, round(1000 * sample.rig["time_s"]))
        assert at(packet, 16, "f") == car["engine_rpm"]
        for offset, (x, y, z) in ((20, car["acceleration_mps2"]), (32, car["velocity_mps"])):
            assert at(packet, offset, "3f") == (-y, z, x)
        assert at(packet, 48, "f") == -car["yaw_rate_rad_s"]
        assert math.sin(at(packet, 56, "f")) == approx(math.cos(car["yaw_rad"]), abs=1e-5)
        assert math.cos(at(packet, 56, "f")) == approx(math.sin(car["yaw_rad"]), abs=1e-5)
        for offset, name in ((100, "wheel_speed_rad_s"), (180, "slip"), (196, "suspension_m")):
            assert at(packet, offset, "4f") == tuple(car[name])
        place = (car["x_m"], car["z_m"], car["y_m"], car["speed_mps"])
        assert at(packet, dash, "4f") == approx(place)
        assert at(packet, dash + 24, "4f") == approx(car["tyre_temperature_c"] * 1.8 + 32)
        assert at(packet, dash + 56, "2f") == approx((car["last_lap_s"], car["lap_time_s"]))
        assert at(packet, dash + 68, "HB") == (car["laps_done"], 1)
        assert at(packet, dash + 71, "2B") == approx(
            255 * np.array([car["throttle"], car["brake"]]), abs=0.51
        )
        assert at(packet, dash + 76, "b") == approx(
            -127 * car["steer_rad"] / sample.spec.lock_rad, abs=0.51
        )


@pytest.mark.parametrize(("gear", "in_forza", "in_lfs"), [(-1, 0, 0), (0, 11, 1), (1, 1, 2)])
def test_each_format_numbers_gears_its_own_way(gear, in_forza, in_lfs):
    sample = samples()[500]._replace(car=samples()[500].car.copy())
    sample.car["gear"] = gear

    assert forza.horizon(sample)[319] == forza.motorsport(sample)[307] == in_forza
    assert OutGaugePack.unpack(lfs.outgauge(sample, 0)).Gear == in_lfs


def test_a_seek_or_a_flashback_is_no_motion():
    """Either numbers its frames without a break, and a platform must not be thrown by it."""
    frames, sampler = list(two_laps().frames())[300::150], Sampler(two_laps().world)
    for number, frame in enumerate(frames):
        rigs = frame.rigs.copy()
        rigs["frame"] = number
        assert not sampler.take(frame._replace(rigs=rigs)).spin_rad_s[:2].any()
