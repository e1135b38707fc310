"""The whole path, from an emulated wheel through the solver and back, on the virtual clock."""

import numpy as np
import pytest

from calibration.profile.editing import save_changes
from calibration.profile.store import profile_path
from drivers.safety.gate import GateState
from rig.protocol.frame import FORCE_PARTS
from rig.protocol.messages import Keys
from tests.rig.loop.virtual import VirtualDrive

MS = 1_000_000
ARM_BUTTON = 711


def cornering():
    """Return an armed drive at a moment when the motor is pulling."""
    rig = VirtualDrive()
    rig.drive.obey("arm")
    rig.run(4.0)
    while abs(rig.wheel.torque_nm) < 1.0:
        assert rig.run(0.1).world.frame < 3600
    return rig


@pytest.mark.parametrize("kind", ["gear", "belt", "direct"])
def test_the_autopilot_laps_through_the_rim_against_the_motor(kind):
    rig = VirtualDrive(emulate=kind, laps=1)
    rig.drive.obey("arm")
    rig.run(200.0)
    assert [lap.valid for lap in rig.score.laps] == [True]
    assert rig.gate.state is GateState.LIVE
    sent_nm, asked_nm = rig.channel("torque_sent_nm"), rig.channel("torque_asked_nm")
    assert np.corrcoef(rig.channel("steer_rad"), sent_nm)[0, 1] < -0.6
    assert 1.5 < np.abs(rig.channel("tick_torque_sent_nm")).max() <= rig.gate.cap_nm
    parts_nm = sum(rig.channel(f"torque_{part}_nm") for part in FORCE_PARTS)
    assert parts_nm == pytest.approx(asked_nm, abs=1e-5)
    assert rig.channel("hands_off").mean() < 0.02
    assert rig.drive.host.feedback.clipped_ticks < 0.02 * rig.drive.host.feedback.armed_ticks


def test_the_car_is_steered_by_the_rim_and_not_by_the_autopilots_wish():
    rig = VirtualDrive()
    rig.wheel.rim.hands = None
    rig.wheel.rim.angle_rad = 0.5
    assert rig.run(3.0).channel("steer_rad")[1:] == pytest.approx(0.5, abs=1e-3)
    assert rig.channel("yaw_rate_rad_s")[-1] > 0.05


def test_raw_readings_are_logged_beside_the_calibrated_ones():
    rig = VirtualDrive().run(4.0)
    assert rig.channel("raw_throttle")[-1] == round(255 * (1.0 - rig.channel("throttle")[-1])) < 255
    turns = (0.5 - rig.channel("raw_steering")[1:] / 65535) * 2.5
    assert turns * 2 * np.pi == pytest.approx(rig.channel("steer_rad")[1:], abs=1e-4)


@pytest.mark.usefixtures("each_driver")
def test_a_drive_is_disarmed_until_it_is_armed():
    rig = VirtualDrive().run(15.0)
    assert np.abs(rig.channel("torque_asked_nm")).max() > 0.5
    assert not rig.channel("tick_torque_sent_nm").any()


def test_armed_at_speed_the_autopilot_pulls_up_for_the_probe_and_drives_on():
    rig = VirtualDrive().run(5.0)
    rig.drive.obey("arm")
    assert rig.run(20.0).gate.state is GateState.LIVE
    assert rig.channel("lap_valid")[-1]
    assert rig.channel("speed_mps")[-1] > 10.0


@pytest.mark.usefixtures("each_driver")
def test_a_pause_stops_the_world_and_the_force_and_ramps_back_in():
    rig = cornering()
    rig.drive.obey("pause")
    assert rig.run(0.02).wheel.torque_nm == 0.0
    state = rig.world.state_hash()
    rig.drive.obey("suspend")
    assert rig.run(1.0).world.state_hash() == state
    assert (rig.frames[-1].rig["paused"], rig.frames[-1].rig["pauses"]) == (1, 1)
    rig.drive.obey("pause")
    assert rig.run(0.4).gate.state is GateState.RAMPING
    assert rig.run(0.2).gate.state is GateState.LIVE
    assert rig.world.state_hash() != state


@pytest.mark.usefixtures("each_driver")
def test_a_reset_is_recorded_and_ramps_the_force():
    rig = cornering()
    rig.drive.obey("reset")
    assert rig.run(0.3).gate.state is GateState.RAMPING
    assert rig.channel("reset").sum() == rig.score.resets == 1


@pytest.mark.usefixtures("each_driver")
def test_one_wheel_button_arms_disarms_and_clears_a_fault():
    rig = VirtualDrive().run(0.1)

    def tap():
        for down in (True, False):
            rig.wheel.set_button(ARM_BUTTON, down)
            rig.run(0.05)
        return rig.gate.state

    assert tap() is GateState.RAMPING
    assert {tap() for _ in range(30)} == {GateState.DISARMED}  # hammered in a panic
    rig.run(2.0)
    assert tap() is GateState.RAMPING
    rig.gate.fault("a test")
    rig.run(2.0)
    assert [tap(), tap()] == [GateState.DISARMED, GateState.DISARMED]
    rig.run(2.0)
    assert tap() is GateState.RAMPING


@pytest.mark.usefixtures("each_driver")
def test_a_stall_costs_time_and_causes_no_burst_of_frames():
    rig = cornering()
    frames = rig.world.frame
    rig.clock.advance(500 * MS)
    assert rig.wheel.torque_nm == 0.0
    rig.run(0.1)
    assert rig.world.frame - frames in (8, 9)
    assert rig.frames[-1].rig["lost_time_s"] == pytest.approx(0.45, abs=0.005)
    assert abs(rig.wheel.torque_nm) <= 0.2 * rig.gate.cap_nm


@pytest.mark.usefixtures("each_driver")
def test_unplugging_releases_the_throttle_and_the_drive_goes_on():
    rig = VirtualDrive().run(2.0)
    assert rig.channel("throttle")[-1] > 0.3
    rig.notices.clear()
    rig.wheel.unplug()
    assert rig.run(0.05).channel("throttle")[-1] == 0.0
    assert "unplugged" in rig.notices[0]


@pytest.mark.parametrize("emulate", [None, "belt"])
def test_keys_drive_the_car_and_lapse_when_the_view_falls_silent(emulate):
    rig = VirtualDrive("keyboard", emulate).run(0.1)
    rig.run(2.0, lambda: rig.drive.press(Keys(frozenset({"throttle"}))))
    rig.run(0.5, lambda: rig.drive.press(Keys(frozenset({"throttle", "left"}))))
    assert rig.channel("speed_mps")[-1] > 5.0
    assert rig.channel("yaw_rate_rad_s")[-1] > 0.1
    assert rig.run(1.2).channel("throttle")[-1] == 0.0


def test_the_same_drive_gives_the_same_state():
    assert cornering().world.state_hash() == cornering().world.state_hash()


def test_a_wheel_button_that_the_profile_names_sets_one_marker_for_each_press():
    save_changes(profile_path("emulated-gear"), {("buttons", "marker"): {"code": 294}})
    rig = VirtualDrive(emulate="gear").run(0.1)
    for down in (True, False, True, False):
        rig.wheel.set_button(294, down)
        rig.run(0.2)
    assert rig.channel("markers")[-1] == 2
