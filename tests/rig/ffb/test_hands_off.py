"""Field cases: a released wheel must settle, with the real car's torque behind it."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

from drivers.emulated.model import wheel_models
from drivers.safety.gate import GateState
from sim.controls import Controls
from sim.options import world_spec
from sim.track.spec import Point, TrackSpec
from tests.rig.loop.virtual import VirtualDrive
from tests.sweeps import ACCEPTANCE

PLAIN = TrackSpec(
    version=1,
    name="plain",
    closed=False,
    points=(Point(x_m=0, y_m=0), Point(x_m=3000, y_m=0)),
    width_m=3000,
    spacing_m=20,
)
WHEELS = {
    "field case": ("direct", {"inertia_kg_m2": 0.04, "friction_nm": 0.1, "delay_s": 0.01}),
    "mirrored": ("direct", {"polarity": -1}),
    "gear": ("gear", {}),
    "belt": ("belt", {}),
}


class Driver:
    """Takes the autopilot's place: holds a speed and, if asked, a lateral acceleration."""

    def __init__(self, world):
        self.speed_mps = self.lateral_mps2 = self.steer_rad = 0.0
        self._car = world.cars[0]

    def controls(self):
        if self.lateral_mps2:
            self.steer_rad += 0.003 * (self.lateral_mps2 - self._car["acceleration_mps2"][1])
        throttle = 0.3 + 0.3 * (self.speed_mps - self._car["speed_mps"]) if self.speed_mps else 0.0
        return Controls(float(self.steer_rad), min(max(float(throttle), 0.0), 1.0))


@pytest.fixture
def start(monkeypatch):
    def start(wheel, speed_kph, **request):
        kind, figures = WHEELS[wheel]
        monkeypatch.setitem(wheel_models(), kind, replace(wheel_models()[kind], **figures))
        drivers = []
        monkeypatch.setattr(
            "rig.loop.driver_input.Autopilot",
            lambda world, _: drivers.append(Driver(world)) or drivers[0],
        )
        rig = VirtualDrive(emulate=kind, world=replace(world_spec(), track=PLAIN), **request)
        rig.run(0.1).drive.obey("arm")
        assert rig.run(4.0).gate.state is GateState.LIVE
        drivers[0].speed_mps = speed_kph / 3.6
        rig.world.place(0, 100.0, speed_mps=speed_kph / 3.6)
        return rig, drivers[0]

    return start


def release(rig, seconds):
    """Return the rim's angle in degrees at each frame after the hands let go."""
    rig.wheel.rim.hands = None
    rig.frames.clear()
    assert rig.run(seconds).gate.state is GateState.LIVE, rig.gate.cause
    return np.degrees(rig.channel("steer_rad"))


def swings_deg(angles_deg):
    moves = np.diff(angles_deg)
    moving = np.flatnonzero(moves)
    turns = moving[1:][np.diff(np.sign(moves[moving])) != 0]
    swings = np.abs(np.diff(angles_deg[[0, *turns, -1]]))
    return swings[swings > 0.5]


@pytest.mark.parametrize("wheel", WHEELS)
def test_parked_and_released_at_20_degrees_it_does_not_swing(start, wheel):
    rig, driver = start(wheel, 0.0)
    driver.steer_rad = math.radians(20.0)
    angles_deg = release(rig.run(1.0), 4.0)
    assert np.all(np.diff(swings_deg(angles_deg)) < 0.0)
    assert np.ptp(angles_deg[-60:]) < 0.1


@pytest.mark.parametrize("wheel", WHEELS)
@pytest.mark.parametrize("speed_kph", [80.0, 160.0])
def test_released_from_a_steady_corner_the_swings_shrink(start, wheel, speed_kph):
    rig, driver = start(wheel, speed_kph)
    driver.lateral_mps2 = 4.0
    assert rig.run(6.0).channel("acceleration_mps2")[-30:, 1].mean() == pytest.approx(4.0, abs=0.3)
    angles_deg = release(rig, 5.0)
    assert np.all(np.diff(swings_deg(angles_deg)) < 0.0)
    assert np.ptp(angles_deg[180:]) < 2.0


@pytest.mark.parametrize("wheel", WHEELS)
def test_released_at_45_degrees_on_the_move_the_rim_returns_to_centre(start, wheel):
    rig, driver = start(wheel, 80.0)
    driver.steer_rad = math.radians(45.0)
    assert abs(release(rig.run(1.0), 3.0)[-1]) < 10.0


@pytest.mark.parametrize("wheel", WHEELS)
@pytest.mark.parametrize("hertz", [0.7, 1.2, 2.0])
def test_a_driver_who_weaves_ever_wider_does_not_fault_the_gate(start, wheel, hertz):
    rig, driver = start(wheel, 140.0)
    began_ns = rig.clock.now_ns()

    def weave():
        time_s = (rig.clock.now_ns() - began_ns) / 1e9
        driver.steer_rad = math.radians(5.0 + 3.0 * time_s) * math.sin(math.tau * hertz * time_s)

    assert rig.run(7.0, weave).gate.state is GateState.LIVE


@pytest.mark.parametrize("kind", ["gear", "belt", "direct"] if ACCEPTANCE else ["gear"])
@pytest.mark.parametrize("strength", [0.25, 0.5, 1.0] if ACCEPTANCE else [0.5])
def test_a_rim_that_is_held_for_a_lap_is_never_taken_for_a_free_one(tmp_path, kind, strength):
    (tmp_path / "light.toml").write_text(f"version = 1\n[feel]\nstrength = {strength}\ndamping = 0")
    rig = VirtualDrive(emulate=kind, profile=str(tmp_path / "light.toml"), laps=1)
    rig.gate.arm()
    assert rig.run(150.0).drive.over
    assert not rig.channel("hands_off").any()
    assert not rig.channel("torque_damping_nm").any()


def test_a_rim_that_swings_by_itself_is_known_to_be_free(start):
    rig, driver = start("field case", 160.0)
    driver.lateral_mps2 = 4.0
    release(rig.run(6.0), 0.6)
    assert rig.channel("hands_off")[-1]
