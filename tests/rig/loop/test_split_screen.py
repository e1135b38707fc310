"""Two players at one machine: each motor answers to its own player alone."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from calibration.hardware.open_motor import TorqueOptions
from calibration.hardware.selection import HardwareOptions, Survey, choose_two
from calibration.profile.schema import ProfileError
from drivers.safety.gate import GateState
from rig.log.arrays import open_log
from rig.log.compact_log import encode, open_recording
from rig.log.verify import verify
from rig.protocol.messages import Keys
from rig.racing.drive_request import DriveRequest
from rig.racing.options import RaceOptions
from rig.supervisor.launch import make_plan
from sim.formats.text import FileError
from sim.options import world_spec
from tests.command import running_rig
from tests.drivers.fake_sysfs import FakeSysfs
from tests.rig.log.logged import LoggedDrive, write_log
from tests.rig.loop.virtual import VirtualDrive
from tests.sweeps import ACCEPTANCE, thorough

RACE = RaceOptions(mode="circuit", rivals=0)


def unplug(rig):
    rig.emulated.unplug()


def fault(rig):
    rig.gate.fault("a test says so")


def freeze(rig):
    rig.emulated.model = replace(rig.emulated.model, silent=True)


def two_armed_wheels(path):
    drive = LoggedDrive(path, second_player="autopilot", race=RACE, laps=1)
    drive.run(0.1).drive.obey("arm")
    drive.drive.obey("arm-second")
    return drive


def torques_nm(drive, player, seconds):
    """Return what was asked for that player, and what their emulated motor gave, at each tick."""
    wheel, feedback, pairs = (
        drive.stations[player].emulated,
        drive.drive.players[player].feedback,
        [],
    )
    drive.run(seconds, lambda: pairs.append((feedback.asked_nm, wheel.torque_nm)))
    # The motor follows a few milliseconds late, so the road's buzz is averaged out.
    return [np.convolve(each, np.full(100, 0.01), "valid") for each in np.clip(pairs, -3, 3).T]


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.parametrize(
    ("trouble", "victim"),
    [(each, victim) for each in (unplug, fault, freeze) for victim in (0, 1)]
    if ACCEPTANCE
    else [(unplug, 0), (fault, 1), (freeze, 1)],
)
def test_trouble_with_one_wheel_leaves_the_others_motor_right(tmp_path, trouble, victim):
    drive, other = two_armed_wheels(tmp_path / "a.mcap").run(12.0), 1 - victim
    assert [rig.gate.state for rig in drive.stations] == [GateState.LIVE] * 2
    trouble(drive.stations[victim])
    asked_nm, given_nm = torques_nm(drive, other, 6.0)
    assert drive.stations[other].gate.state is GateState.LIVE
    assert rms(asked_nm) > 0.2
    assert rms(given_nm - asked_nm) < 0.1 * rms(asked_nm)
    if trouble is not freeze:
        assert drive.stations[victim].emulated.torque_nm == 0.0
    assert verify(drive.close()).ok


@pytest.mark.parametrize("trouble", [unplug, fault, freeze] if ACCEPTANCE else [unplug])
def test_where_the_cars_cannot_meet_the_others_torque_is_the_same_to_the_bit(trouble):
    solo = world_spec()
    world, given_nm = replace(solo, entries=solo.entries * 2), []
    for happening in (trouble, lambda rig: None):
        drive = VirtualDrive(second_player="autopilot", world=world).run(0.1)
        drive.drive.press(Keys(commands=("arm", "arm-second")))
        happening(drive.run(5.0).stations[0])
        given_nm.append(torques_nm(drive, 1, 3.0)[1])
    assert given_nm[0].any()
    assert given_nm[0].tolist() == given_nm[1].tolist()


@thorough
def test_two_wheels_race_to_the_flag(tmp_path):
    drive = two_armed_wheels(tmp_path / "a.mcap").run(200.0)
    assert [result.finished for result in drive.score.results] == [True, True]
    assert verify(drive.close()).ok


def test_the_log_and_its_copy_hold_each_players_steering(tmp_path):
    drive = two_armed_wheels(tmp_path / "a.mcap").run(9.0)
    log = open_log(drive.close())
    sent_nm = [frame.rigs[1]["torque_sent_nm"] for frame in drive.frames]
    assert log.car(1)["torque_sent_nm"].tolist() == sent_nm != log["torque_sent_nm"].tolist()
    copy = tmp_path / "a.replay"
    copy.write_bytes(encode(open_recording(log.path)))
    assert verify(copy).ok
    assert verify(copy).replay_hash == verify(log.path).replay_hash

    frames = [frame._replace(rigs=frame.rigs.copy()) for frame in drive._logged]
    frames[500].rigs["tick_steer_rad"][1, 3] += 0.25
    assert verify(write_log(tmp_path / "b.mcap", log.world, frames)).first_different_frame == 501


def test_each_arms_alone_and_space_disarms_both():
    drive = VirtualDrive(second_player="autopilot").run(0.1)

    def armed_after(command):
        drive.drive.press(Keys(commands=(command,)))
        return [rig.gate.armed for rig in drive.stations]

    assert armed_after("arm-second") == [False, True]
    assert armed_after("disarm") == [False, False]
    assert armed_after("arm") == [True, False]
    assert armed_after("arm-second") == [True, True]
    assert armed_after("disarm") == [False, False]


def test_two_on_the_keys_have_a_side_each():
    drive = VirtualDrive("keyboard", emulate=None, second_player="keys")
    keys = Keys(frozenset({"brake"}), right_hand=frozenset({"throttle"}))
    rows = drive.run(0.5, lambda: drive.drive.press(keys)).frames[-1].rows
    assert rows[["throttle", "brake"]].tolist() == [(0.0, 1.0), (1.0, 0.0)]


def test_a_raised_cap_is_the_first_players_alone(tmp_path):
    (tmp_path / "strong.toml").write_text(
        'version = 2\n[wheel]\nusb_id = "0000:0000"\nserial = "direct"\n'
        "high_torque_acknowledged = true\n"
    )
    drive = VirtualDrive(
        profile=str(tmp_path / "strong.toml"), torque=TorqueOptions(8.0), second_player="keys"
    )
    assert [rig.gate.cap_nm for rig in drive.stations] == [8.0, 3.0]


def test_a_mode_for_one_refuses_a_second_player():
    request = DriveRequest(
        autopilot=True, second_player="keys", race=RaceOptions(mode="time-trial")
    )
    with pytest.raises(FileError, match="at most 1 drivers, not 2"):
        make_plan(request)


@pytest.fixture
def twin_wheels(tmp_path, monkeypatch):
    """Two wheels of one model, and the profile of the one that is plugged in second."""
    machine = FakeSysfs(tmp_path, monkeypatch)
    for _ in range(2):
        machine.add_wheel("046d:c24f", driver="logitech")
    ports = [found.identity.port for found in Survey((), "evdev").usable]
    profile = tmp_path / "guest.toml"
    profile.write_text(
        f'version = 2\n[devices.wheel]\nusb_id = "046d:c24f"\nport = "{ports[1]}"\n'
        "[axes.steering]\ncode = 0\n"
    )
    return ports, profile


def test_twin_wheels_go_to_their_own_players_and_neither_can_take_the_others(twin_wheels):
    ports, profile = twin_wheels
    rigs = choose_two(None, str(profile), HardwareOptions())
    assert [rig.motor.port for rig in rigs] == ports
    for rig, port in zip(rigs, ports, strict=True):
        assert {one.identity.port for one in Survey(rig.named, "evdev", rig.taken).usable} == {port}


def test_a_second_profile_whose_wheel_is_absent_is_refused(twin_wheels):
    profile = twin_wheels[1]
    profile.write_text(profile.read_text().replace("c24f", "c262"))
    with pytest.raises(ProfileError, match="names no wheel or pad that is plugged in"):
        choose_two(None, str(profile), HardwareOptions())


@pytest.mark.realtime
def test_a_frozen_guardian_faults_its_own_player_alone(tmp_path):
    options = ("--emulate", "gear", "--autopilot", "--arm", "--no-view", "--no-audio")
    with running_rig(tmp_path, "drive", "--second-player", "autopilot", *options) as rig:
        rig.wait_for("Motor armed", times=2)
        pid = rig.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        guardians = [
            int(one) for one in children if "guardian" in Path(f"/proc/{one}/cmdline").read_text()
        ]
        assert len(guardians) == 2
        os.kill(guardians[1], signal.SIGSTOP)
        try:
            rig.wait_for("Player 2: Motor fault")
        finally:
            os.kill(guardians[1], signal.SIGCONT)
        rig.process.terminate()
        summary = rig.finish(code=1)
    assert summary["fault"] is None
    assert "guardian" in summary["second_fault"]
    assert verify(Path(summary["log"])).ok
